use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_learn::{
    Curation, Draft, Error, Ignored, Intent, Library, Listing, Saved, Scope, Shown,
};

use crate::mcp::call::Call;
use crate::mcp::form::Form;
use crate::mcp::reply::{Failure, Halt, Reply, Versioned};
use crate::mcp::tool::{About, Effect, Tool};
use crate::skills;

type Answer<T> = Result<Reply<Versioned<T>>, Halt>;

pub(super) fn tools() -> [Tool; 6] {
    let about = |name, title, effect, description| About { name, title, description, effect };
    [
        Tool::quick(
            about(
                "learn_propose",
                "Propose a skill",
                Effect::Records,
                "Checks a draft skill, and keeps it until the user decides. Writes no skill. Use it for \
                steps that the user has confirmed and repeats. You get the question to end your turn with.",
            ),
            propose,
        ),
        Tool::quick(
            about(
                "learn_list",
                "List proposed skills",
                Effect::Reads,
                "Lists the proposals that wait, the rejected names and the ignored topics.",
            ),
            list,
        ),
        Tool::quick(
            about(
                "learn_approve",
                "Ask the user to approve a skill",
                Effect::Records,
                "Shows a proposal to the user in a form, and writes it if they say yes. Use it only where \
                truegreen says that a reply in the chat cannot count.",
            ),
            approve,
        ),
        Tool::quick(
            about(
                "learn_reject",
                "Drop a proposed skill",
                Effect::Records,
                "Drops a proposal that the user has said no to, so that it is not made again.",
            ),
            reject,
        ),
        Tool::quick(
            about(
                "learn_ignore",
                "Never propose a topic",
                Effect::Records,
                "Lists a topic in the config, when the user asks never to have skills about it suggested.",
            ),
            ignore,
        ),
        Tool::quick(
            about(
                "learn_curate",
                "Look over the skills",
                Effect::Reads,
                "Reports overlap, broken front matter and credentials in the installed skills, and suggests merges.",
            ),
            curate,
        ),
    ]
}

impl From<Error> for Failure {
    fn from(Error { kind, message, hint }: Error) -> Self {
        Self::new(kind.code(), message, hint)
    }
}

fn library(call: &Call) -> Result<Library, Error> {
    skills::library(&call.session.folder)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Drafted {
    /// Lower-case words joined by hyphens. For an update, a merge or a deletion, the skill's own.
    name: String,
    /// In the third person: what it does, and when to use it.
    #[serde(default)]
    description: String,
    /// The confirmed steps, as Markdown with no front matter. For an update, all of them.
    #[serde(default)]
    body: String,
    /// The text of any further files, by their paths in the skill's folder.
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    scope: Scope,
    #[serde(default)]
    intent: Meant,
    /// The skills whose steps this one takes in. They are kept.
    #[serde(default)]
    merge: Vec<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Meant {
    #[default]
    Auto,
    Separate,
    Update,
    Delete,
}

fn propose(call: &Call, input: Drafted) -> Answer<Shown> {
    let Drafted { name, description, body, files, scope, intent, merge } = input;
    let library = library(call)?;
    let propose =
        |intent| library.propose(Draft::compose(&name, &description, &body, files), scope, &intent);
    let proposal = match intent {
        Meant::Delete => library.propose_deletion(&name, scope),
        _ if !merge.is_empty() => propose(Intent::Merge(merge)),
        Meant::Auto => propose(Intent::Open),
        Meant::Separate => propose(Intent::Separate),
        Meant::Update => propose(Intent::Update),
    };
    let shown = library.show(&proposal?);
    let text = format!("{}\n\n{}", shown.page, shown.next);
    Ok(Reply::versioned(shown, text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

fn list(call: &Call, _: Nothing) -> Answer<Listing> {
    let listing = library(call)?.list();
    let text = listing.text.clone();
    Ok(Reply::versioned(listing, text))
}

fn curate(call: &Call, _: Nothing) -> Answer<Curation> {
    let curation = library(call)?.curate();
    let text = curation.text.clone();
    Ok(Reply::versioned(curation, text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Asked {
    /// The proposal's id.
    id: String,
    /// Shortens the form's time limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "u64")]
    wait_seconds: Option<u64>,
}

fn approve(call: &Call, Asked { id, wait_seconds }: Asked) -> Answer<Saved> {
    let library = library(call)?;
    let proposal = library.find(&id)?;
    library.require_current(&proposal)?;
    let form = Form {
        message: library.show(&proposal).page,
        questions: vec![(id, proposal.question())],
        command: proposal.command(),
        wait: wait_seconds.map(Duration::from_secs),
    };
    form.put(call)?;
    let saved = library.approve(&proposal)?;
    let text = saved.text.clone();
    Ok(Reply::versioned(saved, text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    /// The proposal's id.
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Rejected {
    /// The name that is not to be proposed again.
    rejected: String,
}

fn reject(call: &Call, Named { id }: Named) -> Answer<Rejected> {
    let library = library(call)?;
    let proposal = library.find(&id)?;
    let text = library.reject(&proposal)?;
    Ok(Reply::versioned(Rejected { rejected: proposal.name }, text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Topic {
    /// A few words, or a skill's name.
    topic: String,
    /// Global, unless the wish is about this project alone.
    scope: Scope,
}

fn ignore(call: &Call, Topic { topic, scope }: Topic) -> Answer<Ignored> {
    let ignored = skills::ignore(&call.session.folder, &topic, scope)?;
    let text = ignored.text.clone();
    Ok(Reply::versioned(ignored, text))
}
