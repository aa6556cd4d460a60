//! How much each finding weighs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::architecture::Architecture;
use crate::{Acceptance, Baseline, Finding, Limits, Rule, Severity, Weight};

/// A setting of `[rules]`, from the loosest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Off,
    Note,
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Policy {
    pub levels: BTreeMap<Rule, Level>,
    pub limits: Limits,
    /// Each side's baseline, where it has one. A figure must hold against them all.
    pub baselines: Vec<Option<Baseline>>,
    /// Each side's rules, all of which hold.
    pub architecture: Vec<Architecture>,
    /// By finding id, or under [`Policy::ALL`] for every finding.
    pub acceptances: BTreeMap<String, Acceptance>,
}

pub(crate) enum Ruling {
    Ignore,
    Note,
    Violation(Severity),
}

impl Policy {
    pub const ALL: &str = "all";

    /// The level in force for a rule that `[rules]` can change.
    pub fn level(&self, rule: Rule) -> Level {
        self.levels.get(&rule).copied().unwrap_or(match rule.default_severity() {
            Severity::Low => Level::Low,
            Severity::Medium => Level::Medium,
            Severity::High | Severity::Critical => Level::High,
        })
    }

    /// Each rule and limit at the stricter of its settings here and in `other`.
    pub fn stricter(&self, other: &Self) -> Self {
        let levels = Rule::ALL.iter().map(|&rule| (rule, self.level(rule).max(other.level(rule))));
        Self {
            levels: levels.collect(),
            limits: self.limits.stricter(&other.limits),
            baselines: [other.baselines.clone(), self.baselines.clone()].concat(),
            architecture: [other.architecture.clone(), self.architecture.clone()].concat(),
            acceptances: self.acceptances.clone(),
        }
    }

    pub(crate) fn rule_on(&self, finding: &Finding) -> Ruling {
        let severity = match self.level(finding.rule) {
            _ if finding.rule.is_fixed() => finding.rule.default_severity(),
            Level::Off => return Ruling::Ignore,
            Level::Note => return Ruling::Note,
            Level::Low => Severity::Low,
            Level::Medium => Severity::Medium,
            Level::High => Severity::High,
        };
        match finding.weight {
            Weight::Full => Ruling::Violation(severity),
            Weight::Reduced => Ruling::Violation(Severity::Low),
            Weight::Note => Ruling::Note,
        }
    }

    pub(crate) fn acceptance(&self, rule: Rule, id: &str) -> Option<Acceptance> {
        let given = self.acceptances.get(id).or_else(|| self.acceptances.get(Self::ALL));
        given.filter(|_| !rule.is_fixed()).cloned()
    }
}
