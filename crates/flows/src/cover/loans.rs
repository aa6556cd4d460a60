//! With `--local` and no set-up, a bench reads the packages that the user has installed already.

use std::path::{Path, PathBuf};

use truegreen_core::{Files, paths};
use truegreen_system::os_path;
use truegreen_system::platform::links;

use super::confinement::{expanded, named};
use crate::Result;

/// Where tools keep downloads: the variable that moves the folder, the folder, and the part to lend.
const DOWNLOADS: [(&str, &str, &str); 3] = [
    ("CARGO_HOME", ".cargo", "registry"),
    ("CARGO_HOME", ".cargo", "git"),
    ("GOPATH", "go", "pkg/mod"),
];

/// Links them into `tree` and `home`, and returns what the sandbox must show.
pub(super) fn lend(
    project: &Path,
    files: &dyn Files,
    tree: &Path,
    home: &Path,
) -> Result<Vec<PathBuf>> {
    let mut lent = Vec::new();
    let mut link = |original: PathBuf, place: PathBuf| -> Result<()> {
        if original.exists() && place.symlink_metadata().is_err() {
            place.parent().map(fs_err::create_dir_all).transpose()?;
            links::create(&original, place)?;
            lent.push(original);
        }
        Ok(())
    };
    for (variable, usual, part) in DOWNLOADS {
        let original = named(variable).unwrap_or_else(|| expanded(&format!("~/{usual}")));
        link(original.join(part), home.join(usual).join(part))?;
    }
    let is_manifest =
        |path: &&String| matches!(paths::name(path), "package.json" | "pyproject.toml");
    let folders = files.paths().iter().filter(is_manifest).map(|path| paths::folder(path));
    let mut shelves = Vec::new();
    for folder in folders.chain([""]) {
        let (original, place) = (os_path(project, folder), os_path(tree, folder));
        for name in [".venv", "venv"] {
            link(original.join(name), place.join(name))?;
        }
        let (original, place) = (original.join("node_modules"), place.join("node_modules"));
        // Runners write their caches beside the packages, so the folder itself is a new one.
        if let (Ok(packages), Err(_)) = (original.read_dir(), place.symlink_metadata()) {
            fs_err::create_dir(&place)?;
            for name in packages.flatten().map(|package| package.file_name()) {
                if name == ".bin" || !name.as_encoded_bytes().starts_with(b".") {
                    links::create(original.join(&name), place.join(name))?;
                }
            }
            shelves.push(original);
        }
    }
    Ok([lent, shelves].concat())
}
