//! The interpreter and packages that a Python project runs on.

use std::path::{Path, PathBuf};

use truegreen_core::path_text;

use crate::Invocation;
use crate::layout::{Folder, file_stamp, listing, lookup};
use crate::platform::{VENV_PROGRAMS, VENV_PYTHON};
use crate::script::quote;

const WHERE_PACKAGES_ARE: &str = "import sys; print(sys.executable, *sys.path[1:], sep='\\n')";

/// A package manager, known by its lock file, and its commands.
struct Manager {
    lock: &'static str,
    sync: &'static str,
    add: &'static str,
    rebuild: &'static str,
}

const MANAGERS: [Manager; 2] = [
    Manager {
        lock: "uv.lock",
        sync: "uv sync",
        add: "uv add --dev",
        rebuild: "uv sync --reinstall",
    },
    Manager {
        lock: "poetry.lock",
        sync: "poetry install",
        add: "poetry add --group dev",
        rebuild: "poetry install",
    },
];

pub(super) struct Environment {
    interpreter: Option<PathBuf>,
    /// The interpreter as a person in the tier's root would type it.
    shown: String,
    /// The folders that packages are imported from.
    sites: Vec<PathBuf>,
    /// The names in each of them.
    packages: Vec<String>,
    /// Set for a virtual environment that is not the active one.
    inactive_root: Option<PathBuf>,
    /// Whether it is a virtual environment, and so likely the one that was meant.
    is_virtual: bool,
    /// uv leaves pip out of the environments that it makes.
    is_from_uv: bool,
}

impl Environment {
    /// The project's own environment, then Poetry's, then the active one, then PATH's.
    pub(super) fn find(folder: &Folder<'_>) -> Self {
        let machine = folder.machine;
        let on_path =
            ["python", "python3"].into_iter().find_map(|name| Some((name, machine.which(name)?)));
        let active = machine.var("VIRTUAL_ENV").map(PathBuf::from).filter(|root| is_virtual(root));
        let root = own(folder).or_else(|| poetry(folder).filter(|_| active.is_none())).or(active);
        let interpreter = root.as_ref().map(|root| root.join(VENV_PYTHON));
        let is_on_path = |interpreter: &Path| {
            on_path.as_ref().is_some_and(|(_, found)| found.parent() == interpreter.parent())
        };
        let shown = match &interpreter {
            Some(path) if !is_on_path(path) => {
                quote(&path_text::of(path.strip_prefix(folder.on_disk()).unwrap_or(path)))
            }
            _ => on_path.as_ref().map_or("python3", |(name, _)| name).to_owned(),
        };
        let is_from_uv = root.as_ref().is_some_and(|root| settings_of(root).contains("\nuv = "));
        let is_virtual = root.is_some();
        let inactive_root = root.filter(|root| !is_on_path(&root.join(VENV_PYTHON)));
        let (interpreter, mut sites) = match interpreter.or(on_path.map(|(_, found)| found)) {
            Some(interpreter) => sites_of(folder, interpreter),
            None => (None, Vec::new()),
        };
        sites.extend(machine.var("PYTHONPATH").iter().flat_map(std::env::split_paths));
        sites.iter().chain(&interpreter).for_each(|path| machine.consult(path));
        let mut packages: Vec<String> = sites.iter().flat_map(|site| listing(site)).collect();
        packages.retain(|name| name != "__pycache__");
        Self { interpreter, shown, sites, packages, inactive_root, is_virtual, is_from_uv }
    }

    pub(super) fn program(&self) -> &str {
        &self.shown
    }

    pub(super) fn sites(&self) -> &[PathBuf] {
        &self.sites
    }

    pub(super) fn has(&self, module: &str) -> bool {
        let is_module = |name: &String| {
            name.strip_prefix(module)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
        };
        self.packages.iter().any(is_module)
    }

    /// How to start a tool: from this environment if it is there, else from PATH.
    pub(super) fn tool(&self, folder: &Folder<'_>, name: &str) -> Option<String> {
        match self.has(name) {
            true => Some(format!("{} -m {name}", self.shown)),
            false => folder.machine.which(name).map(|_| name.to_owned()),
        }
    }

    /// A tool that runs the project's code is of use only in the project's environment.
    pub(super) fn lacks(&self, folder: &Folder<'_>, module: &str) -> Option<String> {
        match &self.interpreter {
            None => Some(
                "Python is not on PATH; get it from python.org or your package manager".to_owned(),
            ),
            Some(_) if module == "unittest" || self.has(module) => None,
            Some(_) => Some(format!(
                "{module} is not installed for {}; {}",
                self.shown,
                self.how_to_get(folder, module)
            )),
        }
    }

