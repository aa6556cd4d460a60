//! A package: its manifest, its package manager and the programs installed for it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use truegreen_core::paths;

use crate::Invocation;
use crate::layout::{Folder, and_above, join};
use crate::script::{BUILT_IN, Command, quote};

pub(super) struct Package<'a> {
    pub folder: &'a Folder<'a>,
    pub manifest: Value,
    manager: &'static str,
    /// Yarn's Plug'n'Play installs no programs; they are reached through Yarn.
    is_plug_and_play: bool,
}

impl<'a> Package<'a> {
    pub(super) fn read(folder: &'a Folder<'a>) -> Self {
        let manifest: Value =
            serde_json::from_str(&folder.text("package.json")).unwrap_or_default();
        let has = |name: &str| folder.upwards().iter().any(|above| above.join(name).exists());
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let manager = match () {
            () if declared.starts_with("pnpm")
                || has("pnpm-lock.yaml")
                || has("pnpm-workspace.yaml") =>
            {
                "pnpm"
            }
            () if declared.starts_with("yarn") || has("yarn.lock") => "yarn",
            () if declared.starts_with("bun") || has("bun.lock") || has("bun.lockb") => "bun",
            () => "npm",
        };
        Self { folder, manifest, manager, is_plug_and_play: has(".pnp.cjs") }
    }

    pub(super) fn scripts(&self) -> impl Iterator<Item = &str> {
        self.manifest["scripts"]
            .as_object()
            .into_iter()
            .flat_map(|scripts| scripts.keys())
            .map(String::as_str)
    }

