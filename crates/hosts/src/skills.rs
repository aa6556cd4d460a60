//! Opens the user's library of skills, for the commands, the hooks and the MCP tools alike.

use std::path::{Path, PathBuf};

use truegreen_engine::{Engine, state_home, user_config_path};
use truegreen_learn::{Error, Ignored, Kind, Library, Places, Records, Result, Scope};
use truegreen_system::platform::names;

/// For the project that `folder` is in.
pub fn library(folder: &Path) -> Result<Library> {
    let settings = |engine: Engine| engine.require_utf8_paths().and_then(|()| engine.settings());
    let settings = Engine::open(folder).and_then(settings).map_err(|error| {
        let kind = match error.code() {
            "config" => Kind::Config,
            "usage" => Kind::Usage,
            _ => Kind::Io,
        };
        Error { kind, message: error.to_string(), hint: error.hint().to_owned() }
    })?;
    let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or_else(no_home)?;
    let home = names::canonical(&home).unwrap_or(home);
    let variable =
        |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let places = Places::new(&names::canonical(folder)?, &home, variable);
    Ok(Library::new(places, settings.learn, records().ok_or_else(no_home)?))
}

pub fn ignore(folder: &Path, topic: &str, scope: Scope) -> Result<Ignored> {
    library(folder)?.ignore(topic, scope, &user_config_path().ok_or_else(no_home)?)
}

pub(crate) fn records() -> Option<Records> {
    Some(Records::within(&state_home()?))
}

/// A project's config that cannot be read leaves the user's own to decide.
pub(crate) fn are_guarded(root: &Path) -> bool {
    let settings = Engine::open(root).and_then(|engine| engine.settings());
    let settings = settings.or_else(|_| truegreen_engine::user_settings());
    settings.map_or(true, |settings| settings.learn.guards_skills())
}

fn no_home() -> Error {
    let (message, hint) = ("there is no home folder".to_owned(), "set HOME".to_owned());
    Error { kind: Kind::Usage, message, hint }
}
