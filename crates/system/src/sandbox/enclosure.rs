//! A folder in which agents start confined, and into which our own Git never looks.

use std::io;
use std::path::Path;

use super::Sandbox;
use crate::{Result, Vault};

/// No clone or checkout can put a file here.
const RULES: &str = ".git/truegreen-sandbox.json";

impl Sandbox {
    /// Makes `folder` an empty repository that ignores all in it, and confines to this sandbox any
    /// agent that is started there. The sandbox must not let `folder` itself be written.
    pub fn enclose(&self, folder: &Path) -> Result<()> {
        Vault::blind(folder)?;
        Ok(fs_err::write(folder.join(RULES), serde_json::to_vec(self).map_err(io::Error::other)?)?)
    }

    pub(crate) fn enclosing(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(RULES);
        let rules = file.exists().then(|| fs_err::read(file)).transpose()?;
        Ok(rules.map(|it| serde_json::from_slice(&it)).transpose().map_err(io::Error::other)?)
    }
}
