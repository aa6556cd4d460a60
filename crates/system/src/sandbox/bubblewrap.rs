//! A sandbox as bubblewrap's arguments: new namespaces, and a root with only the listed paths.

use std::ffi::OsString;
use std::path::Path;

use super::{Access, Sandbox};

/// The process stays in its caller's group, so that the supervisor's kill ends the whole namespace.
pub(super) fn arguments(sandbox: &Sandbox, folder: &Path) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut add = |option: &str, paths: &[&Path]| {
        words.extend(option.split(' ').map(OsString::from));
        words.extend(paths.iter().map(OsString::from));
    };
    let root = Path::new("/");
    add("--unshare-all --cap-drop ALL", &[]);
    if sandbox.has_network {
        add("--share-net", &[]);
    }
    let mut emptied = Vec::new();
    match sandbox.paths.get(root) {
        Some(Access::Write) => add("--bind / /", &[]),
        Some(Access::Read) => add("--ro-bind / /", &[]),
        // Programs that ignore TMPDIR get a /tmp that goes with them.
        _ => {
            add("--tmpfs /tmp", &[]);
            emptied.push(root);
        }
    }
    add("--proc /proc --dev /dev", &[]);
    // A folder sorts before what is in it, so the innermost rule is mounted last.
    for (path, &access) in sandbox.paths.iter().filter(|(path, _)| *path != root) {
        match access {
            _ if access == sandbox.access_above(path) || !path.exists() => {}
            Access::Write => add("--bind", &[path, path]),
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Hidden if path.is_dir() => {
                add("--tmpfs", &[path]);
                emptied.push(path);
            }
            Access::Hidden => add("--ro-bind /dev/null", &[path]),
        }
    }
    for (alias, real) in &sandbox.aliases {
        let is_there = sandbox.access_above(alias) > Access::Hidden
            || alias.ancestors().skip(1).any(|above| sandbox.aliases.contains_key(above));
        if !is_there && sandbox.paths.get(real) > Some(&Access::Hidden) {
            add("--symlink", &[real, alias]);
        }
    }
    emptied.into_iter().for_each(|path| add("--remount-ro", &[path]));
    add("--chdir", &[folder]);
    words
}
