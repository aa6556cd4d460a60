//! Finds the edits by which the tests would check less, with the gate's own reading of them.

use truegreen_core::facts::{CodeChange, Fate, Role};
use truegreen_core::{Files, Finding, Rule, Weight};
use truegreen_syntax::role;
use truegreen_system::Difference;

use super::text;
use crate::cover::merges::{bare_lines, matches};
use crate::cover::refusal::{Reason, Refusal};
use crate::files::{self, Overlay};

pub(super) fn find(changes: &[&Difference], baseline: &dyn Files) -> Vec<Refusal> {
    let after = Overlay::new(baseline, changes.iter().map(|it| (&*it.path, it.after.as_ref())));
    let change = files::change(changes.iter().map(|it| it.path.clone()), baseline, &after);
    let code = truegreen_syntax::gather(&change, baseline, &after);
    let audit = truegreen_audit::audit(&code);

    // Of these the gate only notes some, such as a new test that asserts nothing.
    let counts = |finding: &Finding| match finding.rule {
        Rule::CheckWeakened | Rule::BehaviourChanged => true,
        Rule::SuppressionAdded | Rule::StubAdded => false,
        _ => finding.weight != Weight::Note,
    };
    let found = audit.standing().into_iter().filter(counts).map(|finding| {
        let refusal = Refusal::new(Reason::Weakened, finding.message);
        let path = finding.location.map(|place| place.path);
        Refusal { path, ..refusal.showing(finding.evidence.as_deref()) }
    });
    let unexplained = audit.tests.iter().filter(|it| it.fate != Fate::Kept && it.finding.is_none());
    let altered = unexplained.map(|test| {
        let what = format!("has the test `{}`, which {}", test.base.names.join("."), test.phrase);
        Refusal::of(Reason::Weakened, &test.base.path, &what)
    });
    let mut refusals: Vec<Refusal> = found.chain(altered).collect();
    for Difference { path, .. } in changes.iter().filter(|it| is_rewritten_unseen(it, &code)) {
        if refusals.iter().all(|known| known.path.as_ref() != Some(path)) {
            refusals.push(Refusal::of(
                Reason::Weakened,
                path,
                "lost lines, and may only gain some",
            ));
        }
    }
    refusals
}

/// No reading can tell what an edit to a helper, a fixture or an unknown language does to a test.
fn is_rewritten_unseen(change: &Difference, code: &CodeChange) -> bool {
    let path = &change.path;
    // `ab_test.py` may be production code, for all that its name says.
    let is_read = role(path) != Role::TestSupport
        && code.before().any(|file| file.path == *path && !file.tests.is_empty())
        && code.after().any(|file| file.path == *path)
        && code.not_analysed.iter().all(|gap| gap.path != *path);
    if is_read || !role(path).is_for_tests() {
        return false;
    }
    let (before, after) = (text(&change.before), text(&change.after));
    let old = bare_lines(&before);
    change.before.as_ref().is_some_and(|before| before.text().is_none())
        || matches(&old, &bare_lines(&after)).len() < old.len()
}
