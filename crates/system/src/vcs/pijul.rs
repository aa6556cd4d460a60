//! Pijul, written from its source. A revision is a channel's state.

use std::path::Path;

use super::program::{field, unpack, word};
use super::{Kind, Program, System};
use crate::Result;

pub(super) const KIND: Kind = Kind {
    name: "Pijul",
    program: "pijul",
    markers: &[".pijul/pristine"],
    preset: Some("pijul"),
    ignore_files: &[".ignore", ".gitignore"],
    open: |pijul| Box::new(Pijul(pijul)),
};

struct Pijul(Program);

impl System for Pijul {
    fn current(&self) -> Result<Option<String>> {
        let log = ["log", "--state", "--limit", "1"];
        let told = self.0.text(&log)?;
        match field(&told, "State:") {
            Some(state) => Ok(Some(state.to_owned())),
            None if told.trim().is_empty() => Ok(None),
            None => Err(self.0.puzzled(&log, &told)),
        }
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let archive = folder.with_extension("tar.gz");
        self.0.patient().text(&["archive", "--state", revision, "-o", &word(&archive)])?;
        unpack(&archive, folder)
    }
}
