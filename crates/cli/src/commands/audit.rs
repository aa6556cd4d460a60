use std::path::Path;

use truegreen_engine::Engine;

use super::Exit;
use crate::arguments::{BaseArguments, ExitArguments};
use crate::documents::History;
use crate::failure::exit;
use crate::output::Output;
use crate::output_files::{OutputArguments, exit_code};

pub(super) fn run(
    engine: &Engine,
    folder: &Path,
    base: &BaseArguments,
    outputs: &OutputArguments,
    exit: &ExitArguments,
    output: Output,
) -> Exit {
    let files = outputs.prepare(engine, folder, &[])?;
    let (verdict, written) = if files.0.is_empty() {
        (engine.audit(&base.against())?, Ok(()))
    } else {
        let (verdict, dossier) = engine.audit_with_dossier(&base.against())?;
        let written = files.write(engine, &verdict, || dossier);
        (verdict, written)
    };
    output.show(&verdict, || truegreen_render::verdict(&verdict));
    super::ci::present(&verdict, output);
    Ok(exit_code(written, exit.code(&verdict)))
}

/// The past cannot be stopped, so this succeeds whatever it finds.
pub(super) fn history(engine: &Engine, count: u32, output: Output) -> Exit {
    let commits = engine.audit_history(count)?;
    output.show_versioned(&History { commits: &commits }, || {
        truegreen_render::history(
            commits.iter().map(|past| (past.commit.as_str(), past.subject.as_str(), &past.verdict)),
        )
    });
    Ok(exit::SUCCESS)
}
