//! A part of the project with its own steps, as the config defines it or as it was detected.

use truegreen_core::{Files, NotMeasured, PlannedTier, Profile, StepKind};
use truegreen_policy::{TierConfig, baseline};
use truegreen_toolchains::{self as toolchains, Detected, DetectedTier, Machine, Output, ToolStep};

use crate::survey::{Side, Survey};

pub(crate) struct Tier {
    pub name: String,
    /// Its element in the baseline.
    pub baseline_name: String,
    /// From the project's root, which is the empty string.
    pub root: String,
    /// For a tier of the base whose files the change has moved: their folder now.
    pub moved_to: Option<String>,
    pub selected_because: String,
    /// The tiers that it is built on, which come before it.
    pub needs: Vec<String>,
    /// Tiers that name the same one never run together.
    pub resource: Option<String>,
    /// Globs of its inputs, from the project's root. Empty stands for all under its own.
    pub paths: Vec<String>,
    pub artifacts: Option<Output>,
    pub has_configured_artifacts: bool,
    /// Whether its steps run only some of their tests.
    pub is_narrowed: bool,
    /// Whether the profile leaves out a step that builds or tests.
    pub lacks_steps: bool,
    pub steps: Vec<ToolStep>,
    pub not_measured: Vec<NotMeasured>,
}

impl Tier {
    /// A tier that needs no other, and claims all that is under its root.
    pub(super) fn new(name: String, root: String, found: Detected) -> Self {
        let Detected { steps, not_measured, artifacts } = found;
        Self {
            baseline_name: baseline::element_name(&name),
            name,
            root,
            moved_to: None,
            selected_because: String::new(),
            needs: Vec::new(),
            resource: None,
            paths: Vec::new(),
            artifacts,
            has_configured_artifacts: false,
            is_narrowed: false,
            lacks_steps: false,
            steps,
            not_measured,
        }
    }

    pub(super) fn detected(tier: DetectedTier) -> Self {
        let DetectedTier { name, root, needs, resource, paths, found } = tier;
        Self { needs, resource, paths, ..Self::new(name, root, found) }
    }

    pub(super) fn configured(
        config: &TierConfig,
        all: &[TierConfig],
        side: &Side<'_>,
        machine: &dyn Machine,
    ) -> Self {
        let supplied = all.iter().filter(|own| own.toolchain.is_some() || own.steps.is_empty());
        let others = Vec::from_iter(supplied.map(|own| (&*own.root, own.toolchain.as_deref())));
        let own = (&*config.root, config.toolchain.as_deref());
        let mut found = match config.toolchain.is_some() || config.steps.is_empty() {
            true => toolchains::detect_at(side, own, &others, machine),
            false => Detected::default(),
        };
        for own in &config.steps {
            let step = toolchains::configured_step(own.step.clone(), own.reports.clone());
            found.not_measured.retain(|gap| gap.what != own.step.name);
            match found.steps.iter().position(|supplied| supplied.step.name == own.step.name) {
                Some(replaced) => found.steps[replaced] = step,
                // A build of the config's comes before the supplied steps, which may need it.
                None if own.step.kind == StepKind::Build => {
                    let supplied = found.steps.iter().position(|step| {
                        !step.is_configured() && step.step.kind != StepKind::Build
                    });
                    found.steps.insert(supplied.unwrap_or(found.steps.len()), step);
                }
                None => found.steps.push(step),
            }
        }
        if let Some(dir) = config.artifacts_dir.clone() {
            found.artifacts = Some(Output { dir, watch: config.watched_artifacts.clone() });
        }
        let tier = Self::new(config.name.clone(), config.root.clone(), found);
        Self {
            baseline_name: config.baseline_name.clone().unwrap_or(tier.baseline_name),
            has_configured_artifacts: config.artifacts_dir.is_some(),
            needs: config.needs.clone(),
            resource: config.resource.clone(),
            paths: config.paths.clone(),
            ..tier
        }
    }

    pub(super) fn root_now(&self) -> &str {
        self.moved_to.as_ref().unwrap_or(&self.root)
    }

    /// Whether a side has any file under its root.
    pub(crate) fn exists_in(&self, side: &dyn Files) -> bool {
        !side.under(&self.root).is_empty()
    }

    /// What the baseline and the protocol may call it.
    pub(crate) fn names(&self) -> Vec<String> {
        vec![self.baseline_name.clone(), self.name.clone()]
    }

