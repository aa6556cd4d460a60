//! Paths into and out of the tree in which a step runs.
//!
//! What comes out holds no path of this machine, so that results compare across trees and runs.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::percent_decode_str;
use truegreen_core::paths::in_url;
use truegreen_core::{Location, Report, TestResult, path_text};
use truegreen_system::os_path;
use truegreen_system::platform::names::{self, LIST_SEPARATOR};
use truegreen_system::platform::user;
use truegreen_toolchains::{Invocation, Site};

pub(super) struct Relocation<'a> {
    site: &'a Site<'a>,
    roots: Vec<Roots>,
}

/// The working tree and the step's tree, in one way of writing paths.
struct Roots {
    project: String,
    tree: String,
}

impl<'a> Relocation<'a> {
    pub(super) fn new(site: &'a Site<'a>) -> Self {
        let both = names::spellings(site.project).into_iter().zip(names::spellings(site.tree));
        Self { site, roots: both.map(|(project, tree)| Roots { project, tree }).collect() }
    }

    /// Points a command's paths into the working tree at the scratch tree.
    pub(super) fn line_into_tree(&self, line: &str) -> String {
        if self.site.tree == self.site.project {
            return line.to_owned();
        }
        self.roots.iter().fold(line.to_owned(), |line, roots| self.turned(&line, roots))
    }

    fn turned(&self, line: &str, Roots { project, tree }: &Roots) -> String {
        let mut turned = String::new();
        let mut rest = line;
        while let Some((before, after)) = rest.split_once(project) {
            let continues = |c: char| c.is_alphanumeric() || "._-".contains(c);
            let is_whole = !before.ends_with(continues) && !after.starts_with(continues);
            let inside = after.split([LIST_SEPARATOR, ' ', '\'', '"']).next().unwrap_or_default();
            // An environment in the project, and our own state if it is there, are shared.
            let is_own = is_whole && !self.is_shared(Path::new(&format!("{project}{inside}")));
            turned.extend([before, if is_own { tree } else { project }]);
            rest = after;
        }
        turned + rest
    }

    fn is_shared(&self, path: &Path) -> bool {
        let is_environment = path.ancestors().any(|folder| folder.join("pyvenv.cfg").exists());
        is_environment || [self.site.out, self.site.cache].iter().any(|own| path.starts_with(own))
    }

    /// The variables to set: the invocation's own, and inherited ones that name the working tree.
    pub(super) fn environment(&self, invocation: &Invocation) -> Vec<(String, String)> {
        let mut variables: BTreeMap<String, String> = BTreeMap::new();
        if self.site.tree != self.site.project {
            let inherited = user::variables()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
            let is_named = |value: &str| self.roots.iter().any(|it| value.contains(&it.project));
            let naming = inherited.filter(|(name, value)| is_named(value) && name != "PWD");
            variables.extend(naming.map(|(name, value)| (name, self.line_into_tree(&value))));
        }
        for (name, folder) in invocation.search_paths.iter().rev() {
            let folder = self.line_into_tree(&path_text::of(folder));
            let rest = variables.remove(*name).or_else(|| crate::variable(name));
            variables.insert(
                (*name).to_owned(),
                rest.map_or(folder.clone(), |rest| format!("{folder}{LIST_SEPARATOR}{rest}")),
            );
        }
        variables.extend(invocation.env.iter().cloned());
        variables.insert("TRUEGREEN_OUT".to_owned(), path_text::of(self.site.out));
        variables.into_iter().collect()
    }

    pub(super) fn text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for out in names::spellings(self.site.out) {
            text = text.replace(&out, "$TRUEGREEN_OUT");
        }
        for cache in names::spellings(self.site.cache) {
            text = without_folder(&text, &cache);
        }
        for root in self.roots.iter().flat_map(|it| [&it.tree, &it.project]) {
            if text.contains(root) {
                let url = format!("file:///{}/", root.trim_start_matches('/'));
                text = without_folder(&text.replace(&url, ""), root).replace(root, ".");
            }
        }
        text
    }

    fn location(&self, location: &mut Location) {
        // SARIF gives a URI.
        let path = match in_url(&location.path) {
            Some(encoded) => path_text::from_bytes(&Vec::from_iter(percent_decode_str(encoded))),
            None => location.path.clone(),
        };
        let full = os_path(&os_path(self.site.tree, self.site.tier_root), &path);
        let mut clean = PathBuf::new();
        for part in full.components() {
            if part != Component::ParentDir || !clean.pop() {
                clean.push(part);
            }
        }
        let inside = [self.site.tree, self.site.project]
            .into_iter()
            .find_map(|root| clean.strip_prefix(root).ok());
        location.path = path_text::of(inside.unwrap_or(&clean));
    }

    /// Locations come to start at the project's root, and ids at the tier's.
    pub(super) fn apply(&self, report: &mut Report) {
        let tier = format!("{}/", path_text::of(&os_path(self.site.tree, self.site.tier_root)));
        for test in &mut report.tests {
            if MAIN_SEPARATOR != '/' && Path::new(&test.suite).starts_with(self.site.tree) {
                slash_suite(test);
            }
            for name in [&mut test.id, &mut test.suite].into_iter().chain(&mut test.names) {
                if self.roots.iter().any(|it| name.contains(&it.tree)) {
                    *name = self.text(&name.replace(&tier, ""));
                }
            }
            test.messages.iter_mut().for_each(|message| *message = self.text(message));
            test.location.iter_mut().for_each(|location| self.location(location));
        }
        let mut sources: HashMap<String, Vec<String>> = HashMap::new();
        for found in &mut report.diagnostics {
            found.message = self.text(&found.message);
            let Some(location) = &mut found.location else { continue };
            self.location(location);
            let lines = sources.entry(location.path.clone()).or_insert_with(|| {
                let bytes =
                    std::fs::read(os_path(self.site.on_disk, &location.path)).unwrap_or_default();
                truegreen_core::decode(&bytes)
                    .unwrap_or_default()
                    .lines()
                    .map(str::to_owned)
                    .collect()
            });
            let line = location.line.and_then(|line| lines.get((line as usize).checked_sub(1)?));
            found.source_line =
                line.map(|line| truegreen_core::excerpt(line.trim(), 1)).unwrap_or_default();
        }
        report.trouble.iter_mut().for_each(|trouble| *trouble = self.text(trouble));
    }
}

/// With each path under `folder` made relative to it.
fn without_folder(text: &str, folder: &str) -> String {
    let relative = text.replace(&format!("{folder}/"), "");
    match MAIN_SEPARATOR {
        '/' => relative,
        native => relative.replace(&format!("{folder}{native}"), ""),
    }
}

/// So that a test has one id on every system. A backslash in its own name stays.
fn slash_suite(test: &mut TestResult) {
    let slashed = path_text::of(Path::new(&test.suite));
    for name in [&mut test.id].into_iter().chain(&mut test.names) {
        *name = name.replacen(&test.suite, &slashed, 1);
    }
    test.suite = slashed;
}

/// Tests that share a name are told apart by their order.
pub(super) fn number_repeats(report: &mut Report) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for test in &mut report.tests {
        let times = seen.entry(test.id.clone()).or_default();
        *times += 1;
        if *times > 1 {
            test.id = format!("{} #{times}", test.id);
        }
    }
}
