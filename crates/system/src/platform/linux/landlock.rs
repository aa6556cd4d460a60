//! A sandbox as Landlock's rules, for where no namespace can be had.
//!
//! Landlock knows only some kinds of socket, so a system-call filter keeps the network out.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use nix::libc;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::paths::contents;
use crate::{Access, Sandbox};

/// Before this, of Linux 6.2, any file could be truncated.
const OLDEST: ABI = ABI::V3;
/// The first that keeps a process from the Unix sockets outside.
const NEWEST: ABI = ABI::V9;

const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// Makes `command` start inside `sandbox`.
pub(crate) fn enter(sandbox: &Sandbox, command: &mut Command) -> io::Result<()> {
    enter_under(sandbox, command, NEWEST)
}

/// Uses what the kernel has of `abi`, and fails if that is less than [`OLDEST`].
#[expect(unsafe_code, reason = "the rules are put on between fork and exec")]
pub(crate) fn enter_under(sandbox: &Sandbox, command: &mut Command, abi: ABI) -> io::Result<()> {
    let rules = ruleset(sandbox, abi).map_err(io::Error::other)?;
    let rules = rules.ok_or(io::ErrorKind::Unsupported)?;
    let confines_sockets = abi >= NEWEST && requiring(NEWEST).is_ok();
    let filter = filter(sandbox.has_network, confines_sockets).map_err(io::Error::other)?;
    let enter = move || {
        /// `_LINUX_CAPABILITY_VERSION_3`, for this process.
        const HEADER: [u32; 2] = [0x2008_0522, 0];
        let (header, no_capabilities) = (HEADER, [0_u32; 6]);
        // This also sets `no_new_privs`, which Landlock needs and which keeps root from regaining
        // the capabilities with which it could read other processes' environments.
        seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: both pointers are to arrays of the layout that `capset` reads.
        let has_failed = unsafe {
            libc::syscall(libc::SYS_capset, header.as_ptr(), no_capabilities.as_ptr()) != 0
                || libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) != 0
        };
        if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: the closure makes only system calls, on values that were made beforehand.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

fn requiring(abi: ABI) -> Result<Ruleset, RulesetError> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_all(abi))
}

fn ruleset(sandbox: &Sandbox, abi: ABI) -> Result<Option<OwnedFd>, RulesetError> {
    let (read, all) = (AccessFs::from_read(abi), AccessFs::from_all(abi));
    let mut handled = requiring(OLDEST)?.set_compatibility(CompatLevel::BestEffort);
    if abi >= ABI::V6 {
        handled = handled.scope(Scope::from_all(abi))?;
    }
    let shown = sandbox.paths.iter().filter(|(_, access)| **access > Access::Hidden);
    let rules = handled
        .handle_access(all)?
        .create()?
        .add_rules(path_beneath_rules(DEVICES, read | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules(["/proc"], read))?
        .add_rules(path_beneath_rules(
            shown.map(|(path, _)| path).filter(|path| path.is_dir()),
            BitFlags::from(AccessFs::ReadDir),
        ))?
        .add_rules(path_beneath_rules(granted(sandbox, Access::Read), read))?
        .add_rules(path_beneath_rules(granted(sandbox, Access::Write), all))?;
    Ok(rules.into())
}

/// Landlock cannot take back within a folder what it gave to the folder. So one that holds an
/// exception is granted entry by entry.
fn granted(sandbox: &Sandbox, wanted: Access) -> Vec<PathBuf> {
    let (given, denied): (Vec<_>, Vec<_>) =
        sandbox.paths.iter().partition(|(_, access)| **access >= wanted);
    let mut waiting: Vec<PathBuf> = given.into_iter().map(|(path, _)| path.clone()).collect();
    let mut whole = Vec::new();
    while let Some(path) = waiting.pop() {
        if denied.iter().any(|(inner, _)| inner.starts_with(&path)) {
            let is_open = |entry: &PathBuf| !sandbox.paths.contains_key(entry);
            waiting.extend(entries(&path).filter(is_open));
        } else {
            whole.push(path);
        }
    }
    whole
}

/// Without links, as a rule for one would be a rule for its target.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let all = contents(folder).map(|entry| entry.path());
    all.filter(|path| !path.is_symlink())
}

fn filter(
    has_network: bool,
    confines_sockets: bool,
) -> Result<BpfProgram, seccompiler::BackendError> {
    /// Marks the same calls in x86-64's 32-bit numbering.
    const X32: i64 = 0x4000_0000;
    let when = |argument, comparison, value: i32| {
        let size = SeccompCmpArgLen::Dword;
        SeccompRule::new(vec![SeccompCondition::new(argument, size, comparison, value as u64)?])
    };
    // io_uring opens sockets without a call that a filter sees.
    let mut refused = BTreeMap::from([(libc::SYS_io_uring_setup, Vec::new())]);
    let mut sockets = Vec::new();
    if !has_network {
        sockets.push(when(0, SeccompCmpOp::Ne, libc::AF_UNIX)?);
    }
    if !confines_sockets {
        sockets.push(when(0, SeccompCmpOp::Eq, libc::AF_UNIX)?);
        // One of a pair of datagram sockets can send to any address.
        let is_datagram = when(1, SeccompCmpOp::MaskedEq(0b1110), libc::SOCK_DGRAM)?;
        refused.insert(libc::SYS_socketpair, vec![is_datagram]);
    }
    refused.extend((!sockets.is_empty()).then_some((libc::SYS_socket, sockets)));
    let twins = refused.clone().into_iter().map(|(call, rules)| (call | X32, rules));
    refused.extend(twins);
    let (refusal, machine) = (SeccompAction::Errno(libc::EACCES as u32), std::env::consts::ARCH);
    SeccompFilter::new(refused, SeccompAction::Allow, refusal, machine.try_into()?)?.try_into()
}
