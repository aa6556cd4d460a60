mod eval;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use truegreen_hosts::skills;
use truegreen_learn::{Draft, Error, Intent, Library, Scope};

use super::Exit;
use crate::documents::Rejection;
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
    /// Save a proposed skill; needs a person at a terminal
    Approve {
        /// The proposal, as `learn list` shows it
        id: String,
    },
    /// Delete a proposal, and never propose its name again
    Reject {
        /// The proposal, as `learn list` shows it
        #[arg(required_unless_present = "undo")]
        id: Option<String>,
        /// Let a rejected name be proposed again; needs a person at a terminal
        #[arg(long, value_name = "NAME", conflicts_with = "id")]
        undo: Option<String>,
    },
    /// Never propose skills about a topic
    Ignore {
        /// A few words, or a skill's name
        #[arg(value_name = "TOPIC", required = true)]
        words: Vec<String>,
        /// Record it in the project's config, or in your own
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
    /// Propose it as a new skill, although another is like it
    #[arg(long, group = "intent")]
    separate: bool,
    /// Propose it as the new text of the skill with its name
    #[arg(long, group = "intent")]
    update: bool,
    /// Propose it as a merge with this skill, which is kept; may be repeated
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
            show(&Rejection::Rejected(&proposal.name), &library.reject(&proposal)?, output)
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
    show(&Rejection::Reconsidered(name), &format!("{name} may be proposed again."), output)
}

fn show(content: &impl Serialize, text: &str, output: Output) -> Exit {
    output.show_versioned(content, || text.to_owned());
    Ok(exit::SUCCESS)
}

impl From<Error> for Failure {
    fn from(Error { kind, message, hint }: Error) -> Self {
        let exit = if kind.is_refusal() { exit::STOP } else { exit::NO_VERDICT };
        Self { code: kind.code(), message, hint, exit }
    }
}
