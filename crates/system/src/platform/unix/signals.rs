//! Hearing of signals.

use std::io;

use nix::libc;
use signal_hook::iterator::Signals;

/// From now on these signals do not end the process. The iterator waits for each.
pub(crate) fn catch(wanted: Vec<i32>) -> io::Result<impl Iterator<Item = i32> + Send> {
    let mut signals = Signals::new(wanted)?;
    Ok(std::iter::from_fn(move || signals.forever().next()))
}

#[expect(unsafe_code, reason = "no safe call reads a signal's action without replacing it")]
pub(crate) fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action makes the call only read.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
