//! The settings' audit, with the files that the change has newly ignored brought back into view.

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::{Change, FileChange, Files};
use truegreen_settings::Audit;

use crate::Result;
use crate::survey::{Side, Survey};

pub(super) fn audit_settings(survey: &Survey<'_>, before: &Side<'_>) -> Result<Audit> {
    let lists = survey.project.vcs().map_or(&[][..], |vcs| vcs.ignore_files());
    let [old, new] = properties(survey)?;
    let edited = new.iter().filter(|(path, text)| old.get(*path) != Some(text));
    let edited = edited.map(|(path, _)| FileChange::Edited(path.clone()));
    let change = Change { files: survey.change.files.iter().cloned().chain(edited).collect() };

    // A file that the change both adds and ignores is in no snapshot, and must still be seen.
    let is_list = |path: &str| lists.iter().chain(&[".gitignore"]).any(|name| path.ends_with(name));
    let mut written = change.files.iter().filter_map(|file| file.after());
    let ignored = match survey.subject.is_working_tree() && written.any(is_list) {
        true => survey.project.ignored_files(&survey.working)?,
        false => Vec::new(),
    };
    let after = Widened::new(&survey.subject, ignored, new);
    let mut audit = truegreen_settings::audit(&survey.change, before, &after);
    let before = Widened::new(before, Vec::new(), old);
    audit.findings.extend(truegreen_settings::newly_ignored(lists, &change, &before, &after));
    Ok(audit)
}

/// The ignore lists that are no files, at the base and now.
fn properties(survey: &Survey<'_>) -> Result<[BTreeMap<String, String>; 2]> {
    Ok(match survey.project.vcs().zip(survey.base.rev.as_deref()) {
        Some((vcs, base)) if survey.subject.is_working_tree() => {
            vcs.ignore_properties(base, survey.project.store())?
        }
        _ => Default::default(),
    })
}

/// A side with further paths, of which some have a text.
struct Widened<'a> {
    side: &'a Side<'a>,
    paths: Option<Vec<String>>,
    texts: BTreeMap<String, String>,
}

impl<'a> Widened<'a> {
    fn new(side: &'a Side<'a>, mut more: Vec<String>, texts: BTreeMap<String, String>) -> Self {
        more.extend(texts.keys().cloned());
        let paths = (!more.is_empty()).then(|| {
            Vec::from_iter(BTreeSet::from_iter(
                more.into_iter().chain(side.paths().iter().cloned()),
            ))
        });
        Self { side, paths, texts }
    }
}

impl Files for Widened<'_> {
    fn paths(&self) -> &[String] {
        self.paths.as_deref().unwrap_or(self.side.paths())
    }

    fn text(&self, path: &str) -> Option<String> {
        self.texts.get(path).cloned().or_else(|| self.side.text(path))
    }
}
