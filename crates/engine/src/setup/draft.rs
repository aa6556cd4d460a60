//! The config that `init` is about to write: what detection found, and what was added to that.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use truegreen_core::setup::Question;
use truegreen_core::{PlannedTier, Verdict};
use truegreen_policy::baseline::Description;
use truegreen_policy::{CONFIG_FILE, Config, TierConfig, draft};
use truegreen_system::os_path;
use truegreen_toolchains::{Machine, Output};

use super::inherited::{self, Candidate};
use super::{Setting, questions};
use crate::machine::ThisMachine;
use crate::plan::{Definition, Tier, is_script};
use crate::survey::Side;
use crate::{Engine, Result};

pub struct Draft {
    pub(super) root: PathBuf,
    /// False where the project has a config, which stays as it is.
    pub(super) is_new: bool,
    found: Vec<PlannedTier>,
    pub(super) tiers: Vec<DraftTier>,
    /// Why naming the tiers would not do what detection does, if that is so.
    objection: Option<&'static str>,
    pub(super) strangers: Vec<Description>,
    pub(super) unasked: VecDeque<Question>,
    pub(super) unanswered: Vec<Question>,
    pub(super) notes: Vec<String>,
}

pub(super) struct DraftTier {
    pub config: TierConfig,
    /// What detection says of its build's output.
    pub output: Option<Output>,
    pub has_build: bool,
    pub has_detected_steps: bool,
    /// Set where the output is that of an inherited baseline: the watched files that came from it.
    on_trust: Option<Vec<String>>,
}

impl Engine {
    /// Detects what `init` would write, and what it would have to ask. Writes nothing.
    pub fn draft(&self) -> Result<Draft> {
        let Setting { side, mut definition, baseline } = Setting::of(self)?;
        let found = definition.tiers.iter().map(Tier::described).collect();
        let strangers = inherited::strangers(
            baseline.as_ref(),
            &definition.config.policy.limits,
            &definition.tiers,
        );
        // A gate script gets its tier whatever the config says.
        definition.tiers.retain(|tier| !is_script(tier));
        let (root, tiers) = (self.project.root(), &definition.tiers);
        let is_new = !super::exists(&root.join(CONFIG_FILE));
        let machine = ThisMachine::new(root);
        let pinned = tiers.iter().map(|tier| is_new.then(|| pin(tier, &side, &machine)).flatten());
        let pinned: Vec<Option<TierConfig>> = pinned.collect();
        let mut draft = Draft {
            root: root.to_owned(),
            is_new,
            found,
            objection: objection(tiers, pinned.contains(&None)),
            tiers: tiers.iter().zip(pinned).map(DraftTier::of).collect(),
            strangers,
            unasked: VecDeque::new(),
            unanswered: Vec::new(),
            notes: Vec::new(),
        };

        let recorded = baseline.map(|baseline| baseline.descriptions()).unwrap_or_default();
        let own_record = |tier| recorded.iter().find(|it| inherited::goes_by(tier, &it.name));
        let mut free = Vec::new();
        for (index, tier) in tiers.iter().enumerate() {
            match own_record(tier) {
                Some(record) => draft.tiers[index].take_artifacts(record, root),
                None => free.push(index),
            }
        }
        let candidates = Vec::from_iter(free.iter().map(|index| Candidate::of(&tiers[*index])));
        let matches = inherited::matched(&draft.strangers, &candidates);
        for (stranger, found) in draft.strangers.clone().iter().zip(matches) {
            match found.map(|candidate| free[candidate]) {
                Some(index) if is_new => draft.identify(index, stranger),
                guess => {
                    let guess = guess.map(|index| &*tiers[index].name);
                    draft.unasked.push_back(questions::baseline_name(&stranger.name, guess, tiers));
                }
            }
        }
        if is_new {
            draft.unasked.extend(questions::about(&draft, &side));
        }
        Ok(draft)
    }
}

/// The shortest config that gives a detected tier its very steps, if any does.
fn pin(tier: &Tier, side: &Side<'_>, machine: &dyn Machine) -> Option<TierConfig> {
    let toolchains = truegreen_toolchains::names().into_iter().map(|name| Some(name.to_owned()));
    let configs = [None].into_iter().chain(toolchains);
    configs.map(|toolchain| TierConfig { toolchain, ..config_of(tier) }).find(|config| {
        let alone = Config { tiers: vec![config.clone()], ..Config::default() };
        Definition::of(side, alone, machine).tiers.iter().any(|own| {
            own.described().steps == tier.described().steps && own.artifacts == tier.artifacts
        })
    })
}

fn objection(tiers: &[Tier], is_any_unpinned: bool) -> Option<&'static str> {
    let is_dormant =
        |tier: &Tier| !tier.root.is_empty() && tier.steps.iter().any(|own| own.missing.is_some());
    Some(match () {
        () if tiers.iter().all(|tier| tier.steps.is_empty()) => {
            "No toolchain was detected. Give each part of the project a tier, as below."
        }
        () if tiers.iter().any(|tier| !tier.needs.is_empty() || !tier.paths.is_empty()) => {
            "The tiers are detected on each run, so that they follow the workspace's manifests."
        }
        () if is_any_unpinned
            || tiers.iter().any(|tier| tier.steps.is_empty() || is_dormant(tier)) =>
        {
            "The tiers are detected on each run, as naming them here would change what some of them run."
        }
        () => return None,
    })
}

