use clap::CommandFactory;
use clap_complete::Shell;

use super::Exit;
use crate::arguments::Arguments;
use crate::documents::Completions;
use crate::failure::exit;
use crate::output::Output;

pub(super) fn run(shell: Shell, output: Output) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "truegreen", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.show_versioned(&Completions { script: &script }, || script.trim_end().to_owned());
    Ok(exit::SUCCESS)
}
