//! From the text of a config to a validated [`Config`].

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use truegreen_core::{Level, Policy, Profile, Rule, Step, StepKind};

use crate::architecture::RawArchitecture;
use crate::error::line_of;
use crate::schema::Spanned;
use crate::settings::USER_CONFIG_FILE;
use crate::settings::agents::RawAgents;
use crate::settings::learn::RawLearn;
use crate::vcs::RawVcs;
use crate::{CONFIG_FILE, Config, ConfigError, LockScope, StepConfig, TierConfig};

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "truegreen.toml")]
pub(crate) struct RawConfig {
    /// The parts of the project. If there is any, they replace the detected ones.
    tier: BTreeMap<Spanned<String>, RawTier>,
    /// The level of each rule, by its name. `build_failed`, `no_evidence`, `test_broke` and
    /// `step_failed` cannot be changed.
    rules: BTreeMap<Spanned<String>, Level>,
    /// What the agent hosts' hooks do.
    hooks: RawHooks,
    /// `user` allows one check or `gate` at a time across all of your repositories. Default: `tree`.
    lock: LockScope,
    /// `false` runs detected runners without the coverage that a check would add, which is quicker.
    coverage: Option<bool>,
    /// Mutants of the changed lines.
    mutation: RawMutation,
    /// Which code may import which.
    architecture: RawArchitecture,
    /// Who plays each role of a workflow. It overrides your own config, key by key.
    agents: RawAgents,
    /// Whether and how skills are learned. It can only tighten your own config.
    learn: RawLearn,
    /// Source control that is not built in.
    vcs: RawVcs,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
struct RawMutation {
    /// The time for mutants, such as `"2m"`. Default: 60 seconds.
    #[schemars(with = "Option<String>")]
    budget: Option<Spanned<toml::Value>>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
struct RawHooks {
    /// How often a STOP sends an agent back. 0 hands it to you at once. Default: 3.
    retries: Option<u32>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [tier.NAME]")]
struct RawTier {
    /// The folder that its steps run in. Default: the project's root.
    root: Option<Spanned<String>>,
    /// Supplies the steps of that toolchain. With neither this nor a step, they are detected.
    toolchain: Option<Spanned<String>>,
    /// Tiers that run first. This one is selected whenever one of them is.
    needs: Vec<Spanned<String>>,
    /// Tiers that name the same one never run together.
    resource: Option<String>,
    /// Its name in the baseline and the protocol. Default: its own.
    baseline_name: Option<String>,
    /// Globs of its inputs, from the project's root. Default: all under `root`.
    paths: Vec<Spanned<String>>,
    /// The build output to size.
    artifacts: Option<RawArtifacts>,
    /// Its steps, which run in the order written.
    step: Vec<RawStep>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct RawArtifacts {
    /// The output folder, from the tier's root.
    dir: String,
    /// Paths or globs of files in it that are sized one by one.
    #[serde(default)]
    watch: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [[tier.NAME.step]]")]
struct RawStep {
    /// A step with the name of a supplied one replaces it.
    name: Spanned<String>,
    /// How it is judged.
    kind: StepKind,
    /// A line for `sh`.
    run: Spanned<String>,
    /// The first profile to include it. Default: `auto`.
    #[serde(default)]
    profile: Profile,
    /// Such as `"90s"` or `"5m"`. Default: 60 minutes.
    #[schemars(with = "Option<String>")]
    timeout: Option<Spanned<toml::Value>>,
    /// Globs of its reports, from the tier's root. Files in `$TRUEGREEN_OUT` are read too.
    #[serde(default)]
    reports: Vec<Spanned<String>>,
}

/// `toolchains` are the names that a tier may ask for.
pub fn parse(text: &str, toolchains: &[&str]) -> Result<Config, ConfigError> {
    // A shell would take the carriage returns of a string of several lines for part of its words.
    let text = &text.replace("\r\n", "\n");
    let raw: RawConfig = toml::from_str(text).map_err(|error| refusal(text, &error))?;
    let source = Source { text, toolchains };

    let architecture = vec![source.architecture(&raw.architecture)?];
    let mut policy = Policy { architecture, ..Policy::default() };
    for (name, level) in &raw.rules {
        policy.levels.insert(source.rule(name)?, *level);
    }
    let names: Vec<&str> = raw.tier.keys().map(|name| name.get_ref().as_str()).collect();
    let mut tiers = Vec::new();
    for (name, tier) in &raw.tier {
        tiers.push(source.tier(name, tier, &names)?);
    }
    tiers.sort_by_key(|tier| tier.line);
    let budget = raw.mutation.budget.as_ref().map(|budget| source.seconds(budget));
    Ok(Config {
        tiers: in_needed_order(tiers)?,
        policy,
        hook_retries: raw.hooks.retries,
        lock: raw.lock,
        omits_coverage: raw.coverage == Some(false),
        mutation_budget_seconds: budget.transpose()?,
        agents: source.agents(&raw.agents)?,
        learn: source.learn(&raw.learn)?,
        vcs: source.vcs(&raw.vcs)?,
        vcs_timeout_seconds: raw.vcs.timeout.as_ref().map(|it| source.seconds(it)).transpose()?,
    })
}

fn refusal(text: &str, error: &toml::de::Error) -> ConfigError {
    let refusal = ConfigError::from_toml(text, error);
    let has_cover = || text.parse::<toml::Table>().is_ok_and(|all| all.contains_key("cover"));
    if !(error.message().starts_with("unknown field `cover`") && has_cover()) {
        return refusal;
    }
    let hint = format!("move it to {USER_CONFIG_FILE}, in your own config folder");
    ConfigError::new(CONFIG_FILE, refusal.line, "a project cannot set `[cover]`", hint)
}

pub(crate) struct Source<'a> {
    text: &'a str,
    toolchains: &'a [&'a str],
}

impl<'a> Source<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, toolchains: &[] }
    }

