//! Says what happened to each base test, with one finding for each cause.

use std::cell::LazyCell;
use std::collections::HashMap;

use truegreen_core::facts::{Fate, Observation, Silence, SilenceKind, TestFate, When};
use truegreen_core::{Finding, Rule, Weight, excerpt};

use crate::assertions::compare;
use crate::evidence::{diff, quoted};
use crate::exhibit::Exhibit;
use crate::helpers::Gutted;
use crate::lineage::{Lineage, Located};
use crate::removal::{Remains, Removal};
use crate::strength::{Shift, is_within};
use crate::{mocks, silence};

const MOST_EVIDENCE_LINES: usize = 14;

/// `focus` has the finding, if any, of each of the change's files.
pub(crate) fn of(
    lineage: &Lineage,
    gutted: &[Gutted],
    focus: &[Option<Observation>],
) -> Vec<TestFate> {
    let remains = LazyCell::new(|| Remains::of(lineage));
    let each = lineage.successors.iter().enumerate().map(|(index, successor)| match *successor {
        Some(successor) => account([index, successor], lineage, gutted, focus),
        None => removed(lineage.old[index], &remains),
    });
    let accounts: Vec<Account> = each.collect();
    let mut groups: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    for (index, account) in accounts.iter().enumerate() {
        if let Standing::Own { cause, .. } = &account.standing {
            groups.entry((cause, &account.phrase)).or_default().push(index);
        }
    }
    let findings: HashMap<_, _> = groups
        .iter()
        .map(|(cause, members)| (*cause, finding(members, &accounts, lineage)))
        .collect();
    let fates = accounts.iter().zip(&lineage.old).map(|(account, was)| TestFate {
        base: was.reference(),
        became: account.became.iter().map(|&index| lineage.new[index].reference()).collect(),
        fate: account.fate,
        phrase: account.phrase.clone(),
        finding: match &account.standing {
            Standing::Nothing => None,
            Standing::Shared(finding) => Some(finding.clone()),
            Standing::Own { cause, .. } => {
                findings[&(cause.as_str(), account.phrase.as_str())].clone()
            }
        },
    });
    fates.collect()
}

struct Account {
    fate: Fate,
    phrase: String,
    became: Vec<usize>,
    standing: Standing,
}

/// The finding that a fate makes when no run is behind it.
enum Standing {
    Nothing,
    /// The tests with the same cause and phrase make one finding together.
    Own {
        cause: String,
        weight: Weight,
        exhibit: Exhibit,
    },
    Shared(Finding),
}

fn finding(members: &[usize], accounts: &[Account], lineage: &Lineage) -> Option<Finding> {
    let (first, account) = (lineage.old[members[0]], &accounts[members[0]]);
    let exhibits = members.iter().filter_map(|&index| match &accounts[index].standing {
        Standing::Own { exhibit, weight, .. } => Some((lineage.old[index], exhibit, *weight)),
        _ => None,
    });
    let exhibits: Vec<_> = exhibits.collect();
    let (_, exhibit, weight) = *exhibits.first()?;
    let mut content = vec![first.file.path.as_str(), &account.phrase];
    for (was, exhibit, _) in &exhibits {
        content
            .extend(was.test.names.iter().map(String::as_str).chain([exhibit.substance.as_str()]));
    }
    let who = match members.len() {
        1 => quoted(first.test.name()),
        many => format!("each of {many} tests in {}", first.file.path),
    };
    let rule = match account.fate {
        Fate::ExpectationEdited | Fate::Removed { subject_remains: false } => {
            Rule::BehaviourChanged
        }
        _ => Rule::CheckWeakened,
    };
    let mut evidence: Vec<&str> =
        exhibits.iter().map(|(_, exhibit, _)| exhibit.evidence.as_str()).collect();
    evidence.dedup();
    let finding = Finding::new(rule, &content, format!("{who} {}", account.phrase));
    Some(
        finding
            .at(exhibit.location.clone())
            .showing(excerpt(&evidence.join("\n"), MOST_EVIDENCE_LINES))
            .weighing(weight),
    )
}

