use std::path::Path;

use truegreen_engine::{CheckOptions, Engine};

use super::Exit;
use crate::arguments::CheckArguments;
use crate::documents::{Deferred, Process};
use crate::failure::exit;
use crate::output::Output;
use crate::output_files::exit_code;
use crate::progress::Display;

pub(super) fn run(
    mut engine: Engine,
    folder: &Path,
    arguments: CheckArguments,
    output: Output,
) -> Exit {
    let profile = arguments.profile.map(Into::into);
    let options = CheckOptions {
        against: arguments.base.against(),
        profile: profile.unwrap_or_default(),
        least_merged_profile: profile,
        tiers: arguments.tiers,
        reuse: arguments.reuse,
        wait: arguments.wait,
        accept: arguments.accept,
        ..arguments.sharding.options(folder)
    };
    if arguments.dry_run {
        let plan = engine.plan(&options)?;
        output.show(&plan, || truegreen_render::plan(&plan));
        return Ok(exit::SUCCESS);
    }
    if let Some(pid) = engine.enclosing_check()? {
        output.show_versioned(&Deferred { deferred_to: Process { pid } }, || {
            format!(
                "No verdict here: the check in process {pid} started this one, and gives its own."
            )
        });
        return Ok(exit::SUCCESS);
    }
    let files = arguments.outputs.prepare(&engine, folder, &options.merge)?;
    truegreen_ci::withhold_webhook();
    truegreen_engine::take_charge()?;
    let verdict = {
        let display = Display::new(output);
        engine.check(&options, &|progress| display.update(progress))?
    };
    let written = files.write(&engine, &verdict, || engine.dossier(&verdict));
    output.show(&verdict, || arguments.page.text(&verdict));
    super::ci::present(&verdict, output);
    Ok(exit_code(written, arguments.exit.code(&verdict)))
}
