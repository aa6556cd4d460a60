//! Turns signals into a flag, so that a run can unwind and clean up.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};

use crate::platform::signal::{HUP, INT, QUIT, TERM};
use crate::platform::{orphans, signals};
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
    // `nohup` asks for a hang-up to stay ignored.
    let hang_up = Some(HUP).filter(|&signal| !signals::is_ignored(signal));
    let caught = signals::catch([INT, TERM, QUIT].into_iter().chain(hang_up).collect())?;
    std::thread::spawn(move || caught.for_each(note));
    orphans::adopt();
    Ok(())
}

/// For a program that ends in its own way. The iterator waits for each signal that would end it.
pub fn catch_signals() -> io::Result<impl Iterator<Item = i32> + Send> {
    signals::catch(vec![HUP, INT, QUIT, TERM])
}

/// Ends this process's runs as SIGTERM would.
pub fn interrupt() {
    note(TERM);
}

fn note(signal: i32) {
    _ = FIRST.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst);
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
    first().map_or(Ok(()), |signal| Err(Error::Interrupted(signal)))
}

pub(super) fn first() -> Option<i32> {
    Some(FIRST.load(Ordering::SeqCst)).filter(|signal| *signal != 0)
}

pub(super) fn received() -> usize {
    RECEIVED.load(Ordering::SeqCst)
}

pub(super) fn is_in_charge() -> bool {
    IN_CHARGE.load(Ordering::SeqCst)
}
