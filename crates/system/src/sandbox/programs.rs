//! The folders that installed programs need, without the settings and credentials beside them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::paths::contents;
use crate::platform::modes;
use crate::platform::names::canonical;

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /etc/resolv.conf /opt /nix/store \
    /snap /sys/devices/system/cpu /sys/fs/cgroup";
/// A folder that has one of these holds nothing but an installation, or a version manager's.
const MARKS: [&str; 7] =
    ["pyvenv.cfg", "conda-meta", "go.env", "versions", "installs", "Cellar", "lib/node_modules"];
/// Of any other folder above a `bin`, such as `~/.local` or `~/.cargo`, only these are needed.
const LIBRARIES: [&str; 4] = ["lib", "lib64", "libexec", "include"];

/// `search_path` is written as PATH is. Neither `home` nor a folder above it is ever listed.
pub(super) fn folders(search_path: &OsStr, home: Option<&Path>) -> BTreeSet<PathBuf> {
    let system = || SYSTEM.split_whitespace().map(PathBuf::from);
    let mut found = BTreeSet::new();
    let mut waiting: Vec<PathBuf> = std::env::split_paths(search_path).collect();
    let home = home.and_then(|home| canonical(home).ok());
    let holds_home = |folder: &Path| {
        home.as_ref().zip(canonical(folder).ok()).is_some_and(|(home, it)| home.starts_with(it))
    };
    while let Some(folder) = waiting.pop() {
        let Some(above) = folder.parent().filter(|_| folder.is_absolute()) else { continue };
        let is_known = system().any(|known| folder.starts_with(known));
        if is_known || holds_home(&folder) || !found.insert(folder.clone()) {
            continue;
        }
        let is_whole =
            above.ends_with("node_modules") || MARKS.iter().any(|mark| above.join(mark).exists());
        match is_whole && !holds_home(above) && !above.ends_with(".local") {
            true => _ = found.insert(above.to_owned()),
            false => found.extend(LIBRARIES.map(|name| above.join(name))),
        }
        waiting.extend(linked_bins(&folder));
    }
    found.extend(system());
    found
}

/// Where the links in a folder of programs lead, as from a virtual environment to its interpreter.
fn linked_bins(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let links = contents(folder).map(|entry| entry.path());
    let targets = links.filter(|path| path.is_symlink()).flat_map(|link| {
        [link.read_link().ok().filter(|next| next.is_absolute()), canonical(&link).ok()]
    });
    targets.filter_map(|target| Some(target?.parent()?.to_owned())).filter(|it| it.ends_with("bin"))
}

/// What not every user may read, under `folder`.
pub(super) fn private_files(folder: &Path) -> Vec<PathBuf> {
    let mut private = Vec::new();
    for entry in contents(folder) {
        match entry.metadata() {
            Ok(found) if found.is_symlink() => {}
            Ok(found) if modes::of(&found) & 0o004 == 0 => private.push(entry.path()),
            Ok(found) if found.is_dir() => private.extend(private_files(&entry.path())),
            _ => {}
        }
    }
    private
}
