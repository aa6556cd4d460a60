//! Who did something, and what they may do.

use serde::Deserialize;

use super::encoded;
use crate::{Client, Result};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Account {
    pub login: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Account {
    pub fn is_bot(&self) -> bool {
        self.kind == "Bot" || self.login.ends_with("[bot]")
    }
}

#[derive(Deserialize)]
struct Access {
    /// GitHub gives `maintain` as `write`, `triage` as `read`, and a custom role as the one that it extends.
    permission: String,
}

impl Client<'_> {
    /// Whether they have write access to the repository now.
    pub fn may_write(&self, account: &Account) -> Result<bool> {
        let path = format!("collaborators/{}/permission", encoded(&account.login));
        let access = self.find::<Access>(&path)?;
        Ok(access.is_some_and(|access| matches!(access.permission.as_str(), "admin" | "write")))
    }
}
