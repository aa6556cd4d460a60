//! Compares the tree with what a role may write, and undoes the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use truegreen_core::Weight;
use truegreen_system::{Checkpoint, Content, Project, Snapshot};

use super::{Edit, Permit, Ruling, rules};
use crate::files::{self, Overlay, Recorded};
use crate::{Desk, Result, Undone, Work};

/// `before` was taken as the role began. `own` rules for a [`Permit::Own`].
pub(crate) fn enforce(
    desk: &Desk<'_>,
    permit: &Permit,
    before: &Checkpoint,
    own: &dyn Fn(&Edit) -> Ruling,
) -> Result<Work> {
    let mut work = Work::default();
    let excludes = desk.unused_file("exclude", "txt");
    if desk.project().restore_excludes(before, &excludes)? {
        // Some hosts list their own files there. What a new rule hid is ruled on below.
        desk.note(format!(".git/info/exclude was put back; its text is in {}", excludes.display()));
    }
    let mut edits = desk.project().edits(before)?;
    if !matches!(permit, Permit::Own(_)) {
        edits.retain(|edit| edit.before.is_some() || !rules::is_litter(&edit.path));
    }
    let mut rulings = rule(desk.project(), permit, before, &edits, own)?;
    undo_what_is_in_the_way(&edits, &mut rulings);

    let mut changes = Vec::new();
    for (mut edit, ruling) in edits.into_iter().zip(rulings) {
        edit.reverse();
        let why = match ruling {
            Ruling::Keep => {
                work.kept.push(edit.path);
                continue;
            }
            Ruling::Undo(why) => why,
            Ruling::Amend { text, why } => {
                let bytes = text.into_bytes();
                let amended = edit.before.as_ref().map(|now| Content { mode: now.mode, bytes });
                work.kept.extend((amended != edit.after).then(|| edit.path.clone()));
                edit.after = amended;
                why
            }
        };
        work.undone.push(Undone { path: edit.path.clone(), why });
        changes.push(edit);
    }
    work.patches.extend(desk.rewrite(&changes)?);
    Ok(work)
}

fn rule(
    project: &Project,
    permit: &Permit,
    before: &Checkpoint,
    edits: &[Edit],
    own: &dyn Fn(&Edit) -> Ruling,
) -> Result<Vec<Ruling>> {
    let (frozen, original) = match permit {
        _ if edits.is_empty() => return Ok(Vec::new()),
        Permit::Own(_) => return Ok(edits.iter().map(own).collect()),
        Permit::Nothing => {
            return Ok(vec![Ruling::Undo("this role may change no file".to_owned()); edits.len()]);
        }
        Permit::Project => {
            let ruling = |edit| rules::for_everyone(edit, &[]).unwrap_or(Ruling::Keep);
            return Ok(edits.iter().map(ruling).collect());
        }
        Permit::Code { frozen } => (frozen, project.snapshot_at(before)?),
        Permit::TestsAndStubs { frozen, since, .. } => (frozen, project.snapshot_at(since)?),
    };
    let loosened = loosened(&Recorded::at(before, project)?, edits);
    let rule_on = |edit: &Edit| -> Result<Ruling> {
        let is_scaffold = matches!(permit, Permit::TestsAndStubs { may_scaffold: true, .. })
            && !original.entries.contains_key(&edit.path);
        let loosening = loosened.get(&edit.path).filter(|_| !is_scaffold);
        let loosening = loosening.map(|how| Ruling::Undo(format!("it loosens a check: {how}")));
        Ok(match (rules::for_everyone(edit, frozen).or(loosening), permit) {
            (Some(ruling), _) => ruling,
            (None, Permit::TestsAndStubs { may_scaffold, .. }) => {
                let original = content_in(project, &original, &edit.path)?;
                rules::for_tests(edit, original.as_ref(), *may_scaffold)
            }
            (None, _) => rules::for_code(edit),
        })
    };
    edits.iter().map(rule_on).collect()
}

fn content_in(project: &Project, snapshot: &Snapshot, path: &str) -> Result<Option<Content>> {
    let Some(entry) = snapshot.entries.get(path) else { return Ok(None) };
    let bytes = project.read_recorded(path, entry, u64::MAX)?.unwrap_or_default();
    Ok(Some(Content { mode: entry.mode, bytes }))
}

/// A file cannot come back while a new one has its folder's place, or has it for a folder.
fn undo_what_is_in_the_way(edits: &[Edit], rulings: &mut [Ruling]) {
    let returning = edits
        .iter()
        .zip(&*rulings)
        .filter(|(edit, ruling)| edit.after.is_none() && matches!(ruling, Ruling::Undo(_)));
    let returning: BTreeSet<&Path> = returning.map(|(edit, _)| Path::new(&edit.path)).collect();
    let folders: BTreeSet<&Path> = returning.iter().flat_map(|path| path.ancestors()).collect();
    for (edit, ruling) in edits.iter().zip(rulings).filter(|(edit, _)| edit.before.is_none()) {
        let path = Path::new(&edit.path);
        if folders.contains(path) || path.ancestors().any(|above| returning.contains(above)) {
            *ruling = Ruling::Undo("it stands where a file has to come back".to_owned());
        }
    }
}

/// The settings files that the edits made looser, each with how.
fn loosened(then: &Recorded<'_>, edits: &[Edit]) -> BTreeMap<String, String> {
    let before = Overlay::new(then, edits.iter().map(|it| (&*it.path, it.before.as_ref())));
    let after = Overlay::new(then, edits.iter().map(|it| (&*it.path, it.after.as_ref())));
    let change = files::change(edits.iter().map(|edit| edit.path.clone()), &before, &after);
    let audit = truegreen_settings::audit(&change, &before, &after);
    let grave = audit.findings.into_iter().filter(|finding| finding.weight == Weight::Full);
    grave.filter_map(|finding| Some((finding.location?.path, finding.message))).collect()
}
