//! Turns signals into a flag, so that a run can unwind and clean up.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};

use nix::libc;
use nix::sys::signal::Signal;
use signal_hook::iterator::Signals;

use crate::{Error, Result};

static IN_CHARGE: AtomicBool = AtomicBool::new(false);
static FIRST: AtomicI32 = AtomicI32::new(0);
static RECEIVED: AtomicUsize = AtomicUsize::new(0);

/// Makes the supervisor answer for the whole process: it forwards signals to steps, and kills the
/// daemons that they leave. For a program that starts no process by other means.
pub fn take_charge() -> io::Result<()> {
    if IN_CHARGE.swap(true, Ordering::SeqCst) {
        return Ok(());
    }
    let hang_up = Some(libc::SIGHUP).filter(|&signal| !is_ignored(signal));
    let mut signals =
        Signals::new([libc::SIGINT, libc::SIGTERM, libc::SIGQUIT].into_iter().chain(hang_up))?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            _ = FIRST.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst);
            RECEIVED.fetch_add(1, Ordering::SeqCst);
        }
    });
    super::group::orphans::adopt();
    Ok(())
}

/// `nohup` asks for a hang-up to stay ignored.
#[expect(unsafe_code, reason = "no safe call reads a signal's action without replacing it")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action makes the call only read.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends this process's runs as SIGTERM would.
pub fn interrupt() {
    _ = FIRST.compare_exchange(0, libc::SIGTERM, Ordering::SeqCst, Ordering::SeqCst);
    RECEIVED.fetch_add(1, Ordering::SeqCst);
}

/// Does some last work after a signal, which would otherwise cut it short. A further signal does.
pub fn despite_interrupt<T>(work: impl FnOnce() -> T) -> T {
    let signal = FIRST.swap(0, Ordering::SeqCst);
    let done = work();
    if signal != 0 {
        FIRST.store(signal, Ordering::SeqCst);
    }
    done
}

pub fn check_interrupt() -> Result<()> {
    first().map_or(Ok(()), |signal| Err(Error::Interrupted(signal as i32)))
}

pub(super) fn first() -> Option<Signal> {
    Signal::try_from(FIRST.load(Ordering::SeqCst)).ok()
}

pub(super) fn received() -> usize {
    RECEIVED.load(Ordering::SeqCst)
}

pub(super) fn is_in_charge() -> bool {
    IN_CHARGE.load(Ordering::SeqCst)
}
