use std::path::Path;

use truegreen_reports::read_path;

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::Output;

pub(super) fn run(file: &Path, output: Output) -> Exit {
    let reading = read_path(file).map_err(|error| Failure {
        code: "report",
        message: format!("{} {error}", file.strip_prefix(".").unwrap_or(file).display()),
        hint: "name a whole test, coverage, lint or mutation report, as its tool wrote it"
            .to_owned(),
        exit: exit::NO_VERDICT,
    })?;
    let summary = reading.summary();
    output.show_versioned(&summary, || summary.to_string());
    Ok(exit::SUCCESS)
}
