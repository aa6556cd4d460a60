//! The ruling on one edit, under each of the permits that the kernel knows.

use truegreen_core::facts::Role;
use truegreen_core::paths::{extension, folder, join, name};
use truegreen_policy::{BASELINE_FILE, CONFIG_FILE, PROTOCOL_FILE};
use truegreen_syntax::role;
use truegreen_system::{Content, Mode};

use super::{Edit, Ruling, source};
use crate::Undone;

const MANIFESTS: [&str; 8] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "CMakeLists.txt",
];
const LOCK_FILES: [&str; 8] = [
    "Cargo.lock",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "uv.lock",
    "poetry.lock",
    "go.sum",
];

const REFORMATTED: &str = "the tests are frozen, even their formatting";
const PROSE: &str = "documentation is written with the code, after the tests";

impl Undone {
    /// Whether it was a slip that could not have bent a check, so that the role's other work stands.
    pub(crate) fn is_harmless(&self) -> bool {
        [REFORMATTED, PROSE].contains(&self.why.as_str())
    }
}

fn undo(why: &str) -> Ruling {
    Ruling::Undo(why.to_owned())
}

/// Whether running the project's tools leaves such a file behind. Making one is no edit.
pub(crate) fn is_litter(path: &str) -> bool {
    let is_tools = |part: &str| {
        [".coverage", ".hypothesis", ".eslintcache", ".DS_Store"].contains(&part)
            || part.starts_with(".coverage.")
            || ["egg-info", "tsbuildinfo"].contains(&extension(part))
    };
    LOCK_FILES.contains(&name(path)) || (role(path) == Role::Other && path.split('/').any(is_tools))
}

/// What no role may do, unless its workflow rules on every edit itself.
pub(super) fn for_everyone(edit: &Edit, frozen: &[String]) -> Option<Ruling> {
    let path = edit.path.as_str();
    let is_gates = [CONFIG_FILE, PROTOCOL_FILE, BASELINE_FILE].contains(&path)
        || [".truegreen/", "quality/gate"].iter().any(|start| path.starts_with(start));
    let leads_out = |link: &Content| {
        let target = String::from_utf8_lossy(&link.bytes);
        let first = join(folder(path), &target).split('/').next().map(str::to_owned);
        std::path::Path::new(&*target).has_root() || matches!(first.as_deref(), Some(".." | ".git"))
    };
    let link = edit.after.as_ref().filter(|after| after.mode == Mode::Symlink);
    Some(undo(match () {
        () if is_gates => "it is one of the gate's own files",
        () if frozen.iter().any(|own| own == path) => "it is frozen for this role",
        () if link.is_some_and(leads_out) => "it is a link that leads out of the project",
        () if edit.is_ignored && role(path) != Role::Other => "a new ignore rule hides it",
        () => return None,
    }))
}

pub(super) fn for_code(edit: &Edit) -> Ruling {
    const WHY: &str = "the tests are frozen";
    let [old, new] = [&edit.before, &edit.after].map(|side| side.as_ref().and_then(Content::text));
    if role(&edit.path).is_for_tests() {
        let is_reformatted = old.zip(new).is_some_and(|(old, new)| source::looks_alike(&old, &new));
        return undo(if is_reformatted { REFORMATTED } else { WHY });
    }
    let (old, has_text) = (old.unwrap_or_default(), new.is_some());
    let new = new.unwrap_or_default();
    if source::has_same_tests(&edit.path, &old, &new) {
        return Ruling::Keep;
    }
    match source::with_tests_of(&edit.path, &old, &new).filter(|_| has_text) {
        Some(text) => Ruling::Amend { text, why: format!("{WHY}, so those in it were put back") },
        None => undo("it holds tests, which are frozen"),
    }
}

/// `original` is the file before any test writer's work, if it was there.
pub(super) fn for_tests(edit: &Edit, original: Option<&Content>, may_scaffold: bool) -> Ruling {
    let path = edit.path.as_str();
    let is_manifest = MANIFESTS.contains(&name(path))
        || (name(path).starts_with("requirements") && extension(path) == "txt")
        || ["csproj", "fsproj", "vbproj", "sln", "slnx"].contains(&extension(path));
    if role(path).is_for_tests() || LOCK_FILES.contains(&name(path)) {
        return Ruling::Keep;
    }
    if !(role(path) == Role::Source || extension(path) == "pyi" || is_manifest || may_scaffold) {
        let is_prose = ["md", "rst"].contains(&extension(path));
        return undo(if is_prose { PROSE } else { "it is neither a test nor a stub" });
    }
    let Some(original) = original else { return Ruling::Keep };
    let now = edit.after.as_ref().filter(|after| after.mode == original.mode);
    match original.text().zip(now.and_then(Content::text)) {
        Some((old, new)) if source::only_adds(path, &old, &new) => Ruling::Keep,
        _ => undo("it changes code that was there, where only stubs may be added"),
    }
}
