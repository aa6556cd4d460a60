//! A command with all that it starts, as a job object.
//!
//! No process can leave the job, and the system ends all in it when its handle closes. That
//! happens however truegreen ends.
#![expect(unsafe_code, reason = "std has no job objects, and cannot resume a process")]

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::{checked, owned, processes};

/// How long the system may take to end a job's processes.
const TIME_TO_DIE: Duration = Duration::from_secs(3);

pub(crate) struct Group(OwnedHandle);

impl Group {
    /// The job dies with this process, so the caller's own hold on a lock lasts long enough.
    pub(crate) fn spawn(mut command: Command, _: Option<&File>) -> io::Result<(Self, Child)> {
        let group = Self::create()?;
        // Until it is resumed it starts nothing, so nothing is born outside the job.
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let joined = checked(unsafe {
            AssignProcessToJobObject(group.0.as_raw_handle(), child.as_raw_handle())
        });
        joined.and_then(|()| resume(&child)).inspect_err(|_| _ = child.kill())?;
        Ok((group, child))
    }

    /// A process on another console cannot be asked to end, so every signal kills.
    pub(crate) fn signal(&self, _: i32, _: bool) {
        self.kill();
    }

    /// Waits for the deaths, as a folder cannot be removed while a process works in it.
    pub(crate) fn end(&mut self) {
        self.kill();
        let started = Instant::now();
        while self.members().is_ok_and(|count| count > 0) && started.elapsed() < TIME_TO_DIE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn create() -> io::Result<Self> {
        // SAFETY: a job needs neither attributes nor a name, and its handle is new.
        let job = unsafe { owned(CreateJobObjectW(null(), null())) }?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is open, and `limits` has the type that this class reads.
        checked(unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(Self(job))
    }

    fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), processes::KILLED) };
    }

    fn members(&self) -> io::Result<u32> {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        let (job, place) = (self.0.as_raw_handle(), (&raw mut counts).cast());
        // SAFETY: the handle is open, and `counts` has the type that this class fills.
        checked(unsafe { QueryInformationJobObject(job, class, place, size, null_mut()) })?;
        Ok(counts.ActiveProcesses)
    }
}

/// Lets a suspended process run. Its first thread is listed before any that a scanner has added.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: both handles are new and stay open, and the entry states its own size.
    unsafe {
        let list = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        checked(Thread32First(list.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != child.id() {
            checked(Thread32Next(list.as_raw_handle(), &raw mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, false.into(), entry.th32ThreadID))?;
        checked((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}
