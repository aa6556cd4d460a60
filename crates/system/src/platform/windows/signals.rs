//! Hearing of the console's events, as the signals that they stand for.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::checked;
use crate::platform::signal::{HUP, INT, QUIT, TERM};

static LISTENERS: Mutex<Vec<(Vec<i32>, Sender<i32>)>> = Mutex::new(Vec::new());

#[expect(unsafe_code, reason = "std cannot hear the console's events")]
pub(crate) fn catch(wanted: Vec<i32>) -> io::Result<impl Iterator<Item = i32> + Send> {
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    if listeners.is_empty() {
        // SAFETY: the handler lasts as long as the program, and may run on any thread.
        checked(unsafe { SetConsoleCtrlHandler(Some(hear), true.into()) })?;
    }
    let (sender, receiver) = mpsc::channel();
    listeners.push((wanted, sender));
    Ok(receiver.into_iter())
}

/// A console that closes ends its processes whatever they ask.
pub(crate) fn is_ignored(_: i32) -> bool {
    false
}

extern "system" fn hear(event: u32) -> BOOL {
    let signal = match event {
        CTRL_C_EVENT => INT,
        CTRL_BREAK_EVENT => QUIT,
        CTRL_CLOSE_EVENT => HUP,
        _ => TERM,
    };
    let mut is_heard = false;
    for (wanted, sender) in LISTENERS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        is_heard |= wanted.contains(&signal) && sender.send(signal).is_ok();
    }
    // After these the process ends once this returns, or in five seconds. That is time to clear up.
    if is_heard && matches!(signal, HUP | TERM) {
        std::thread::sleep(Duration::from_secs(5));
    }
    is_heard.into()
}