    /// The artifacts that are sized after `step`: the last build, or with none, the last step.
    pub(crate) fn output_of(&self, step: &ToolStep) -> Option<&Output> {
        let last = self.steps.iter().rfind(|own| own.leaves_output).or(self.steps.last())?;
        self.artifacts.as_ref().filter(|_| last.step.name == step.step.name)
    }

    /// The tiers among `all` that it is built on, at any remove, in their order.
    pub(crate) fn all_needs<'a>(&self, all: &'a [Self]) -> Vec<&'a Self> {
        let mut wanted: Vec<&String> = self.needs.iter().collect();
        let mut found = Vec::new();
        for tier in all.iter().rev() {
            if wanted.contains(&&tier.name) {
                wanted.extend(&tier.needs);
                found.insert(0, tier);
            }
        }
        found
    }

    /// Both sides size all that either names, so a change hides nothing by no longer naming it.
    pub(super) fn share_artifacts_with(&mut self, before: &mut Self) {
        if let Some(old) = before.artifacts.as_ref().filter(|_| before.has_configured_artifacts) {
            let now = self.artifacts.get_or_insert_with(|| old.clone());
            let dropped = old.watch.iter().filter(|name| !now.watch.contains(name));
            now.watch.extend(dropped.cloned().collect::<Vec<_>>());
        }
        if let Some(now) = &self.artifacts {
            before.artifacts.get_or_insert_with(|| now.clone()).watch.clone_from(&now.watch);
        }
    }

    /// Keeps the steps that `profile` includes.
    pub(super) fn keep_steps_of(&mut self, profile: Profile) {
        let has_build = |tier: &Self| tier.steps.iter().filter(|own| own.leaves_output).count();
        let builds = has_build(self);
        for left_out in self.steps.extract_if(.., |own| own.step.profile > profile) {
            self.lacks_steps |= matches!(left_out.step.kind, StepKind::Build | StepKind::Test);
            // Nobody chose the profile of a detected step, so nobody would know.
            if !left_out.is_configured() && left_out.step.kind == StepKind::Test {
                let (what, first) = (format!("step {}", left_out.step.name), left_out.step.profile);
                let why =
                    format!("the profile {profile} leaves it out; `--profile {first}` runs it");
                self.not_measured.push(NotMeasured::new(what, why));
            }
        }
        if self.artifacts.is_some() && has_build(self) < builds {
            self.artifacts = None;
            let why = format!("the profile {profile} leaves out their build");
            self.not_measured.push(NotMeasured::new("artifacts", why));
        }
    }

    /// A nested project, such as a web site, that nobody has installed and the change leaves alone.
    pub(super) fn set_aside_if_dormant(&mut self, survey: &Survey<'_>) {
        let is_touched = survey.before.is_none()
            || survey.change.paths().any(|path| std::path::Path::new(path).starts_with(&self.root));
        let missing = self.steps.iter().find_map(|found| found.missing.clone());
        if let Some(missing) = missing.filter(|_| !is_touched) {
            self.not_measured = vec![NotMeasured::new(
                "all steps",
                format!("the change leaves it alone, and {missing}"),
            )];
            self.steps.clear();
        }
    }

    /// Tests that would run a build from before the change show nothing about it.
    pub(super) fn hold_back_if_unbuilt(&mut self, survey: &Survey<'_>, machine: &dyn Machine) {
        if self.steps.iter().any(|own| own.step.kind == StepKind::Build) {
            return;
        }
        for step in self.steps.iter_mut().filter(|step| step.missing.is_none()) {
            step.missing =
                toolchains::unbuilt(step, &survey.change, &survey.subject, &self.root, machine);
        }
    }

    /// A path from the tier's root, as one from the project's.
    pub(crate) fn path_of(&self, path: &str) -> String {
        truegreen_core::paths::join(&self.root, path)
    }

    /// `line` as it is typed at the project's root.
    pub(crate) fn at_root(&self, line: &str) -> String {
        match self.root.as_str() {
            "" => line.to_owned(),
            root if root.starts_with('-') => format!("cd -- {} && {line}", toolchains::quote(root)),
            root => format!("cd {} && {line}", toolchains::quote(root)),
        }
    }

    pub(crate) fn described(&self) -> PlannedTier {
        PlannedTier {
            name: self.name.clone(),
            root: if self.root.is_empty() { ".".to_owned() } else { self.root.clone() },
            selected_because: self.selected_because.clone(),
            steps: self.steps.iter().map(|found| found.step.clone()).collect(),
            artifacts: self.artifacts.as_ref().map(|output| output.dir.clone()),
        }
    }
}
