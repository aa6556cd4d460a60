//! Finds the user's own config, and lays the project's over it.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use truegreen_core::decode;
use truegreen_policy::settings::{Settings, USER_CONFIG_FILE};
use truegreen_policy::{CONFIG_FILE, Config, ConfigError, MOST_CONFIG_BYTES};
use truegreen_system::Project;
use truegreen_system::platform::user;

use crate::{Engine, Error, Result, variable};

/// Where the user's own config is looked for.
pub fn user_config_path() -> Option<PathBuf> {
    let named = variable("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(user::config_folder)?.join(USER_CONFIG_FILE))
}

/// What the user's own config says, with no word from any project.
pub fn user_settings() -> Result<Settings> {
    let Some(path) = user_config_path() else { return Ok(Settings::default()) };
    let settings = text_of(USER_CONFIG_FILE, &path).and_then(|text| Settings::parse(&text));
    settings.map_err(|error| Error::UserConfig { path, error })
}

impl Engine {
    /// The user's settings, as this project's config changes them.
    pub fn settings(&self) -> Result<Settings> {
        let project = project_config(&self.project)?;
        Ok(user_settings()?.within(&project))
    }
}

/// The config as it is on the disk.
pub(crate) fn project_config(project: &Project) -> Result<Config> {
    let text = text_of(CONFIG_FILE, &project.root().join(CONFIG_FILE))?;
    Ok(truegreen_policy::parse(&text, &truegreen_toolchains::names())?)
}

/// A file that is not there says nothing.
fn text_of(file: &'static str, path: &Path) -> Result<String, ConfigError> {
    let refusal = |message: String, hint: &str| {
        Err(ConfigError { file, line: 1, message, hint: hint.to_owned() })
    };
    let mut bytes = Vec::new();
    let opened = std::fs::File::open(path);
    match opened.and_then(|file| file.take(MOST_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(error) => refusal(format!("it cannot be read: {error}"), "check its permissions"),
        Ok(length) if length > MOST_CONFIG_BYTES => {
            refusal("it is over the limit of 4 MiB".to_owned(), "shorten it")
        }
        Ok(_) => decode(&bytes)
            .map_or_else(|| refusal("it is not text".to_owned(), "save it as UTF-8"), Ok),
    }
}
