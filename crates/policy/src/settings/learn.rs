//! The `[learn]` table.

use serde::Deserialize;

use crate::ConfigError;
use crate::parse::Source;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Learn {
    pub enabled: Option<bool>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [learn]")]
pub(crate) struct RawLearn {
    enabled: Option<bool>,
}

impl Learn {
    pub(super) fn tightened_by(self, project: &Self) -> Self {
        Self { enabled: project.enabled.filter(|enabled| !enabled).or(self.enabled) }
    }
}

impl Source<'_> {
    pub(crate) fn learn(&self, raw: &RawLearn) -> Result<Learn, ConfigError> {
        Ok(Learn { enabled: raw.enabled })
    }
}
