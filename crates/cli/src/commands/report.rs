use std::path::Path;

use clap::Args;
use truegreen_core::dossier::Currency;
use truegreen_engine::Engine;

use super::Exit;
use crate::documents::{Reported, Written};
use crate::failure::exit;
use crate::output::Output;
use crate::output_files::{Format, OutputFile, OutputFiles};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Where to write the page, or another format of `check --output`; may be repeated [default: in the state folder]
    #[arg(short, long = "output", value_name = "[FORMAT=]PATH", value_parser = page_or_other)]
    outputs: Vec<OutputFile>,
}

fn page_or_other(argument: &str) -> Result<OutputFile, String> {
    match argument.split_once('=') {
        Some((name, _)) if name.chars().all(char::is_alphabetic) => OutputFile::parse(argument),
        _ => OutputFile::new(Format::Html, argument),
    }
}

/// It only tells of a verdict, so it succeeds whatever that was.
pub(super) fn run(engine: &Engine, folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let dossier = engine.last_dossier()?;
    let mut asked = arguments.outputs;
    if asked.is_empty() {
        asked.push(OutputFile { format: Format::Html, path: engine.usual_report_file() });
    }
    let files = OutputFiles::prepare(&asked, engine, folder, &[])?;
    files.write(engine, &dossier.verdict, || dossier.clone())?;

    let paths = Vec::from_iter(files.0.iter().map(|file| file.path.display().to_string()));
    let written = files.0.iter().zip(&paths);
    let document = Reported {
        path: &paths[0],
        written: written.map(|(file, path)| Written { format: file.format, path }).collect(),
        decision: dossier.verdict.decision,
        finished_at: &dossier.verdict.receipt.finished_at,
        is_current: dossier.currency == Currency::Current,
    };
    output.show_versioned(&document, || truegreen_render::written(&dossier, &paths));
    Ok(exit::SUCCESS)
}
