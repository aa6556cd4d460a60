//! A job whose input and output are ours to write and read, as an agent's are.

use std::io::{self, PipeReader, PipeWriter};

use super::{Job, Running, STOPPING_A_STEP, check_interrupt, in_shell};
use crate::{Result, Sandbox};

pub struct Talk {
    pub input: PipeWriter,
    pub output: PipeReader,
    /// The job's log gets its standard error alone.
    pub running: Running,
}

/// Starts a job without the variables that are `withheld`. Its time limit is the caller's to keep.
pub fn talk(job: &Job<'_>, withheld: &[&str], sandbox: Option<&Sandbox>) -> Result<Talk> {
    check_interrupt()?;
    let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
    let mut shell = in_shell(job, sandbox)?;
    for name in withheld {
        shell.env_remove(name);
    }
    shell.stdin(its_input);
    let running = Running::start_apart(shell, its_output, job.log, STOPPING_A_STEP)?;
    Ok(Talk { input, output, running })
}