fn config_of(tier: &Tier) -> TierConfig {
    TierConfig {
        needs: tier.needs.clone(),
        resource: tier.resource.clone(),
        paths: tier.paths.clone(),
        ..DraftTier::bare(&tier.name, &tier.root).config
    }
}

impl DraftTier {
    pub(super) fn bare(name: &str, root: &str) -> Self {
        let config = TierConfig { name: name.into(), root: root.into(), ..TierConfig::default() };
        Self { config, output: None, has_build: false, has_detected_steps: false, on_trust: None }
    }

    fn of((tier, pinned): (&Tier, Option<TierConfig>)) -> Self {
        Self {
            config: pinned.unwrap_or_else(|| config_of(tier)),
            output: tier.artifacts.clone(),
            has_build: tier.steps.iter().any(|own| own.leaves_output),
            has_detected_steps: !tier.steps.is_empty(),
            on_trust: None,
        }
    }

    /// Takes a baseline's output folder and watched files on trust, until a build has run.
    fn take_artifacts(&mut self, record: &Description, project: &Path) {
        let Some(folder) = record.output_folder.as_ref().filter(|_| self.has_build) else { return };
        let inside = Path::new(folder).strip_prefix(&self.config.root).ok().and_then(Path::to_str);
        let inside = inside.filter(|dir| !dir.is_empty() && !dir.starts_with(".."));
        let mut output = match (inside, self.output.clone()) {
            (Some(dir), Some(own)) if dir == own.dir || !os_path(project, folder).is_dir() => own,
            (Some(dir), _) => Output { dir: dir.to_owned(), watch: Vec::new() },
            (None, Some(own)) => own,
            (None, None) => return,
        };
        let added = record.watched.iter().filter(|name| !output.watch.contains(name));
        let added: Vec<String> = added.cloned().collect();
        output.watch.extend(added.clone());
        self.on_trust = Some(added);
        self.set_output(output);
    }

    /// What detection finds anyway is not written down.
    pub(super) fn set_output(&mut self, output: Output) {
        (self.config.artifacts_dir, self.config.watched_artifacts) = match self.output.as_ref() {
            Some(detected) if *detected == output => (None, Vec::new()),
            _ => (Some(output.dir), output.watch),
        };
    }

    pub(super) fn effective_output(&self) -> Option<Output> {
        let watch = self.config.watched_artifacts.clone();
        self.config.artifacts_dir.clone().map(|dir| Output { dir, watch }).or(self.output.clone())
    }
}

impl Draft {
    /// The tiers as they were detected, or as the project's own config has them.
    pub fn tiers(&self) -> &[PlannedTier] {
        &self.found
    }

    pub(super) fn identify(&mut self, index: usize, stranger: &Description) {
        let tier = &mut self.tiers[index];
        tier.config.baseline_name = Some(stranger.name.clone());
        tier.take_artifacts(stranger, &self.root);
        self.notes.push(format!("tier {} was matched to {}", tier.config.name, stranger.name));
    }

    /// Drops each inherited folder and file that the build did not make.
    pub(super) fn keep_what_was_built(&mut self, verdict: &Verdict) {
        for tier in &mut self.tiers {
            let Some((inherited, mut output)) = tier.on_trust.take().zip(tier.effective_output())
            else {
                continue;
            };
            let name = &tier.config.name;
            let result = verdict.tiers.iter().find(|result| result.name == *name);
            let Some(built) = result.and_then(|result| result.metrics.artifacts.as_ref()) else {
                self.unasked.extend(tier.output.is_none().then(|| questions::artifacts(name)));
                (tier.config.artifacts_dir, tier.config.watched_artifacts) = (None, Vec::new());
                continue;
            };
            let is_absent = |file: &mut String| {
                inherited.contains(file) && built.watched.iter().all(|it| it.name != *file)
            };
            for file in output.watch.extract_if(.., is_absent) {
                self.notes.push(format!("{file} is not in {}, so it is not watched", built.dir));
            }
            tier.set_output(output);
        }
    }

    /// The tiers that run anything, and why the config leaves them to detection, if it does.
    fn running_tiers(&self) -> (Vec<TierConfig>, Option<&'static str>) {
        let runs = |tier: &&DraftTier| tier.has_detected_steps || !tier.config.steps.is_empty();
        let tiers = Vec::from_iter(self.tiers.iter().filter(runs).map(|tier| tier.config.clone()));
        let adds_to_detection = tiers.iter().any(|tier| {
            tier.baseline_name.is_some() || tier.artifacts_dir.is_some() || !tier.steps.is_empty()
        });
        (tiers, self.objection.filter(|_| !adds_to_detection))
    }

    /// Whether a tier that someone adds would turn off those that the config shows in comments.
    pub(super) fn comments_tiers_out(&self) -> bool {
        let (tiers, objection) = self.running_tiers();
        self.is_new && objection.is_some() && !tiers.is_empty()
    }

    pub(super) fn config_text(&self) -> String {
        match self.running_tiers() {
            (tiers, Some(why)) => draft::config_left_to_detection(why, &tiers),
            (tiers, None) => draft::config(&tiers),
        }
    }
}
