//! Labels on pull requests.

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::encoded;
use crate::{Client, Result};

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Label<'a> {
    pub name: &'a str,
    /// Six hex digits, without `#`.
    pub color: &'a str,
    pub description: &'a str,
}

impl Client<'_> {
    /// Adds to the labels that the pull request has. The repository gets the label first, if it lacks it.
    pub fn add_label(&self, pull: u64, label: Label<'_>) -> Result<()> {
        let look_up = || self.find::<IgnoredAny>(&format!("labels/{}", encoded(label.name)));
        if look_up()?.is_none() {
            self.create("labels", json!(label), look_up)?;
        }
        self.post::<IgnoredAny>(&format!("issues/{pull}/labels"), json!({"labels": [label.name]}))?;
        Ok(())
    }
}
