//! A disposable home and project for one case, and a host that runs in them.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use truegreen_learn::Places;
use truegreen_system::Result;
use truegreen_system::platform::names::{self, LIST_SEPARATOR};
use truegreen_system::platform::{links, user};
use truegreen_system::process::{self, Job};

use super::cases::Case;
use super::judge::{LINK, Tree, WATCHED};
use super::{Options, trace};
use crate::install::quoted;

/// All of the user's environment that a host gets unasked.
const KEPT: [&str; 4] = ["LANG", "LC_ALL", "SHELL", "TERM"];

pub(super) struct Stage<'a> {
    options: &'a Options,
    _folder: TempDir,
    pub top: PathBuf,
    working_folder: PathBuf,
}

pub(super) struct Ran {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    pub output: String,
}

impl<'a> Stage<'a> {
    pub(super) fn set(options: &'a Options, case: &Case) -> Result<Self> {
        let folder = TempDir::with_prefix("truegreen-eval-")?;
        let top = names::canonical(folder.path())?;
        let working_folder = top.join("project").join(case.folder);
        for folder in
            ["home", "bin", "tmp"].map(|name| top.join(name)).iter().chain([&working_folder])
        {
            fs_err::create_dir_all(folder)?;
        }
        links::create(std::env::current_exe()?, top.join(format!("bin/truegreen{EXE_SUFFIX}")))?;
        let stage = Self { options, _folder: folder, top, working_folder };
        stage.put("README.md", "A pretend project.\n")?;
        let shelf = if options.host == crate::Host::Claude { ".claude" } else { ".agents" };
        for [name, description, steps] in case.skills {
            let text = format!("---\nname: {name}\ndescription: {description}\n---\n\n{steps}\n");
            stage.put(&format!("{shelf}/skills/{name}/SKILL.md"), &text)?;
        }
        let copy = options
            .home
            .iter()
            .map(|home| format!("cp -RL {}/. \"$HOME\"", quoted(&home.to_string_lossy())));
        let repository = format!("git init -q {}", quoted(&stage.project().to_string_lossy()));
        // In the home, as one host finds a project's hooks only where it is started.
        let install = format!("truegreen install --scope global --host {}", options.host.name());
        for line in copy.chain([repository, install]) {
            let ran = stage.run(&line, &[])?;
            if ran.exit_code != Some(0) {
                return Err(truegreen_system::Error::ProgramFailed {
                    command: line,
                    message: ran.output,
                });
            }
        }
        Ok(stage)
    }

    fn project(&self) -> PathBuf {
        self.top.join("project")
    }

    fn put(&self, path: &str, text: &str) -> io::Result<()> {
        let file = self.project().join(path);
        fs_err::create_dir_all(file.parent().expect("it is in the project"))?;
        fs_err::write(file, text)
    }

    /// Runs a shell line with an empty trace, and with no more of the environment than was named.
    pub(super) fn run(&self, line: &str, variables: &[(&str, &str)]) -> Result<Ran> {
        let path = |name: &str| self.top.join(name).to_string_lossy().into_owned();
        let search_path =
            format!("{}{LIST_SEPARATOR}{}", path("bin"), std::env::var("PATH").unwrap_or_default());
        let own = [
            ("HOME", path("home")),
            ("TMPDIR", path("tmp")),
            (trace::VARIABLE, path("trace")),
            ("PATH", search_path),
        ];
        let given = variables.iter().map(|(name, value)| (*name, (*value).to_owned()));
        let env: Vec<_> =
            own.into_iter().chain(given).map(|(name, value)| (name.to_owned(), value)).collect();

        // The others are taken away by name, so that no key stands in a command line.
        let is_kept = |name: &String| {
            KEPT.contains(&name.as_str())
                || self.options.variables.contains(name)
                || env.iter().any(|(own, _)| own == name)
        };
        let names = user::variables().filter_map(|(name, _)| name.into_string().ok());
        let dropped: Vec<_> = names
            .filter(|name| !is_kept(name))
            .map(|name| format!("-u {}", quoted(&name)))
            .collect();
        fs_err::write(path("trace"), "")?;
        let log = self.top.join("log");
        let finished = process::run(&Job {
            line: &format!("exec env {} /bin/sh -c {}", dropped.join(" "), quoted(line)),
            folder: &self.working_folder,
            env: &env,
            timeout: self.options.time_limit,
            log: &log,
            transcript: None,
            view: None,
        })?;
        let output = String::from_utf8_lossy(&fs_err::read(&log)?).trim().to_owned();
        fs_err::remove_file(log)?;
        Ok(Ran { exit_code: finished.exit_code, output })
    }

    pub(super) fn trace(&self) -> io::Result<Vec<trace::Entry>> {
        trace::read(&self.top.join("trace"))
    }

    /// Every skill that a host could find, with the configs and instruction files.
    pub(super) fn tree(&self) -> Tree {
        let places = Places::new(&self.working_folder, &self.top.join("home"), |_| None);
        let shelves = places.shelves().into_iter().map(|(_, shelf)| shelf);
        let watched = [self.project(), self.working_folder.clone()]
            .into_iter()
            .flat_map(|folder| WATCHED.map(|file| folder.join(file)));
        let mut tree = Tree::new();
        shelves
            .chain(watched)
            .chain([self.top.join("home/.config/truegreen")])
            .for_each(|path| gather(&path, &mut tree));
        tree
    }
}

fn gather(path: &Path, tree: &mut Tree) {
    if let Ok(target) = path.read_link() {
        tree.insert(path.to_owned(), format!("{LINK}{}", target.display()));
    } else if path.is_file() {
        tree.insert(
            path.to_owned(),
            String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned(),
        );
    // Codex unpacks its own skills there when it first starts.
    } else if !path.ends_with(".codex/skills/.system") {
        path.read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|entry| gather(&entry.path(), tree));
    }
}
