//! Decides what a draft is beside the installed skills: new, an improvement, a duplicate or a conflict.

use std::path::PathBuf;

use truegreen_core::{count, excerpt};
use truegreen_secrets::redact;
use truegreen_system::real_path;

use crate::catalog::Skill;
use crate::draft::{Files, require_none};
use crate::front_matter::{Document, SKILL_FILE};
use crate::likeness::Procedure;
use crate::{Action, Draft, Error, Intent, Kind, Library, Proposal, Result, Scope, disk};

pub(crate) const MOST_QUOTED_STEPS: usize = 5;

pub(crate) struct Comparison<'a> {
    pub library: &'a Library,
    pub skills: &'a [Skill],
    pub scope: Scope,
}

impl Comparison<'_> {
    pub(crate) fn proposal(
        &self,
        draft: Draft,
        document: &Document,
        intent: &Intent,
    ) -> Result<Proposal> {
        let procedure = Procedure::of(document);
        let namesake = self.named(&draft.name).map(own).transpose()?;
        match (intent, namesake) {
            (Intent::Update, _) => self.update(self.known(&draft.name)?, draft, document),
            (Intent::Merge(sources), _) => self.merge(sources, namesake, draft, document),
            (Intent::Open, Some(skill)) if procedure.shares_a_subject(&skill.procedure) => {
                require_news(&draft, &procedure, skill)?;
                self.update(skill, draft, document)
            }
            (_, Some(skill)) => Err(Kind::Conflict.because(
                format!("the name `{}` is taken, by {}", draft.name, self.place_of(skill)),
                "choose another name, or propose the draft as an update if it is to replace that skill",
            )),
            (_, None) => {
                let others = || self.skills.iter().filter(|skill| !skill.is_bundled);
                others().try_for_each(|skill| require_news(&draft, &procedure, skill))?;
                let overlap = |skill: &Skill| procedure.overlap(&skill.procedure);
                let alike = others().filter(|skill| procedure.is_like(&skill.procedure));
                match alike.min_by(|a, b| overlap(b).total_cmp(&overlap(a))) {
                    Some(skill) if *intent == Intent::Open => self.improve(skill, draft, document),
                    _ => self.create(draft, document),
                }
            }
        }
    }

    /// Of two by one name, the one in the scope that was asked for.
    fn named(&self, name: &str) -> Option<&Skill> {
        let namesakes = self.skills.iter().filter(|skill| skill.is_called(name));
        namesakes.min_by_key(|skill| (skill.name != name, skill.scope != self.scope))
    }

    pub(crate) fn known(&self, name: &str) -> Result<&Skill> {
        let hint = "`truegreen learn curate` lists the skills";
        own(self
            .named(name)
            .ok_or_else(|| Kind::Usage.because(format!("there is no skill `{name}`"), hint))?)
    }

    fn place_of(&self, skill: &Skill) -> String {
        self.library.places.show(&skill.folder)
    }

    fn create(&self, draft: Draft, document: &Document) -> Result<Proposal> {
        require_none(&document.lapses(&Default::default()))?;
        let (places, scope, name) = (&self.library.places, self.scope, draft.name);
        let in_reach = |shelf: &PathBuf| scope == Scope::Global || shelf.starts_with(&places.root);
        let shelf = places.shelf(scope).map(|shelf| real_path(&shelf)).filter(in_reach);
        let shelf = shelf.ok_or_else(|| {
            let hint =
                "propose it from inside a project whose .agents is its own, or with global scope";
            Kind::Usage.because("a skill saved here would not be inside a project", hint)
        })?;
        let others = places.other_shelves(scope).into_iter().map(|other| real_path(&other));
        let entries = others.filter(|other| *other != shelf && in_reach(other));
        let entries = entries.map(|other| other.join(&name)).collect();
        let procedure = Procedure::of(document);
        let siblings = self.skills.iter().filter(|skill| procedure.is_sibling_of(&skill.procedure));
        let notes = siblings.map(|skill| format!("It is like {}, and differs from it", skill.name));
        Ok(Proposal {
            action: Action::Create,
            scope,
            sources: Vec::new(),
            root: places.root.clone(),
            folder: shelf.join(&name),
            name,
            entries,
            files: draft.files,
            replaces: None,
            notes: notes.collect(),
        })
    }

    /// A draft under a name of its own becomes an update only if the skill loses nothing by it.
    fn improve(&self, skill: &Skill, mut draft: Draft, document: &Document) -> Result<Proposal> {
        let procedure = Procedure::of(document);
        let lost = skill.procedure.beyond(&procedure);
        let name = &skill.name;
        if let (true, Some(fault)) = (lost.is_empty(), skill.faults.first()) {
            return Err(Kind::Conflict.because(
                format!("the draft would improve `{name}`, whose front matter is broken: {fault}"),
                format!("propose the draft under the name `{name}`, which mends that too"),
            ));
        }
        if lost.is_empty() {
            let improved = Document { body: document.body.clone(), ..skill.document.clone() };
            draft.set_document(format!("{}{}", improved.head, improved.body));
            // The skill's own front matter is stored with the proposal.
            draft.require_no_secret(&self.library.records)?;
            return self.update(skill, draft, &improved);
        }
        Err(Kind::Conflict.because(
            format!(
                "the draft is like the skill `{name}` in {}, and they differ\nOnly the skill has:{}\nOnly the draft has:{}",
                self.place_of(skill),
                quoted(&lost),
                quoted(&procedure.beyond(&skill.procedure)),
            ),
            format!(
                "if they contradict each other, describe both and let the user decide; to improve `{name}`, propose its text with your change, under its name; if the jobs differ, propose the draft as separate"
            ),
        ))
    }

    fn update(&self, skill: &Skill, draft: Draft, document: &Document) -> Result<Proposal> {
        require_none(&document.lapses(&skill.document.fields))?;
        require_none(&document.faults(&skill.name))?;
        self.library.require_wanted(&skill.name, "")?;
        let mut proposal = self.about(skill, Action::Update);
        proposal.files = changed(draft.files, skill);
        if proposal.files.is_empty() {
            return Err(duplicate(skill));
        }
        proposal.replaces = Some(disk::fingerprint(&skill.folder, proposal.files.keys()));
        proposal.notes.extend(lost_steps(skill, &Procedure::of(document)));
        Ok(proposal)
    }

    fn merge(
        &self,
        sources: &[String],
        target: Option<&Skill>,
        draft: Draft,
        document: &Document,
    ) -> Result<Proposal> {
        let sources = sources.iter().filter(|source| **source != draft.name);
        let sources = sources.map(|source| self.known(source)).collect::<Result<Vec<_>>>()?;
        if sources.is_empty() {
            return Err(Kind::Usage
                .because("a merge needs another skill", "name one to take the steps from"));
        }
        let mut proposal = match target {
            Some(skill) => self.update(skill, draft, document)?,
            None => self.create(draft, document)?,
        };
        proposal.action = Action::Merge;
        for source in sources {
            self.library.require_wanted(&source.name, source.document.description())?;
            proposal.sources.push(source.name.clone());
            proposal.notes.push(format!("{} stays as it is", source.name));
            proposal.notes.extend(lost_steps(source, &Procedure::of(document)));
        }
        Ok(proposal)
    }

    pub(crate) fn about(&self, skill: &Skill, action: Action) -> Proposal {
        let copies = self
            .skills
            .iter()
            .filter(|other| other.name == skill.name && other.folder != skill.folder);
        Proposal {
            action,
            name: skill.name.clone(),
            scope: skill.scope,
            sources: Vec::new(),
            root: self.library.places.root.clone(),
            folder: skill.folder.clone(),
            entries: Vec::new(),
            files: Files::new(),
            replaces: None,
            notes: copies
                .map(|copy| format!("The one in {} stays as it is", self.place_of(copy)))
                .collect(),
        }
    }
}

