//! Finds the file that defines a class, as no report of these tools names it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use truegreen_core::paths::{extension, join};
use truegreen_core::{Coverage, Files};

use crate::layout::{JVM_EXTENSIONS, file_name, paths_under};
use crate::{Site, coverage};

/// Paths from the project's root, by their file's name without its ending.
#[derive(Default)]
pub(super) struct Sources(HashMap<String, Vec<String>>);

/// Whether the file is code of a source set such as `test`, `jvmTest` or `integrationTest`.
pub(super) fn is_test(path: &str) -> bool {
    JVM_EXTENSIONS.contains(&extension(path))
        && source_set(path).is_some_and(|set| set == "test" || set.ends_with("Test"))
}

pub(super) fn source_set(path: &str) -> Option<&str> {
    let mut parts = path.split('/').skip_while(|part| *part != "src").skip(1);
    parts.next().filter(|_| parts.next().is_some())
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

impl Sources {
    pub(super) fn under<'a>(files: &dyn Files, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sources = Self::default();
        for folder in folders {
            let code =
                paths_under(files, folder).filter(|it| JVM_EXTENSIONS.contains(&extension(it)));
            for path in code.map(|path| join(folder, path)) {
                let namesakes = sources.0.entry(stem(&path).to_owned()).or_default();
                if !namesakes.contains(&path) {
                    namesakes.push(path);
                }
            }
        }
        sources
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The file of `shop/Cart`, unless two fit equally. One in `module` is preferred.
    pub(super) fn find(&self, class: &str, module: &str) -> Option<&str> {
        let is_in_its_package = |path: &str| {
            path.rsplit_once('.').is_some_and(|(bare, _)| Path::new(bare).ends_with(class))
        };
        let rank = |path: &str| {
            (is_in_its_package(path), Path::new(path).starts_with(join(module, "src")))
        };
        // Only Java ties a package to a folder.
        let fitting = self.0.get(file_name(class))?.iter();
        let mut fitting: Vec<&String> =
            fitting.filter(|path| is_in_its_package(path) || extension(path) != "java").collect();
        fitting.sort_by_key(|path| rank(path));
        let best = fitting.pop()?;
        fitting.last().is_none_or(|next| rank(next) < rank(best)).then_some(best)
    }

    /// Reads each module's report. Two modules may both have a `shop/Cart.java`.
    pub(super) fn coverage(&self, site: &Site<'_>, reports: &[(String, PathBuf)]) -> Coverage {
        let mut all = Coverage::default();
        for (module, file) in reports {
            let read = coverage::read_named(site, &file.to_string_lossy());
            read.trouble.iter().for_each(|trouble| all.note(trouble));
            for (path, record) in read.files {
                let class = path.rsplit_once('.').map_or(path.as_str(), |(class, _)| class);
                let place = self.find(class, module).map(|found| site.tree.join(found));
                all.merge(place.map_or(path, |it| it.to_string_lossy().into_owned()), record);
            }
        }
        if reports.is_empty() {
            coverage::troubled("the coverage tool wrote no report")
        } else {
            all
        }
    }
}
