//! The `[cover]` table, which only the user's own config may hold.

use serde::Deserialize;

use crate::ConfigError;
use crate::parse::Source;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cover {
    pub publish: bool,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [cover]")]
pub(super) struct RawCover {
    publish: bool,
}

impl Source<'_> {
    pub(super) fn cover(&self, raw: &RawCover) -> Result<Cover, ConfigError> {
        Ok(Cover { publish: raw.publish })
    }
}