/// Refuses a skill that `install` keeps up to date.
fn own(skill: &Skill) -> Result<&Skill> {
    let message = format!("`{}` is one of truegreen's own skills", skill.name);
    match skill.is_bundled {
        true => Err(Kind::Conflict
            .because(message, "leave it to `truegreen install`, and choose another name")),
        false => Ok(skill),
    }
}

fn changed(mut files: Files, skill: &Skill) -> Files {
    files.retain(|path, file| disk::text(&skill.folder.join(path)).as_ref() != Ok(&file.text));
    files
}

fn require_news(draft: &Draft, procedure: &Procedure, skill: &Skill) -> Result<()> {
    let adds_files = || changed(draft.files.clone(), skill).keys().any(|path| path != SKILL_FILE);
    match procedure.is_within(&skill.procedure) && !adds_files() {
        true => Err(duplicate(skill)),
        false => Ok(()),
    }
}

fn duplicate(skill: &Skill) -> Error {
    Kind::Duplicate.because(
        format!("the draft was dropped, as the skill `{}` already covers it", skill.name),
        "suggest nothing to the user; if they asked for this very edit, propose it as an update",
    )
}

fn lost_steps(skill: &Skill, new: &Procedure) -> Option<String> {
    let lost = skill.procedure.beyond(new).len();
    (lost > 0)
        .then(|| format!("It changes or leaves out {} of {}", count(lost, "step"), skill.name))
}

fn quoted(steps: &[String]) -> String {
    let lines: Vec<_> = steps.iter().map(|step| format!("  - {step}")).collect();
    match lines.is_empty() {
        true => " nothing".to_owned(),
        false => format!("\n{}", excerpt(&redact(&lines.join("\n"), &[]), MOST_QUOTED_STEPS)),
    }
}
