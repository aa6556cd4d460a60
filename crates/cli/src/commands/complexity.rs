use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use truegreen_engine::complexity::{RankOptions, rank};

use super::Exit;
use crate::failure::exit;
use crate::output::Output;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files and folders to measure [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many functions to list
    #[arg(long, value_name = "N", default_value = "20")]
    top: NonZeroUsize,
    /// List every function
    #[arg(long, conflicts_with = "top")]
    all: bool,
    /// What to rank them by
    #[arg(long, value_name = "FIGURE", value_enum, default_value_t = Figure::Complexity)]
    by: Figure,
    /// Leave out tests, examples and settings, as `check` does
    #[arg(long)]
    production: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Figure {
    Complexity,
    Length,
}

pub(super) fn run(folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let options = RankOptions {
        paths: arguments.paths,
        production_only: arguments.production,
        by_length: arguments.by == Figure::Length,
        most: (!arguments.all).then_some(arguments.top.get()),
    };
    let ranking = rank(folder, &options)?;
    output.show_versioned(&ranking, || truegreen_render::complexity::ranking(&ranking));
    Ok(exit::SUCCESS)
}
