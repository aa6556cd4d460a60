//! Single processes: their kin, their ends, and their ties to the console.
#![expect(unsafe_code, reason = "std knows only the processes that it has started")]

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitStatus};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_TERMINATE, TerminateProcess,
};

use super::{checked, owned};
use crate::platform::signal::KILL;

/// The exit code of what we end, as a shell would tell of it.
pub(super) const KILLED: u32 = 128 + KILL.cast_unsigned();

pub(crate) fn parent() -> Option<u32> {
    parent_of(std::process::id())
}

/// An orphan keeps the id of its dead parent, which may have passed to a younger process.
pub(crate) fn parent_of(pid: u32) -> Option<u32> {
    let parent = recorded_parent(pid).ok()?;
    (started(parent).ok()? <= started(pid).ok()?).then_some(parent)
}

/// Any signal but KILL came from the console, which has told the child too.
pub(crate) fn signal(pid: u32, signal: i32) {
    if signal == KILL
        && let Ok(process) = open(pid, PROCESS_TERMINATE)
    {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), KILLED) };
    }
}

pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(KILLED.cast_signed())
}

pub fn set_apart(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// It outlives its caller as it is, and stays on the console to hear Ctrl-C.
pub(crate) fn detach() -> io::Result<()> {
    Ok(())
}

fn open(pid: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call takes no pointer, and returns a new handle.
    unsafe { owned(OpenProcess(access, false.into(), pid)) }
}

fn recorded_parent(pid: u32) -> io::Result<u32> {
    // SAFETY: the call takes no pointer, and returns a new handle.
    let list = unsafe { owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) }?;
    let size = size_of::<PROCESSENTRY32W>() as u32;
    let mut entry = PROCESSENTRY32W { dwSize: size, ..Default::default() };
    // SAFETY: the list is open, and the entry states its own size.
    unsafe {
        checked(Process32FirstW(list.as_raw_handle(), &raw mut entry))?;
        while entry.th32ProcessID != pid {
            checked(Process32NextW(list.as_raw_handle(), &raw mut entry))?;
        }
    }
    Ok(entry.th32ParentProcessID)
}

fn started(pid: u32) -> io::Result<(u32, u32)> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION)?;
    let [start, end, kernel, user] = &mut [FILETIME::default(); 4];
    // SAFETY: the handle is open, and each time has a place of its own.
    checked(unsafe { GetProcessTimes(process.as_raw_handle(), start, end, kernel, user) })?;
    Ok((start.dwHighDateTime, start.dwLowDateTime))
}
