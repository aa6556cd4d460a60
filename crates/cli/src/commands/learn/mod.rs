mod eval;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::json;
use truegreen_core::SCHEMA;
use truegreen_hosts::skills;
use truegreen_learn::{Draft, Error, Intent, Library, Scope};

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::{Output, tell};
use crate::person::{Person, declined};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Check a draft skill and keep it for a person to approve; writes no skill
    Propose(Proposed),
    /// Show the proposals that wait (the default)
    List,
    /// Write a proposal; needs a person at a terminal
    Approve { id: String },
    /// Delete a proposal, and never propose its name again
    Reject {
        #[arg(required_unless_present = "undo")]
        id: Option<String>,
        /// Let a rejected name be proposed again; needs a person at a terminal
        #[arg(long, value_name = "NAME", conflicts_with = "id")]
        undo: Option<String>,
    },
    /// Never propose skills about a topic
    Ignore {
        #[arg(value_name = "TOPIC", required = true)]
        words: Vec<String>,
        /// In the project's config, or in your own
        #[arg(long, value_enum, default_value = "project")]
        scope: ScopeName,
    },
    /// Report overlap, broken front matter and credentials in the installed skills
    Curate,
    /// Put a real host and model through nine conversations, in a disposable home
    Eval(eval::Arguments),
}

#[derive(Args)]
struct Proposed {
    /// A folder with the skill's name, which holds its SKILL.md
    #[arg(value_name = "DIR", required_unless_present = "delete", conflicts_with = "delete")]
    draft: Option<PathBuf>,
    /// For this project, or for all of yours
    #[arg(long, value_enum, default_value = "project")]
    scope: ScopeName,
    /// It is a skill of its own, though another is like it
    #[arg(long, group = "intent")]
    separate: bool,
    /// It is the new text of the skill of its name, whatever that changes
    #[arg(long, group = "intent")]
    update: bool,
    /// It takes in the steps of this skill, which is kept; may be repeated
    #[arg(long, value_name = "SKILL", value_delimiter = ',', group = "intent")]
    merge: Vec<String>,
    /// Propose to delete a skill instead
    #[arg(long, value_name = "SKILL", group = "intent")]
    delete: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScopeName {
    #[value(alias = "local")]
    Project,
    Global,
}

impl From<ScopeName> for Scope {
    fn from(name: ScopeName) -> Self {
        match name {
            ScopeName::Project => Self::Project,
            ScopeName::Global => Self::Global,
        }
    }
}

pub(super) fn run(folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let library = || skills::library(folder);
    match arguments.action.unwrap_or(Action::List) {
        Action::Propose(proposed) => propose(&library()?, folder, proposed, output),
        Action::List => {
            let listing = library()?.list();
            show(&listing, &listing.text, output)
        }
        Action::Approve { id } => approve(&library()?, &id, output),
        Action::Reject { undo: Some(name), .. } => reconsider(&library()?, &name, output),
        Action::Reject { id, .. } => {
            let library = library()?;
            let proposal = library.find(&id.unwrap_or_default())?;
            show(&json!({"rejected": proposal.name}), &library.reject(&proposal)?, output)
        }
        Action::Ignore { words, scope } => {
            let ignored = skills::ignore(folder, &words.join(" "), scope.into())?;
            show(&ignored, &ignored.text, output)
        }
        Action::Curate => {
            let curation = library()?.curate();
            show(&curation, &curation.text, output)
        }
        Action::Eval(arguments) => eval::run(folder, arguments, output),
    }
}

fn propose(library: &Library, folder: &Path, proposed: Proposed, output: Output) -> Exit {
    let Proposed { draft, scope, separate, update, merge, delete } = proposed;
    let intent = match (separate, update) {
        (true, _) => Intent::Separate,
        (_, true) => Intent::Update,
        _ if merge.is_empty() => Intent::Open,
        _ => Intent::Merge(merge),
    };
    let proposal = match draft {
        Some(draft) => library.propose(Draft::read(&folder.join(draft))?, scope.into(), &intent)?,
        None => library.propose_deletion(&delete.unwrap_or_default(), scope.into())?,
    };
    let shown = library.show(&proposal);
    show(&shown, &format!("{}\n\n{}", shown.page, shown.next), output)
}

fn approve(library: &Library, id: &str, output: Output) -> Exit {
    let proposal = library.find(id)?;
    library.require_current(&proposal)?;
    let person = Person::at_terminal(&proposal.command())?;
    tell(&format!("{}\n", library.show(&proposal).page));
    if !person.agrees(&truegreen_core::plain(&proposal.question()))? {
        return Err(declined());
    }
    let saved = library.approve(&proposal)?;
    show(&saved, &saved.text, output)
}

fn reconsider(library: &Library, name: &str, output: Output) -> Exit {
    if !library.rejected().iter().any(|rejected| rejected == name) {
        let hint = "`truegreen learn list` shows the names that were";
        return Err(Failure::usage(format!("`{name}` was not rejected"), hint));
    }
    let person = Person::at_terminal(&format!("truegreen learn reject --undo {name}"))?;
    if !person.agrees(&format!("Let {name} be proposed again?"))? {
        return Err(declined());
    }
    library.reconsider(name)?;
    show(&json!({"reconsidered": name}), &format!("{name} may be proposed again."), output)
}

fn show(content: &impl Serialize, text: &str, output: Output) -> Exit {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        content: T,
    }
    output.show(&Document { schema: SCHEMA, content }, || text.to_owned());
    Ok(exit::SUCCESS)
}

impl From<Error> for Failure {
    fn from(Error { kind, message, hint }: Error) -> Self {
        let exit = if kind.is_refusal() { exit::STOP } else { exit::NO_VERDICT };
        Self { code: kind.code(), message, hint, exit }
    }
}
