//! What a `pom.xml` says of its modules, dependencies and plugins.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, pattern};

use crate::layout::{self, folder_of, join};

pub(super) const FILE: &str = "pom.xml";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));

/// Its text, without comments.
pub(super) struct Pom(String);

/// What stands in each element of that name. None of those that are asked for nests in itself.
fn each<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (open, close) = (format!("<{name}>"), format!("</{name}>"));
    let parts: Vec<&str> = text.split(&open).skip(1).collect();
    parts.into_iter().filter_map(move |part| Some(part.split_once(&close)?.0.trim()))
}

fn without(text: &str, names: &[&str]) -> String {
    names.iter().fold(text.to_owned(), |text, name| {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        text.split(&open)
            .map(|part| part.split_once(&close).map_or(part, |(_, rest)| rest))
            .collect()
    })
}

impl Pom {
    pub(super) fn of(files: &dyn Files, folder: &str) -> Self {
        let text = files.text(&join(folder, FILE)).unwrap_or_default();
        Self(COMMENT.replace_all(&text, "").into_owned())
    }

    /// The folders that it lists, given its own.
    pub(super) fn modules(&self, folder: &str) -> Vec<String> {
        let listed = each(&self.0, "module").chain(each(&self.0, "subproject"));
        let ways = listed.map(|way| if way.ends_with(".xml") { folder_of(way) } else { way });
        ways.map(|way| join(folder, way)).filter(|module| module != folder).collect()
    }

    /// Those of them that only a profile lists.
    pub(super) fn optional_modules(&self, folder: &str) -> Vec<String> {
        let always = Self(without(&self.0, &["profiles"])).modules(folder);
        self.modules(folder).into_iter().filter(|module| !always.contains(module)).collect()
    }

    pub(super) fn artifact(&self) -> Option<String> {
        let others = ["parent", "profiles", "build", "reporting", "dependency"];
        each(&without(&self.0, &others), "artifactId").next().map(str::to_owned)
    }

    /// The artifacts that may be the repository's own: snapshots, and those of the same group.
    fn local_dependencies(&self) -> Vec<String> {
        let head = without(&self.0, &["profiles", "build", "dependency"]);
        let groups: Vec<&str> = each(&head, "groupId").chain(["${project.groupId}"]).collect();
        let local = each(&self.0, "dependency").filter(|dependency| {
            dependency.contains("-SNAPSHOT")
                || each(dependency, "groupId").next().is_some_and(|group| groups.contains(&group))
        });
        local
            .filter_map(|dependency| each(dependency, "artifactId").next())
            .map(str::to_owned)
            .collect()
    }

    /// A plugin's declaration, if every build uses it.
    pub(super) fn plugin(&self, artifact: &str) -> Option<String> {
        let always = without(&self.0, &["profiles", "pluginManagement", "reporting"]);
        let mut plugins = each(&always, "plugin");
        plugins
            .find(|plugin| each(plugin, "artifactId").next() == Some(artifact))
            .map(str::to_owned)
    }
}

/// The folder, and the modules that it lists at any remove.
pub(super) fn modules(files: &dyn Files, folder: &str) -> Vec<String> {
    let (mut found, mut next) = (vec![folder.to_owned()], 0);
    while let Some(parent) = found.get(next).cloned() {
        for module in Pom::of(files, &parent).modules(&parent) {
            if files.contains(&join(&module, FILE)) && !found.contains(&module) {
                found.push(module);
            }
        }
        next += 1;
    }
    found
}

/// The folder in which the build that lists this module starts: one above it, or one beside it.
pub(super) fn reactor_of(files: &dyn Files, module: &str) -> Option<String> {
    let lists_it = |folder: &String| modules(files, folder)[1..].iter().any(|it| it == module);
    let has_pom = |folder: &String| files.contains(&join(folder, FILE));
    let mut above: Vec<String> = layout::and_above(module).skip(1).map(str::to_owned).collect();
    above.reverse();
    let beside = layout::and_above(module).filter(|it| !it.is_empty()).flat_map(|folder| {
        let parent = folder_of(folder);
        let tops =
            layout::paths_under(files, parent).filter_map(|path| path.strip_suffix("/pom.xml"));
        tops.filter(|top| !top.contains('/')).map(move |top| join(parent, top))
    });
    above.into_iter().chain(beside).filter(has_pom).find(lists_it)
}

/// The other builds of the repository whose artifacts the one in `root` uses, at any remove.
pub(super) fn suppliers(files: &dyn Files, root: &str, builds: &[String]) -> Vec<String> {
    let poms =
        |build: &str| Vec::from_iter(modules(files, build).iter().map(|it| Pom::of(files, it)));
    let (mut found, mut next) = (vec![root.to_owned()], 0);
    while let Some(user) = found.get(next).filter(|_| builds.len() > 1).map(|build| poms(build)) {
        let mut wanted: BTreeSet<String> = user.iter().flat_map(Pom::local_dependencies).collect();
        user.iter().filter_map(Pom::artifact).for_each(|own| _ = wanted.remove(&own));
        for build in builds.iter().filter(|_| !wanted.is_empty()) {
            let supplies =
                || poms(build).iter().filter_map(Pom::artifact).any(|it| wanted.contains(&it));
            if !found.contains(build) && supplies() {
                found.push(build.clone());
            }
        }
        next += 1;
    }
    found.split_off(1)
}
