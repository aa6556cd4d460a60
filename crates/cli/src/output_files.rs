//! `--output FORMAT=PATH`: the verdict as files, whose paths are tried before anything runs.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::Verdict;
use truegreen_core::dossier::Dossier;
use truegreen_engine::Engine;
use truegreen_render as render;

use crate::failure::{Failure, exit};
use crate::output::Output;

#[derive(Args)]
pub(crate) struct OutputArguments {
    /// Also write the verdict to a file, as json, markdown, junit, sarif or html; may be repeated
    #[arg(long = "output", value_name = "FORMAT=PATH", value_parser = OutputFile::parse)]
    outputs: Vec<OutputFile>,
}

impl OutputArguments {
    pub(crate) fn prepare(
        &self,
        engine: &Engine,
        folder: &Path,
        inputs: &[PathBuf],
    ) -> Result<OutputFiles, Failure> {
        OutputFiles::prepare(&self.outputs, engine, folder, inputs)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Json,
    #[value(alias = "md")]
    Markdown,
    Junit,
    Sarif,
    Html,
}

#[derive(Clone)]
pub(crate) struct OutputFile {
    pub format: Format,
    pub path: PathBuf,
}

impl OutputFile {
    pub(crate) fn parse(argument: &str) -> Result<Self, String> {
        const FORMATS: &str = "json, markdown, junit, sarif and html";
        let (name, path) = argument
            .split_once('=')
            .ok_or(format!("write it as FORMAT=PATH; the formats are {FORMATS}"))?;
        let format = Format::from_str(name, true)
            .map_err(|_| format!("`{name}` is no format; the formats are {FORMATS}"))?;
        Self::new(format, path)
    }

    pub(crate) fn new(format: Format, path: &str) -> Result<Self, String> {
        // Not every shell expands a tilde after the sign.
        let path = match (path, path.strip_prefix("~/").zip(std::env::home_dir())) {
            ("", _) => return Err("its PATH is empty".to_owned()),
            ("-", _) => {
                return Err("`-` is no file; for standard output, name /dev/stdout".to_owned());
            }
            (_, Some((inside, home))) => home.join(inside),
            (_, None) => path.into(),
        };
        Ok(Self { format, path })
    }
}

/// Files that were found to be writable, with their whole paths.
pub(crate) struct OutputFiles(pub Vec<OutputFile>);

impl OutputFiles {
    /// Paths start at `folder`. None may be one of the `inputs`.
    pub(crate) fn prepare(
        asked: &[OutputFile],
        engine: &Engine,
        folder: &Path,
        inputs: &[PathBuf],
    ) -> Result<Self, Failure> {
        let mut files = asked.to_vec();
        for file in &mut files {
            file.path = std::path::absolute(folder.join(&file.path))?;
        }
        engine
            .make_room_for(&Vec::from_iter(files.iter().map(|file| file.path.as_path())), inputs)?;
        Ok(Self(files))
    }

    /// Writes every file that can be written, and returns the first failure.
    pub(crate) fn write(
        &self,
        engine: &Engine,
        verdict: &Verdict,
        dossier: impl FnOnce() -> Dossier,
    ) -> Result<(), Failure> {
        let dossier = LazyCell::new(dossier);
        let written = self.0.iter().map(|OutputFile { format, path }| {
            let text = match format {
                Format::Json => render::json(verdict) + "\n",
                Format::Markdown => render::markdown(&dossier.verdict),
                Format::Junit => render::junit(&dossier),
                Format::Sarif => render::sarif(&dossier.verdict),
                Format::Html => render::html(&dossier),
            };
            engine.write_output(path, &text)
        });
        Ok(Vec::from_iter(written).into_iter().try_for_each(|result| result)?)
    }
}

/// A file that could not be written after all costs no verdict, but is no success either.
pub(crate) fn exit_code(written: Result<(), Failure>, of_verdict: u8) -> u8 {
    let Err(failure) = written else { return of_verdict };
    let of_failure = Output { json: false }.failure(&failure);
    if of_verdict == exit::SUCCESS { of_failure } else { of_verdict }
}