    /// `npm init` leaves a test script that only says there is none.
    pub(super) fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name]
            .as_str()
            .filter(|line| !line.trim().is_empty() && !line.contains("no test specified"))
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"]
            .iter()
            .any(|kind| self.manifest[kind].get(name).is_some())
    }

    pub(super) fn is_for_bun(&self) -> bool {
        self.manager == "bun" || self.folder.has("bunfig.toml")
    }

    /// A file of JavaScript settings, without the lines that are comments.
    pub(super) fn code(&self, path: &str) -> String {
        let text = self.folder.text(&join("", path));
        let is_code =
            |line: &&str| !["//", "/*", "* "].iter().any(|it| line.trim().starts_with(it));
        text.lines().filter(is_code).flat_map(|line| [line, "\n"]).collect()
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.manifest["name"].as_str()
    }

    /// The names of its dependencies of every kind.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = &str> {
        let keys = self.manifest.as_object().into_iter().flatten();
        let kinds = keys.filter(|(key, _)| key.ends_with("ependencies"));
        kinds.filter_map(|(_, kind)| kind.as_object()).flatten().map(|(name, _)| name.as_str())
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.manifest.get(key).is_some()
    }

    /// Whether the tier's root has a file whose name starts so.
    pub(super) fn has_settings(&self, prefixes: &[&str]) -> bool {
        self.folder.paths().any(|path| {
            !path.contains('/') && prefixes.iter().any(|prefix| path.starts_with(prefix))
        })
    }

    fn member_globs(&self) -> Vec<String> {
        let declared = &self.manifest["workspaces"];
        let listed = declared.as_array().or(declared["packages"].as_array()).into_iter().flatten();
        let pnpm = self.folder.text("pnpm-workspace.yaml");
        let section = pnpm.lines().skip_while(|line| !line.starts_with("packages:")).skip(1);
        let section = section.take_while(|line| !line.starts_with(char::is_alphabetic));
        let items = section.filter_map(|line| line.trim().strip_prefix("- ")?.split(" #").next());
        let globs = listed
            .filter_map(Value::as_str)
            .chain(items.map(|item| item.trim_matches(['"', '\'', ' '])));
        globs.map(|glob| glob.trim_start_matches("./").trim_end_matches('/').to_owned()).collect()
    }

    pub(super) fn is_workspace(&self) -> bool {
        !self.member_globs().is_empty()
    }

    /// Whether the package at `root`, from the project's, is a member of this workspace.
    pub(super) fn lists(&self, root: &str) -> bool {
        let matches = |glob: &str| {
            let glob = paths::glob(&join(self.folder.root, glob));
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(root))
        };
        let globs = self.member_globs();
        root != self.folder.root
            && globs.iter().any(|glob| matches(glob))
            && !globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(matches)
    }

    /// The root of the workspace that lists this package as a member.
    pub(super) fn workspace_root(&self) -> Option<String> {
        let own = self.folder.root;
        let lists_it = |root: &&str| Package::read(&Folder { root, ..*self.folder }).lists(own);
        and_above(own).skip(1).find(lists_it).map(str::to_owned)
    }

    /// Once packages are installed, npm runs a script as well as the manager that installed them.
    fn launcher(&self) -> &'static str {
        if self.is_plug_and_play || self.folder.machine.which(self.manager).is_some() {
            self.manager
        } else {
            "npm"
        }
    }

    /// `npm run NAME`, in the package manager's own words.
    pub(super) fn run(&self, script: &str) -> String {
        format!("{} run {}", self.launcher(), quote(script))
    }

    /// A line of a script, as a person would type it outside the script.
    pub(super) fn shown(&self, line: &str) -> String {
        let commands = crate::script::parse(line).unwrap_or_default();
        let is_local = |program: &str| {
            self.is_plug_and_play || self.depends_on(program) || self.installed(program).is_some()
        };
        match &commands[..] {
            _ if !commands
                .iter()
                .map(Command::program)
                .any(|program| !matches!(program, "node" | "bun") && is_local(program)) =>
            {
                line.to_owned()
            }
            [only] if only.assignments() == 0 => match self.launcher() {
                "npm" => format!("npx {line}"),
                "pnpm" => format!("pnpm exec {line}"),
                "bun" => format!("bunx {line}"),
                _ => format!("yarn {line}"),
            },
            _ if self.is_plug_and_play => format!("yarn exec {}", quote(line)),
            _ if self.launcher() == "bun" => format!("bun run sh -c {}", quote(line)),
            _ => format!("npx -c {}", quote(line)),
        }
    }

    fn program_folders(&self) -> Vec<PathBuf> {
        let on_disk = self.folder.on_disk();
        let all = on_disk.ancestors().map(|above| above.join("node_modules/.bin"));
        all.filter(|folder| folder.is_dir()).collect()
    }

    fn installed(&self, program: &str) -> Option<PathBuf> {
        self.program_folders()
            .into_iter()
            .map(|folder| folder.join(program))
            .find(|path| path.is_file())
    }

    /// Whether a package can be imported here. Plug'n'Play has no folders to look in.
    pub(super) fn has_module(&self, name: &str) -> bool {
        let on_disk = self.folder.on_disk();
        on_disk.ancestors().any(|above| above.join("node_modules").join(name).is_dir())
            || (self.is_plug_and_play && self.depends_on(name))
    }

    /// The major and minor version of a package that is installed.
    pub(super) fn version_of(&self, name: &str) -> Option<(u32, u32)> {
        let on_disk = self.folder.on_disk();
        let mut all = on_disk.ancestors().map(|above| above.join("node_modules").join(name));
        let file = all.find(|folder| folder.is_dir())?.join("package.json");
        self.folder.machine.consult(&file);
        let manifest: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        let mut numbers = manifest["version"].as_str()?.split('.').map(|part| part.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    }

    pub(super) fn how_to_add(&self, name: &str) -> String {
        match self.depends_on(name) {
            true => format!("{name} is not installed; run `{} install`", self.manager),
            false => format!("run `{} add -D {name}`", self.manager),
        }
    }

    pub(super) fn lacks_manager(&self) -> Option<String> {
        let node = self.lacks("node").filter(|_| !self.is_without_node());
        node.or_else(|| self.lacks(self.launcher()))
    }

    /// Bun stands in for a Node that is not there, for all that it starts.
    fn is_without_node(&self) -> bool {
        self.launcher() == "bun" && self.folder.machine.which("node").is_none()
    }

    /// If `program` cannot be run here: that, and how to get it.
    pub(super) fn lacks(&self, program: &str) -> Option<String> {
        let is_own_file = self.folder.paths().any(|path| Path::new(path).ends_with(program));
        let is_there = BUILT_IN.contains(&program)
            || is_own_file
            || self.installed(program).is_some()
            || self.folder.machine.which(program).is_some();
        match program {
            _ if is_there => None,
            "node" | "npm" => self.folder.lacks(program, "get Node.js from https://nodejs.org"),
            "bun" => self.folder.lacks(program, "get it from https://bun.com"),
            "yarn" | "pnpm" => self.folder.lacks(program, "run `corepack enable`"),
            _ if self.is_plug_and_play => self.lacks_manager(),
            _ => Some(format!("{program} is not installed; run `{} install`", self.manager)),
        }
    }

    /// Runs a line as the package manager would run it within `script`, without its start-up cost.
    pub(super) fn invocation(&self, script: &str, line: &str) -> Invocation {
        let mut invocation = Invocation::new(line)
            .with_env("npm_lifecycle_event", script)
            .with_env("npm_config_yes", "false");
        for key in ["name", "version"] {
            invocation.env.extend(
                self.manifest[key]
                    .as_str()
                    .map(|value| (format!("npm_package_{key}"), value.to_owned())),
            );
        }
        invocation
            .search_paths
            .extend(self.program_folders().into_iter().map(|folder| ("PATH", folder)));
        let by_bun = || self.is_without_node().then_some("bun run --silent sh -c");
        invocation.launcher = self.is_plug_and_play.then_some("yarn exec").or_else(by_bun);
        invocation
    }
}