    fn line<T>(&self, value: &Spanned<T>) -> u32 {
        line_of(self.text, &value.span())
    }

    pub(crate) fn error<T>(&self, at: &Spanned<T>, message: String, hint: &str) -> ConfigError {
        ConfigError::new(CONFIG_FILE, self.line(at), truegreen_core::excerpt(&message, 1), hint)
    }

    pub(crate) fn one_of(
        &self,
        what: &str,
        name: &Spanned<String>,
        known: &[&str],
    ) -> Result<String, ConfigError> {
        match known.contains(&name.get_ref().as_str()) {
            true => Ok(name.get_ref().clone()),
            false => Err(ConfigError::unknown(self.line(name), what, name.get_ref(), known)),
        }
    }

    fn rule(&self, name: &Spanned<String>) -> Result<Rule, ConfigError> {
        let open = Rule::ALL.iter().filter(|rule| !rule.is_fixed());
        let open: Vec<&str> = open.map(|rule| rule.name()).collect();
        match Rule::from_name(name.get_ref()) {
            Some(rule) if rule.is_fixed() => Err(self.error(
                name,
                format!("the rule `{rule}` cannot be changed"),
                "remove this line",
            )),
            Some(rule) => Ok(rule),
            None => Err(ConfigError::unknown(self.line(name), "rule", name.get_ref(), &open)),
        }
    }

