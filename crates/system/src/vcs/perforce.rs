//! Perforce, written from its documentation. No command here opens a file or syncs one.

use std::path::Path;

use super::program::{field, word};
use super::{Kind, Program, System};
use crate::{Result, real_path, remove_tree};

pub(super) const KIND: Kind = Kind {
    name: "Perforce",
    program: "p4",
    // Only its server knows where a workspace is.
    markers: &[],
    preset: Some("perforce"),
    ignore_files: &[".p4ignore", "p4ignore.txt"],
    open: |p4| Box::new(Perforce(p4)),
};

struct Perforce(Program);

impl Perforce {
    /// A folder outside the workspace gets only a warning, and an exit code of 0.
    fn tagged(&self, arguments: &[&str]) -> Result<String> {
        let output = self.0.output(&[&["-ztag"], arguments].concat())?;
        match output.status.success() && (output.stderr.is_empty() || !output.stdout.is_empty()) {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.0.failure(arguments, &String::from_utf8_lossy(&output.stderr))),
        }
    }
}

impl System for Perforce {
    fn current(&self) -> Result<Option<String>> {
        let told = self.tagged(&["changes", "-m1", "./...#have"])?;
        Ok(field(&told, "... change ").map(str::to_owned))
    }

    /// Follows the lines of the workspace's view in order, as a later one overrides an earlier.
    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let view = self.tagged(&["where", "./..."])?;
        for line in view.split("\n\n").filter(|line| !line.trim().is_empty()) {
            let place = field(line, "... path ").map(|path| real_path(Path::new(path)));
            let place = place.as_ref().and_then(|path| path.strip_prefix(&self.0.root).ok());
            let Some((depot, place)) = field(line, "... depotFile ").zip(place) else {
                return Err(self.0.puzzled(&["where"], line));
            };
            let place = word(&folder.join(place));
            if field(line, "... unmap").is_some() {
                remove_tree(Path::new(place.trim_end_matches("/...")))?;
            } else {
                let files = format!("{depot}@{}", revision.trim_start_matches('@'));
                self.0.patient().text(&["print", "-q", "-o", &place, &files])?;
            }
        }
        match folder.exists() {
            true => Ok(()),
            false => Err(self.0.failure(&["print"], &format!("there is no file at {revision}"))),
        }
    }
}
