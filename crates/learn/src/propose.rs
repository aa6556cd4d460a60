//! Makes a proposal of a draft, unless the user has said that they want none.

use truegreen_core::count;

use crate::comparison::Comparison;
use crate::likeness::terms;
use crate::{Action, Draft, Kind, Library, Proposal, Result, Scope, catalog, disk};

/// What a draft is meant to be.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Intent {
    /// Whatever a comparison with the installed skills shows.
    #[default]
    Open,
    /// A skill of its own, though another is like it.
    Separate,
    /// The new text of the skill of its name, whatever that changes.
    Update,
    /// The skill of its name, with the steps of these in it.
    Merge(Vec<String>),
}

impl Library {
    /// Stores a proposal in truegreen's own records, and writes nothing else.
    pub fn propose(&self, draft: Draft, scope: Scope, intent: &Intent) -> Result<Proposal> {
        self.require_enabled()?;
        draft.require_no_secret(&self.records)?;
        let document = draft.document()?;
        self.require_wanted(&draft.name, document.description())?;
        let skills = catalog::installed(&self.places);
        let comparison = Comparison { library: self, skills: &skills, scope };
        self.store(comparison.proposal(draft, &document, intent)?)
    }

    pub fn propose_deletion(&self, name: &str, scope: Scope) -> Result<Proposal> {
        self.require_enabled()?;
        let skills = catalog::installed(&self.places);
        let comparison = Comparison { library: self, skills: &skills, scope };
        let skill = comparison.known(name)?;
        self.require_wanted(name, skill.document.description())?;
        let paths: Vec<_> =
            disk::entries(&skill.folder)?.into_iter().map(|(path, _)| path).collect();
        let mut proposal = comparison.about(skill, Action::Delete);
        proposal.entries.clone_from(&skill.entries);
        proposal.replaces = Some(disk::fingerprint(&skill.folder, paths.iter()));
        proposal.notes.push(format!(
            "It holds {}: {}",
            count(paths.len(), "file"),
            paths.join(", ")
        ));
        self.store(proposal)
    }

    fn store(&self, proposal: Proposal) -> Result<Proposal> {
        let mut declined = self.records.declined(&self.places.root).into_iter();
        let is_same = |name: &str| {
            name == proposal.name
                || (!terms(name).is_empty() && terms(name) == terms(&proposal.name))
        };
        if let Some(declined) =
            declined.find(|no| no.action == proposal.action && is_same(&no.name))
        {
            return Err(Kind::Rejected.because(
                format!("the user has said no to `{}`", declined.name),
                format!("do not ask again; if they bring it up, they can run: truegreen learn reject --undo {}", declined.name),
            ));
        }
        // One name stands for one draft, so that a yes to the name is a yes to that draft.
        let earlier = self.pending().into_iter().filter(|earlier| earlier.name == proposal.name);
        earlier.into_iter().try_for_each(|earlier| self.records.discard(&earlier))?;
        self.records.keep(&proposal)?;
        Ok(proposal)
    }
}
