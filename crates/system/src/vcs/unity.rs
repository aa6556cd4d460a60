//! Unity Version Control, once Plastic SCM, written from its documentation.

use std::path::{Component, Path};

use super::program::{field, word};
use super::{Kind, Program, System};
use crate::{Result, os_path};

pub(super) const KIND: Kind = Kind {
    name: "Unity Version Control",
    program: "cm",
    markers: &[".plastic/plastic.workspace"],
    preset: Some("unity"),
    ignore_files: &["ignore.conf"],
    open: |cm| Box::new(Unity(cm)),
};

struct Unity(Program);

impl System for Unity {
    fn current(&self) -> Result<Option<String>> {
        let status = ["status", "--header", "--machinereadable", "--fieldseparator=|"];
        let told = self.0.text(&status)?;
        let changeset = field(&told, "STATUS|").and_then(|rest| rest.split('|').next());
        changeset.map(|it| Some(format!("cs:{it}"))).ok_or_else(|| self.0.puzzled(&status, &told))
    }

    /// It has no export, so each file is fetched on its own.
    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let kind = if revision.contains(':') { "" } else { "cs:" };
        let tree = format!("--tree={kind}{revision}");
        let list = ["ls", "/", &tree, "--recursive", "--format={type}|{path}"];
        for line in self.0.patient().text(&list)?.lines().filter(|it| !it.starts_with("dir|")) {
            let path = line.split_once("|/").map(|(_, path)| path);
            let is_inside = |path: &&str| {
                Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
            };
            let path = path.filter(is_inside).ok_or_else(|| self.0.puzzled(&list, line))?;
            let file = os_path(folder, path);
            file.parent().map(fs_err::create_dir_all).transpose()?;
            let version = format!("serverpath:/{path}#{kind}{revision}");
            self.0.text(&["cat", &version, &format!("--file={}", word(&file))])?;
        }
        Ok(())
    }

    fn keeps_modes(&self) -> bool {
        false
    }
}
