//! Turns a repeated procedure into a skill, with a person's consent.
//!
//! A model notices and drafts. A draft becomes a [`Proposal`] in truegreen's own [`Records`], and
//! only [`Library::approve`] writes to a skill folder. Its caller has a person's word for that.

mod catalog;
pub mod chat;
mod comparison;
mod curate;
mod disk;
mod draft;
mod error;
mod front_matter;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod likeness;
mod places;
mod proposal;
mod propose;
mod records;
mod save;
#[cfg(test)]
mod tests;
mod topics;

use truegreen_policy::settings::Learn;

pub use self::curate::Curation;
pub use self::draft::Draft;
pub use self::error::{Error, Kind, Result};
pub use self::places::{Places, Scope};
pub use self::proposal::{Action, Listing, Proposal, Shown};
pub use self::propose::Intent;
pub use self::records::Records;
pub use self::save::Saved;
pub use self::topics::Ignored;

/// The skills that one project's agents can see, and the changes to them that await a person.
pub struct Library {
    places: Places,
    settings: Learn,
    records: Records,
    /// Why the predecessor's options, which may forbid a proposal, are not known.
    unread: Option<Error>,
}

impl Library {
    /// `settings` are the user's, as the project tightens them.
    pub fn new(places: Places, mut settings: Learn, records: Records) -> Self {
        let unread = topics::inherit(&places, &mut settings).err();
        Self { places, settings, records, unread }
    }

    pub fn settings(&self) -> &Learn {
        &self.settings
    }

    /// Oldest first.
    pub fn pending(&self) -> Vec<Proposal> {
        let mut proposals = self.records.proposals();
        // An agent that enters a submodule or a worktree takes its hooks along, but not its server.
        let own = &self.places.root;
        proposals
            .retain(|proposal| proposal.root.starts_with(own) || own.starts_with(&proposal.root));
        proposals
    }

    pub fn find(&self, id: &str) -> Result<Proposal> {
        self.records.refuse_newer_proposal(id)?;
        self.records.proposals().into_iter().find(|proposal| proposal.id() == id).ok_or_else(|| {
            let hint = "`truegreen learn list` shows those that are";
            Kind::Usage.because(format!("no proposal `{id}` is waiting"), hint)
        })
    }

    /// Deletes the draft, and keeps its name so that it is not proposed again. Returns words for that.
    pub fn reject(&self, proposal: &Proposal) -> Result<String> {
        self.records.decline(proposal)?;
        self.records.discard(proposal)?;
        Ok(format!("Dropped the proposal for {}. It will not be made again.", proposal.name))
    }

    /// The names that were rejected here, or for every project.
    pub fn rejected(&self) -> Vec<String> {
        let declined = self.records.declined(&self.places.root);
        let mut names: Vec<_> = declined.into_iter().map(|declined| declined.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Lets a rejected name be proposed again. The caller has a person's word.
    pub fn reconsider(&self, name: &str) -> Result<()> {
        self.records.forget_declined(&self.places.root, name)
    }

    fn require_enabled(&self) -> Result<()> {
        let hint = "the user can remove `enabled = false` from their config; propose no skills";
        match self.settings.is_off {
            true => Err(Kind::Disabled.because("learning is turned off", hint)),
            false => self.unread.clone().map_or(Ok(()), Err),
        }
    }
}
