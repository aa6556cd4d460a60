//! Windows, with the shell of Git for Windows.

pub(crate) mod group;
pub mod inodes;
pub(crate) mod janitor;
pub mod links;
pub mod locks;
pub mod modes;
pub mod names;
pub mod processes;
pub(crate) mod shell;
pub(crate) mod signals;
pub mod sockets;
pub mod user;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

/// The outcome of a call that returns zero when it fails.
fn checked(has_succeeded: BOOL) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The outcome of a call that opens a handle.
///
/// # Safety
/// The call has just returned `handle`, and nothing else will close it.
#[expect(unsafe_code, reason = "it takes a raw handle over")]
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and ours alone.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