    fn tier(
        &self,
        name: &Spanned<String>,
        raw: &RawTier,
        tiers: &[&str],
    ) -> Result<TierConfig, ConfigError> {
        let mut steps: Vec<StepConfig> = Vec::new();
        for step in &raw.step {
            if steps.iter().any(|earlier| earlier.step.name == *step.name.get_ref()) {
                let message = format!("tier `{name}` has two steps named `{}`", step.name);
                return Err(self.error(&step.name, message, "rename one of them"));
            }
            steps.push(self.step(step)?);
        }
        let toolchain =
            raw.toolchain.as_ref().map(|name| self.one_of("toolchain", name, self.toolchains));
        let needs = raw.needs.iter().map(|need| self.one_of("tier", need, tiers));
        Ok(TierConfig {
            name: name.get_ref().clone(),
            line: self.line(name),
            root: raw.root.as_ref().map(|root| self.root(root)).transpose()?.unwrap_or_default(),
            toolchain: toolchain.transpose()?,
            needs: needs.collect::<Result<_, _>>()?,
            resource: raw.resource.clone(),
            baseline_name: raw.baseline_name.clone(),
            paths: self.globs(&raw.paths)?,
            artifacts_dir: raw.artifacts.as_ref().map(|artifacts| artifacts.dir.clone()),
            watched_artifacts: raw.artifacts.iter().flat_map(|a| a.watch.clone()).collect(),
            steps,
        })
    }

    fn root(&self, root: &Spanned<String>) -> Result<String, ConfigError> {
        let path = root.get_ref();
        let parts: Vec<&str> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with(['/', '~']) || parts.contains(&"..") {
            let message = format!("the root `{path}` is outside the project");
            return Err(self.error(root, message, "give a folder from the project's root"));
        }
        Ok(parts.join("/"))
    }

    fn step(&self, raw: &RawStep) -> Result<StepConfig, ConfigError> {
        if raw.name.get_ref().trim().is_empty() {
            return Err(self.error(
                &raw.name,
                "a step has an empty name".to_owned(),
                "name it, as in \"test\"",
            ));
        }
        if raw.run.get_ref().trim().is_empty() {
            let message = format!("step `{}` has nothing to run", raw.name);
            return Err(self.error(&raw.run, message, "give a shell line, or remove the step"));
        }
        let mut step = Step::new(raw.name.get_ref(), raw.kind, raw.run.get_ref());
        step.profile = raw.profile;
        if let Some(timeout) = &raw.timeout {
            step.timeout_seconds = self.seconds(timeout)?;
        }
        Ok(StepConfig { step, reports: self.globs(&raw.reports)? })
    }

    pub(crate) fn seconds(&self, timeout: &Spanned<toml::Value>) -> Result<u64, ConfigError> {
        let text = timeout.get_ref().as_str().map(|text| text.trim().to_ascii_lowercase());
        let duration = text.and_then(|text| humantime::parse_duration(&text).ok());
        let seconds = duration.map(|duration| duration.as_secs_f64().ceil() as u64);
        seconds.filter(|seconds| *seconds > 0).ok_or_else(|| {
            let message = format!("{} is not a length of time", timeout.get_ref());
            self.error(
                timeout,
                message,
                "give a number above zero and a unit, such as \"90s\" or \"5m\"",
            )
        })
    }

    pub(crate) fn globs(&self, globs: &[Spanned<String>]) -> Result<Vec<String>, ConfigError> {
        let checked = globs.iter().map(|glob| match globset::Glob::new(glob.get_ref()) {
            Ok(_) => Ok(glob.get_ref().clone()),
            Err(error) => {
                Err(self.error(glob, error.to_string(), "write a pattern such as \"out/*.xml\""))
            }
        });
        checked.collect()
    }
}

fn in_needed_order(mut waiting: Vec<TierConfig>) -> Result<Vec<TierConfig>, ConfigError> {
    let mut ordered: Vec<TierConfig> = Vec::new();
    while !waiting.is_empty() {
        let is_placed = |need: &String| ordered.iter().any(|tier| tier.name == *need);
        let Some(ready) = waiting.iter().position(|tier| tier.needs.iter().all(is_placed)) else {
            let names: Vec<&str> = waiting.iter().map(|tier| tier.name.as_str()).collect();
            return Err(ConfigError {
                file: CONFIG_FILE,
                line: waiting[0].line,
                message: format!("`needs` goes in a circle among: {}", names.join(", ")),
                hint: "remove one of those `needs` entries".to_owned(),
            });
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}
