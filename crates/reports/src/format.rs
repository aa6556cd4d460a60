//! The list of formats, and reading a report of any of them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use truegreen_core::Report;

use crate::coverage::{clover, cobertura, go_profile, istanbul, jacoco, lcov, opencover};
use crate::dotnet::{nunit, trx, xunit};
use crate::head::Head;
use crate::mutation::{pit, stryker};
use crate::stream::{HEAD_BYTES, MOST_REPORT_BYTES, Source, decoded};
use crate::{Coverage, Mutation, ReadError};
use crate::{checkstyle, ctrf, cucumber, eslint, go_test, jest, junit, ruff, sarif, tap};

/// The first to recognise a file reads it, so those that allow stray lines come last.
const FORMATS: &[Format] = &[
    junit::FORMAT,
    trx::FORMAT,
    nunit::FORMAT,
    xunit::FORMAT,
    jest::FORMAT,
    ctrf::FORMAT,
    cucumber::FORMAT,
    lcov::FORMAT,
    cobertura::FORMAT,
    jacoco::FORMAT,
    clover::FORMAT,
    opencover::FORMAT,
    go_profile::FORMAT,
    istanbul::FORMAT,
    sarif::FORMAT,
    checkstyle::FORMAT,
    eslint::FORMAT,
    ruff::FORMAT,
    stryker::FORMAT,
    pit::FORMAT,
    go_test::FORMAT,
    tap::FORMAT,
];

pub(crate) struct Format {
    pub name: &'static str,
    pub recognises: fn(&Head<'_>) -> bool,
    pub reader: Reader,
}

pub(crate) enum Reader {
    Tests(fn(Source<'_>) -> Result<Report, ReadError>),
    Coverage(fn(Source<'_>) -> Result<Coverage, ReadError>),
    Lint(fn(Source<'_>) -> Result<Report, ReadError>),
    Mutation(fn(Source<'_>) -> Result<Mutation, ReadError>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// Such as `junit` or `lcov`.
    pub format: &'static str,
    pub contents: Contents,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Contents {
    Tests(Report),
    Coverage(Coverage),
    /// The findings are its `diagnostics`.
    Lint(Report),
    Mutation(Mutation),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tests,
    Coverage,
    Lint,
    Mutation,
}

/// Reads a report of any known format, which its content tells.
pub fn read_any(source: impl Read) -> Result<Reading, ReadError> {
    let mut source = decoded(source)?;
    let format = recognise(&mut source)?;
    let contents = match format.reader {
        Reader::Tests(read) => Contents::Tests(read(source)?),
        Reader::Coverage(read) => Contents::Coverage(read(source)?),
        Reader::Lint(read) => Contents::Lint(read(source)?),
        Reader::Mutation(read) => Contents::Mutation(read(source)?),
    };
    Ok(Reading { format: format.name, contents })
}

/// `read_any` for a file, which is refused at once if it is too large.
pub fn read_path(path: &Path) -> Result<Reading, ReadError> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MOST_REPORT_BYTES {
        return Err(ReadError::TooLarge);
    }
    read_any(file)
}

/// What a report is about, as far as its first 256 KiB show.
pub fn kind_of(source: impl Read) -> Result<Kind, ReadError> {
    Ok(match recognise(&mut decoded(source)?)?.reader {
        Reader::Tests(_) => Kind::Tests,
        Reader::Coverage(_) => Kind::Coverage,
        Reader::Lint(_) => Kind::Lint,
        Reader::Mutation(_) => Kind::Mutation,
    })
}

fn recognise(source: &mut Source<'_>) -> Result<&'static Format, ReadError> {
    let bytes = source.peek(HEAD_BYTES)?;
    let head = Head::new(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    match FORMATS.iter().find(|format| (format.recognises)(&head)) {
        Some(format) => Ok(format),
        None if bytes.len() >= HEAD_BYTES => Err(ReadError::UnknownSoFar),
        None if head.is_only("") => Err(ReadError::Empty),
        None if head.is_cut_off_xml() => Err(ReadError::CutOff),
        None => Err(ReadError::Unknown),
    }
}
