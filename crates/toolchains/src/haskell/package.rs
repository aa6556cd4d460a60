//! A project's packages and their test suites, from Cabal's and hpack's files.
//!
//! Both formats nest by indentation, which is all of their grammar that is needed here.

use truegreen_core::{Files, paths};

use super::Tool;
use crate::layout::{self, Folder, file_name, folder_of};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Framework {
    Hspec,
    Tasty,
}

#[derive(Debug, Clone)]
pub(super) struct Package {
    pub name: String,
    /// From the tier's root.
    pub folder: String,
    /// Whether Stack writes its Cabal file, from `package.yaml`.
    pub is_generated: bool,
    pub suites: Vec<Suite>,
}

#[derive(Debug, Clone)]
pub(super) struct Suite {
    /// `package:suite`.
    pub id: String,
    /// `None` where it cannot be asked for its tests: it has another, or may not be built.
    pub framework: Option<Framework>,
}

/// The folders of the packages that `tool` builds in `root`, from the project's root.
pub(super) fn folders(files: &dyn Files, root: &str, tool: Tool) -> Vec<String> {
    let project = files.text(&layout::join(root, tool.project_file())).unwrap_or_default();
    let lists = ["packages", "optional-packages"].map(|key| field(&project, key)).join("\n");
    let mut listed = Vec::from_iter(words(&lists));
    listed.extend(listed.is_empty().then_some("."));
    let globs = Vec::from_iter(listed.iter().filter_map(|entry| {
        let glob = paths::glob(&layout::join(&globset::escape(root), entry));
        Some(glob.ok()?.compile_matcher())
    }));
    let is_listed = |path: &&String| {
        (path.ends_with(".cabal") || file_name(path) == "package.yaml")
            && globs.iter().any(|glob| glob.is_match(path) || glob.is_match(folder_of(path)))
    };
    let manifests = files.paths().iter().filter(is_listed);
    let folders = manifests.map(|path| folder_of(path).to_owned());
    folders.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Those within the tier.
pub(super) fn all(tier: &Folder<'_>, tool: Tool) -> Vec<Package> {
    let read = |root: &String| {
        let folder = std::path::Path::new(root).strip_prefix(tier.root).ok()?.to_str()?.to_owned();
        let own = Folder { root, ..*tier };
        let is_generated = tool == Tool::Stack && own.has("package.yaml");
        let cabal_file = own.paths().find(|path| !path.contains('/') && path.ends_with(".cabal"));
        let text = own.text(if is_generated { "package.yaml" } else { cabal_file? });
        let name = words(&field(&text, "name")).next().unwrap_or(file_name(root)).to_owned();
        let suites = if is_generated { of_hpack(&text) } else { of_cabal(&text) };
        let suite = |(own, settings): (String, String)| Suite {
            id: format!("{name}:{own}"),
            framework: framework(&settings),
        };
        let suites = suites.into_iter().map(suite).collect();
        Some(Package { name, folder, is_generated, suites })
    };
    folders(tier.files, tier.root, tool).iter().filter_map(read).collect()
}

/// Each suite's name, with the text of all the settings that apply to it.
fn of_cabal(text: &str) -> Vec<(String, String)> {
    let stanzas = blocks(text);
    let named = |kind: &'static str| {
        stanzas.iter().filter_map(move |(head, body)| {
            let (own, name) = head.split_once(char::is_whitespace)?;
            own.eq_ignore_ascii_case(kind).then(|| (name.trim_matches([' ', '"', '{']), body))
        })
    };
    let settings = |body: &String| {
        let mut all = vec![body];
        // A common stanza can import only those above it.
        for (name, common) in named("common").rev() {
            let imports = |known: &&String| words(&field(known, "import")).any(|it| it == name);
            all.extend(all.iter().any(imports).then_some(common));
        }
        all.into_iter().cloned().collect()
    };
    named("test-suite").map(|(name, body)| (name.to_owned(), settings(body))).collect()
}

fn of_hpack(text: &str) -> Vec<(String, String)> {
    let shared = field(text, "dependencies");
    let suite = |(head, body): (&str, String)| {
        Some((words(head.split_once(':')?.0).next()?.to_owned(), format!("{head}\n{body}{shared}")))
    };
    blocks(&field(text, "tests")).into_iter().filter_map(suite).collect()
}

/// tasty can run hspec's tests, and not the other way round.
fn framework(settings: &str) -> Option<Framework> {
    let names = || settings.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let has = |name: &str| names().any(|word| word.eq_ignore_ascii_case(name));
    match (has("buildable"), has("tasty"), has("hspec")) {
        (false, true, _) => Some(Framework::Tasty),
        (false, false, true) => Some(Framework::Hspec),
        _ => None,
    }
}

/// The outermost lines of `text`, each with the lines under it. Comments are left out.
fn blocks(text: &str) -> Vec<(&str, String)> {
    let is_content = |line: &&str| {
        let line = line.trim();
        !(line.is_empty() || line.starts_with("--") || line.starts_with('#'))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = text.lines().filter(is_content).map(indent).min();
    let mut blocks: Vec<(&str, String)> = Vec::new();
    for line in text.lines().filter(is_content) {
        // YAML lets a list stand as far left as its key.
        let is_inner = Some(indent(line)) != margin || line.trim_start().starts_with("- ");
        match blocks.last_mut().filter(|_| is_inner) {
            Some((_, body)) => body.extend([line, "\n"]),
            None => blocks.push((line.trim(), String::new())),
        }
    }
    blocks
}

/// What follows `key:`, on its line and under it.
fn field(text: &str, key: &str) -> String {
    let values = blocks(text).into_iter().filter_map(|(head, body)| {
        let (own, value) = head.split_once(':')?;
        own.trim().eq_ignore_ascii_case(key).then(|| format!("{value}\n{body}"))
    });
    values.collect()
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    let lines = list.lines().filter_map(|line| line.split(" #").next());
    let words = lines.flat_map(|line| line.split([' ', '\t', ',', '[', ']', '"', '\'']));
    words.filter(|word| !matches!(*word, "" | "-"))
}
