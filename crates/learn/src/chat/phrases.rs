//! The phrases that a reply may be made of.
//!
//! Small words are known only as parts of a phrase, so "add that step" is a yes and "add a step" is not.

use super::closing::words;
use crate::{Action, Proposal, Scope};

const YES: &str = "yes|y|yep|yeah|yup|sure|sure thing|go ahead|go for it|do it|do that|please do|lets do it|\
    lets do that|approve|approved|i approve|sounds good|of course|absolutely|definitely";
const NO: &str = "no|n|nope|nah|no need|not needed";
const DONT: &str = "dont|reject|skip|dont do it|dont bother|dont save";
const COURTESY: &str = "please|thanks|thank you|ok|okay|great|perfect|good idea|looks good|lgtm";
const IDLE: &str =
    "just|only|then|it|that|this|the skill|this skill|that skill|as is|as-is|as proposed";

const BEFORE_A_SCOPE: &str = "|make it|make it a|make that|keep it|as|as a|as the|with";
const AFTER_A_SCOPE: &str = "|skill|scope|one";
const PROJECT: &str = "project|project-local|project local|project-level|project-scoped|project-specific|\
    repo-local|repo-specific|local|locally";
const GLOBAL: &str = "global|globally|personal|user-level|everywhere";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Meaning {
    Yes,
    No,
    /// A no to the words that follow.
    Dont,
    Nothing,
    And,
    But,
    Instead,
    All,
    /// One of several things that were asked about.
    Pick(usize),
    Scope(Scope),
    /// The next word is a name. After "as", it has to look like one.
    Rename {
        is_explicit: bool,
    },
    Name(String),
}

pub(super) type Phrase = (Vec<String>, Meaning);

/// Those that make sense whatever was asked.
pub(super) fn usual() -> Vec<Phrase> {
    [
        phrases(&[YES], Meaning::Yes),
        phrases(&[NO], Meaning::No),
        phrases(&[DONT], Meaning::Dont),
        phrases(&["|thats|that is", COURTESY], Meaning::Nothing),
        phrases(&[IDLE], Meaning::Nothing),
        phrases(&["and"], Meaning::And),
        phrases(&["but"], Meaning::But),
    ]
    .concat()
}

/// Those that make sense in a reply to these proposals.
pub(super) fn about(asked: &[Proposal]) -> Vec<Phrase> {
    let mut known = usual();
    if asked.len() > 1 {
        known.extend(phrases(&["|to", "both|all", "|of them"], Meaning::All));
    }
    for (index, proposal) in asked.iter().enumerate() {
        let Proposal { name, scope, .. } = proposal;
        known.extend(of_action(proposal.action));
        known.extend(phrases(
            &["|to|into", &format!("{name}|{}", proposal.id())],
            Meaning::Pick(index),
        ));
        known.extend(phrases(&[&format!("the {scope} skill")], Meaning::Nothing));
        // A source may be named only as what is merged or kept, so that the direction cannot be lost.
        for source in &proposal.sources {
            known.extend(phrases(&[&format!("merge {source} into {name}")], Meaning::Yes));
            known.extend(phrases(&[&format!("keep {source}")], Meaning::Nothing));
        }
    }
    known
}

fn of_action(action: Action) -> Vec<Phrase> {
    let (verbs, refusals) = match action {
        Action::Create => ("save|create|add it", "drop it"),
        Action::Update => ("save|update|add it|add that", "leave it|dont change"),
        Action::Merge => ("merge|consolidate|combine", "leave them"),
        Action::Delete => ("delete|remove", "keep it|leave it"),
    };
    let own = match action {
        Action::Create => revisions(),
        Action::Update => {
            phrases(&["add|save", "that|the|this", "|new", "step|steps|change"], Meaning::Yes)
        }
        Action::Merge => phrases(&["them|the rules|the steps"], Meaning::Nothing),
        Action::Delete => Vec::new(),
    };
    let no = [phrases(&["dont", verbs], Meaning::Dont), phrases(&[refusals], Meaning::Dont)];
    [phrases(&[verbs], Meaning::Yes), no.concat(), own].concat()
}

/// Only a skill that does not exist yet can take another name or scope.
fn revisions() -> Vec<Phrase> {
    let (project, global) = (Meaning::Scope(Scope::Project), Meaning::Scope(Scope::Global));
    [
        phrases(&[BEFORE_A_SCOPE, PROJECT, AFTER_A_SCOPE], project.clone()),
        phrases(&["for|in|to", "this|the", "project|repo|repository"], project),
        phrases(&[BEFORE_A_SCOPE, GLOBAL, AFTER_A_SCOPE], global.clone()),
        phrases(&["for|in", "all|all my|all of my|every", "project|projects|repos"], global),
        phrases(&["call it|name it|rename it to|rename to"], Meaning::Rename { is_explicit: true }),
        phrases(&["as|called|named|rename it"], Meaning::Rename { is_explicit: false }),
        phrases(&["instead"], Meaning::Instead),
    ]
    .concat()
}

/// Every way to take one choice from each part in turn. `|` divides the choices, and one may be empty.
fn phrases(parts: &[&str], meaning: Meaning) -> Vec<Phrase> {
    let extend = |starts: Vec<Vec<String>>, part: &&str| {
        let ends: Vec<_> = part.split('|').map(words).collect();
        starts.iter().flat_map(|start| ends.iter().map(|end| [&start[..], end].concat())).collect()
    };
    let all = parts.iter().fold(vec![Vec::new()], extend);
    all.into_iter().map(|words| (words, meaning.clone())).collect()
}