    pub(super) fn how_to_get(&self, folder: &Folder<'_>, package: &str) -> String {
        let add = format!("`{} {package}`", self.installer(folder));
        match manager(folder) {
            Some(manager) => format!("run `{}`, or {add}", manager.sync),
            None if self.is_virtual => format!("run {add}"),
            None => format!("activate the project's environment, or run {add}"),
        }
    }

    /// For a package that the project does not declare.
    pub(super) fn how_to_add(&self, folder: &Folder<'_>, package: &str) -> String {
        format!("run `{} {package}`", self.installer(folder))
    }

    pub(super) fn how_to_rebuild(&self, folder: &Folder<'_>) -> String {
        let command = manager(folder)
            .map_or_else(|| format!("{} -e .", self.pip()), |manager| manager.rebuild.to_owned());
        format!("rebuild it, as `{command}` does")
    }

    fn installer(&self, folder: &Folder<'_>) -> String {
        manager(folder).map_or_else(|| self.pip(), |manager| manager.add.to_owned())
    }

    fn pip(&self) -> String {
        match self.is_from_uv && !self.has("pip") {
            true => "uv pip install".to_owned(),
            false => format!("{} -m pip install", self.shown),
        }
    }

    /// Runs `line` as if the environment were active.
    pub(super) fn invocation(&self, line: &str) -> Invocation {
        let mut invocation = Invocation::new(line).with_env("PYTHONDONTWRITEBYTECODE", "1");
        if let Some(root) = &self.inactive_root {
            invocation.search_paths.push(("PATH", root.join(VENV_PROGRAMS)));
            invocation = invocation.with_env("VIRTUAL_ENV", root);
        }
        invocation
    }

    pub(super) fn stamp(&self) -> String {
        format!("{:?} {:?}", self.interpreter.as_deref().map(file_stamp), self.packages)
    }
}

fn manager(folder: &Folder<'_>) -> Option<&'static Manager> {
    let has = |lock: &str| folder.upwards().iter().any(|above| above.join(lock).exists());
    MANAGERS.iter().find(|manager| has(manager.lock))
}

fn settings_of(root: &Path) -> String {
    std::fs::read_to_string(root.join("pyvenv.cfg")).unwrap_or_default()
}

fn is_virtual(root: &Path) -> bool {
    root.join("pyvenv.cfg").is_file() && root.join(VENV_PYTHON).exists()
}

pub(super) fn own(folder: &Folder<'_>) -> Option<PathBuf> {
    let named = folder.machine.var("UV_PROJECT_ENVIRONMENT");
    let names = || named.iter().map(String::as_str).chain([".venv", "venv", "env", ".env"]);
    folder
        .upwards()
        .iter()
        .find_map(|above| names().map(|name| above.join(name)).find(|root| is_virtual(root)))
}

fn poetry(folder: &Folder<'_>) -> Option<PathBuf> {
    (folder.has("poetry.lock") || lookup(&folder.toml("pyproject.toml"), "tool.poetry").is_some())
        .then_some(())?;
    let answer = folder.machine.ask(
        &folder.machine.which("poetry")?,
        &["env", "info", "--path"],
        &folder.on_disk(),
    )?;
    Some(PathBuf::from(answer)).filter(|root| is_virtual(root))
}

/// A virtual environment shows its packages without being asked, which saves starting Python.
fn sites_of(folder: &Folder<'_>, interpreter: PathBuf) -> (Option<PathBuf>, Vec<PathBuf>) {
    let root = interpreter.ancestors().nth(2).unwrap_or(&interpreter);
    let settings = settings_of(root);
    let mut sites = Vec::new();
    if settings.contains("include-system-site-packages = false") {
        sites.extend(
            listing(&root.join("lib"))
                .iter()
                .map(|version| root.join("lib").join(version).join("site-packages")),
        );
        // A `.pth` file can bring in more folders, and then only Python knows.
        if sites.iter().any(|site| site.join("pytest").exists()) {
            return (Some(interpreter), sites);
        }
    }
    let Some(answer) =
        folder.machine.ask(&interpreter, &["-B", "-c", WHERE_PACKAGES_ARE], &folder.on_disk())
    else {
        return (None, sites);
    };
    let mut lines = answer.lines().map(PathBuf::from);
    let real = lines.next();
    let is_installed = |site: &PathBuf| {
        site.ends_with("site-packages") || !site.starts_with(folder.machine.project())
    };
    (real, lines.filter(is_installed).collect())
}
