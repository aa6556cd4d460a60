//! Finds a token: in the environment, from `gh`, or by the device flow, whose token is kept.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result, Server, Surroundings, device, platform, setting};

const VARIABLES: [&str; 3] = ["GITHUB_TOKEN", "GH_TOKEN", "GITHUB_PAT"];
const ENTERPRISE_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

/// Every variable in which a token is looked for.
pub fn token_variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.into_iter().chain(ENTERPRISE_VARIABLES)
}

/// Has no `Debug`, `Display` or `Serialize`, so that it cannot reach a log by accident.
pub(crate) struct Token {
    pub secret: String,
    pub source: &'static str,
    /// The file that it was read from, if an earlier sign-in left it.
    pub kept_in: Option<PathBuf>,
}

impl Token {
    pub(crate) fn find(server: &Server, around: &dyn Surroundings) -> Result<Self> {
        // A remote can name any host, so only a host that the user named gets the environment's token.
        let enterprise = ENTERPRISE_VARIABLES.into_iter().filter(|_| server.is_enterprise());
        let mut variables = enterprise.chain(VARIABLES).filter(|_| server.is_named);
        if let Some((name, secret)) =
            variables.find_map(|name| Some((name, setting(around, name)?)))
        {
            return Self::new(&secret, name);
        }
        if let Some(secret) = around.gh_token(&server.host()).filter(|text| !text.trim().is_empty())
        {
            return Self::new(&secret, "`gh auth token`");
        }
        let kept = file(server, around).and_then(|file| {
            let token = Self::new(&fs_err::read_to_string(&file).ok()?, "an earlier sign-in");
            Some(Self { kept_in: Some(file), ..token.ok()? })
        });
        kept.map_or_else(|| Self::sign_in(server, around), Ok)
    }

    pub(crate) fn sign_in(server: &Server, around: &dyn Surroundings) -> Result<Self> {
        let missing = || Error::NoToken { host: server.host(), is_named: server.is_named };
        let app = setting(around, "GITHUB_CLIENT_ID").ok_or_else(missing)?;
        let token = Self::new(&device::sign_in(server, &app, around)?, "the sign-in")?;
        if let Some(Err(error)) = file(server, around).map(|file| keep(&token.secret, &file)) {
            around.tell(&format!("The token could not be kept for the next time: {error}"));
        }
        Ok(token)
    }

    fn new(secret: &str, source: &'static str) -> Result<Self> {
        let secret = secret.trim();
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::MalformedToken(source));
        }
        Ok(Self { secret: secret.to_owned(), source, kept_in: None })
    }
}

fn file(server: &Server, around: &dyn Surroundings) -> Option<PathBuf> {
    Some(around.token_folder()?.join(format!("{}.token", server.host())))
}

/// A temporary file is private from its first byte, and keeps that mode when it is renamed.
fn keep(secret: &str, file: &Path) -> io::Result<()> {
    let folder = file.parent().expect("the file is in the token folder");
    platform::private_folders().recursive(true).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(secret.as_bytes())?;
    draft.persist(file)?;
    Ok(())
}
