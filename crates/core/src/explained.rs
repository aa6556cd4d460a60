//! What `explain` tells of.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Note, Rule, Severity, Violation};

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Explained {
    Rule {
        rule: Rule,
        severity: Severity,
        meaning: &'static str,
        /// Whether it can be neither turned off nor accepted.
        fixed: bool,
    },
    Violation(Violation),
    Note(Note),
}

impl Explained {
    /// The rule that `name` spells, in any case and with hyphens or underscores.
    pub fn rule(name: &str) -> Option<Self> {
        let rule = Rule::from_name(&name.trim().to_lowercase().replace('-', "_"))?;
        let (severity, meaning, fixed) = (rule.default_severity(), rule.meaning(), rule.is_fixed());
        Some(Self::Rule { rule, severity, meaning, fixed })
    }
}
