//! One side of a change, as files that can be read.

use std::sync::{Arc, OnceLock};

use truegreen_core::{Files, Limits, decode};
use truegreen_policy::{
    BASELINE_FILE, CONFIG_FILE, Config, ConfigError, MOST_CONFIG_BYTES, PROTOCOL_FILE, baseline,
    protocol,
};
use truegreen_system::{Mode, Project, Snapshot};
use truegreen_toolchains::{InUse, Machine, ToolStep};

use crate::{Error, Result};

/// The largest source file that is analysed.
pub(crate) const MOST_SOURCE_BYTES: u64 = 8 << 20;

pub(crate) struct Side<'a> {
    project: &'a Project,
    pub snapshot: Arc<Snapshot>,
    pub id: String,
    paths: Vec<String>,
    /// Files that are the same here are read from the disk, which is quicker than asking Git.
    working: Option<Arc<Snapshot>>,
    overlooks_config: bool,
    ecosystems: OnceLock<InUse>,
}

impl<'a> Side<'a> {
    pub(crate) fn working(project: &'a Project, snapshot: Arc<Snapshot>) -> Self {
        Self::new(project, Arc::clone(&snapshot), Some(snapshot))
    }

    pub(crate) fn recorded(
        project: &'a Project,
        snapshot: Snapshot,
        working: Option<Arc<Snapshot>>,
    ) -> Self {
        Self::new(project, Arc::new(snapshot), working)
    }

    fn new(project: &'a Project, snapshot: Arc<Snapshot>, working: Option<Arc<Snapshot>>) -> Self {
        Self {
            project,
            id: snapshot.id(),
            paths: snapshot.entries.keys().cloned().collect(),
            snapshot,
            working,
            overlooks_config: false,
            ecosystems: OnceLock::new(),
        }
    }

    pub(crate) fn overlook_config(&mut self) {
        self.overlooks_config = true;
    }

    /// Changes when the tools or packages that a step runs on do.
    pub(crate) fn stamp(&self, step: &ToolStep, root: &str, machine: &dyn Machine) -> String {
        let in_use = || self.ecosystems.get_or_init(|| InUse::among(self));
        truegreen_toolchains::stamp(step, self, root, machine, in_use)
    }

    pub(crate) fn mode(&self, path: &str) -> Option<Mode> {
        Some(self.snapshot.entries.get(path)?.mode)
    }

    /// A file as it is recorded, whatever its size. For a link, that is its target.
    pub(crate) fn recorded_bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let entry = self.snapshot.entries.get(path);
        Ok(entry
            .map(|entry| self.project.read_recorded(path, entry, u64::MAX))
            .transpose()?
            .flatten())
    }

    /// Fails if the store has lost one of these files, which would then read as absent.
    pub(super) fn require_recorded<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<()> {
        let mut entries = paths.filter_map(|path| self.snapshot.entries.get_key_value(path));
        Ok(entries.try_for_each(|(path, entry)| self.project.require_recorded(path, entry))?)
    }

    pub(crate) fn is_working_tree(&self) -> bool {
        self.working.as_ref().is_some_and(|working| Arc::ptr_eq(working, &self.snapshot))
    }

    /// `None` for a file that is absent or longer than `most`.
    pub(crate) fn bytes(&self, path: &str, most: u64) -> Result<Option<Vec<u8>>> {
        let Some(entry) =
            self.snapshot.entries.get(path).filter(|entry| entry.mode != Mode::Submodule)
        else {
            return Ok(None);
        };
        let is_on_disk =
            self.working.as_ref().is_some_and(|working| working.entries.get(path) == Some(entry));
        match is_on_disk.then(|| self.project.read_working(path, most)).flatten() {
            Some(bytes) => Ok(Some(bytes)),
            None => Ok(self.project.read_recorded(path, entry, most)?),
        }
    }

    /// The text of the config, protocol or baseline. The working tree's counts even if it is ignored.
    pub(crate) fn project_file(&self, file: &'static str) -> Result<Option<String>> {
        let most = MOST_CONFIG_BYTES as u64;
        let (exists, bytes) = match self.is_working_tree() {
            _ if self.overlooks_config => (false, None),
            true => {
                let exists = self.project.root().join(file).symlink_metadata().is_ok();
                (exists, self.project.read_working(file, most))
            }
            false => (self.contains(file), self.bytes(file, most)?),
        };
        let refusal = |message: &str, hint: &str| {
            let (message, hint) = (message.to_owned(), hint.to_owned());
            Err(ConfigError { file, line: 1, message, hint }.into())
        };
        match bytes.map(|bytes| decode(&bytes)) {
            None if !exists => Ok(None),
            None => refusal(
                "it is not a readable file within the limit of 4 MiB",
                "check its size and permissions",
            ),
            Some(None) => refusal("it is not text", "save it as UTF-8"),
            Some(text) => Ok(text),
        }
    }

    /// All that the three project files say.
    pub(crate) fn config(&self) -> Result<Config> {
        let (config, broken) = self.config_or_defaults()?;
        broken.into_iter().next().map_or(Ok(config), |error| Err(error.into()))
    }

    /// The same, with the defaults in place of each file that is broken.
    pub(crate) fn config_or_defaults(&self) -> Result<(Config, Vec<ConfigError>)> {
        let mut broken = Vec::new();
        let parse = |text: &str| truegreen_policy::parse(text, &truegreen_toolchains::names());
        let mut config = self.parsed(CONFIG_FILE, parse, &mut broken)?.unwrap_or_default();
        let rows = self.parsed(PROTOCOL_FILE, protocol::parse, &mut broken)?;
        config.policy.limits = Limits::new(rows.unwrap_or_default());
        config.policy.baselines = vec![self.parsed(BASELINE_FILE, baseline::parse, &mut broken)?];
        Ok((config, broken))
    }

    fn parsed<T>(
        &self,
        file: &'static str,
        parse: impl Fn(&str) -> Result<T, ConfigError>,
        broken: &mut Vec<ConfigError>,
    ) -> Result<Option<T>> {
        match self.project_file(file).and_then(|text| Ok(text.as_deref().map(parse).transpose()?)) {
            Err(Error::Config(error)) => {
                broken.push(error);
                Ok(None)
            }
            parsed => parsed,
        }
    }

    /// Whether one of the project files counts here without being among the side's files.
    pub(crate) fn has_ignored_config(&self) -> bool {
        let is_there = |file| self.project_file(file).is_ok_and(|text| text.is_some());
        [CONFIG_FILE, PROTOCOL_FILE].into_iter().any(|file| !self.contains(file) && is_there(file))
    }
}

impl Files for Side<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        decode(&self.bytes(path, MOST_SOURCE_BYTES).ok()??)
    }
}