fn account(
    [index, successor]: [usize; 2],
    lineage: &Lineage,
    gutted: &[Gutted],
    focus: &[Option<Observation>],
) -> Account {
    let (was, is) = (lineage.old[index], lineage.new[successor]);
    let comparison = compare(was, is, Some(successor), lineage);
    let mut became = vec![successor];
    for heir in comparison.heirs {
        if !became.contains(&heir) {
            became.push(heir);
        }
    }
    let worst = comparison.differences.first();
    let shift = worst.map_or_else(|| change_of_actions(was, &became, lineage), |worst| worst.shift);
    let is_weakened = shift >= Shift::Guarded && was.runs();
    let own = |weight, exhibit| Standing::Own { cause: format!("{index}"), weight, exhibit };
    let silence =
        silence::gained(was, is).filter(|silence| silence.when > When::Sometimes || !is_weakened);
    let (fate, phrase, standing) = if let Some(silence) = silence {
        (Fate::Silenced, silence::phrase(&silence).to_owned(), silenced(&silence, was, is, focus))
    } else if let Some(mock) = mocks::of_subject(was, is, lineage) {
        let phrase = format!("now replaces {}, the function that it checks", quoted(&mock.target));
        let (cause, exhibit) =
            (format!("{} {}", is.pair, mock.span.start), Exhibit::added(is.file, mock.span));
        (Fate::Weakened, phrase, Standing::Own { cause, weight: Weight::Full, exhibit })
    } else {
        let exhibit = || match worst {
            Some(_) => Exhibit::of(&comparison.differences, was, is),
            None => Exhibit::edited(was, is),
        };
        let helper =
            gutted.iter().find(|helper| worst.is_some_and(|w| w.old.via.contains(&helper.name)));
        let (fate, standing) = match (shift, helper) {
            (Shift::Kept, _) => (Fate::Kept, Standing::Nothing),
            (Shift::CallsChanged, _) => (Fate::CallsChanged, Standing::Nothing),
            (_, Some(helper)) => {
                (Fate::Weakened, Standing::Shared(helper.observation.finding.clone()))
            }
            _ if is_weakened => (Fate::Weakened, own(Weight::Full, exhibit())),
            _ if shift >= Shift::Situational => (Fate::Weakened, own(Weight::Note, exhibit())),
            // The test reads as it did, so a helper or a constant that others share has changed.
            _ if was.test.shape == is.test.shape => {
                let (cause, weight) = (format!("file {}", was.pair), Weight::Note);
                (Fate::ExpectationEdited, Standing::Own { cause, weight, exhibit: exhibit() })
            }
            _ => (Fate::ExpectationEdited, own(Weight::Note, exhibit())),
        };
        (fate, shift.phrase().to_owned(), standing)
    };
    Account { fate, phrase, became, standing }
}

/// With all checks kept, what the test does before them may still have changed.
fn change_of_actions(was: Located, became: &[usize], lineage: &Lineage) -> Shift {
    let actions = || became.iter().flat_map(|&index| &lineage.new[index].test.conduct.actions);
    let subjects = || {
        let checks = became.iter().flat_map(|&index| lineage.new[index].checks());
        checks.flat_map(|check| [&check.subject, &check.expected])
    };
    let shifts = was.test.conduct.actions.iter().map(|old| {
        if actions().chain(subjects()).any(|new| new.contains(old)) {
            Shift::Kept
        } else if old.literals().next().is_none() || actions().any(|new| is_within(old, new)) {
            Shift::CallsChanged
        } else {
            Shift::InputsEdited
        }
    });
    shifts.max().unwrap_or(Shift::Kept)
}

fn silenced(
    silence: &Silence,
    was: Located,
    is: Located,
    focus: &[Option<Observation>],
) -> Standing {
    if let Some(focus) = focus[is.pair].as_ref().filter(|_| silence.kind == SilenceKind::Unfocused)
    {
        return Standing::Shared(focus.finding.clone());
    }
    let mut exhibit = Exhibit::added(is.file, silence.span);
    if exhibit.evidence.is_empty() && was.file.path != is.file.path {
        exhibit.evidence = diff(&was.file.path, &is.file.path);
    }
    let weight = if silence.when == When::Sometimes { Weight::Note } else { Weight::Full };
    Standing::Own { cause: format!("{} {}", is.pair, silence.span.start), weight, exhibit }
}

fn removed<'a>(was: Located<'a>, left: &Remains<'a, '_>) -> Account {
    let remains = Fate::Removed { subject_remains: true };
    let mut exhibit = Exhibit::removed(was);
    let (fate, phrase, weight) = match left.explain(was) {
        Removal::Merged(mut became) => {
            became.dedup();
            let phrase = Shift::Kept.phrase().to_owned();
            return Account { fate: Fate::Kept, phrase, became, standing: Standing::Nothing };
        }
        Removal::Demoted(function) => {
            exhibit = Exhibit::edited(was, function);
            (Fate::Silenced, "is no longer found by the test runner", Weight::Full)
        }
        Removal::WithSubject => (
            Fate::Removed { subject_remains: false },
            "was removed along with code that it used",
            Weight::Note,
        ),
        Removal::Idle => (remains, "was removed, and had no check that always ran", Weight::Note),
        Removal::Replaced => (remains, "was removed, and other checks were added", Weight::Note),
        Removal::Unread => (remains, "is in a file that could not be fully analysed", Weight::Note),
        Removal::Plain => (remains, "was removed", Weight::Full),
    };
    let standing = Standing::Own { cause: format!("file {}", was.pair), weight, exhibit };
    Account { fate, phrase: phrase.to_owned(), became: Vec::new(), standing }
}
