//! Which lines of the test files ran. Go compiles traced copies in their place, through `-overlay`.

use std::collections::{BTreeMap, HashSet};
use std::io;

use truegreen_core::FileCoverage;

use crate::{Invocation, Site, ToolStep};

const OVERLAY: &str = "overlay.json";
/// Names the file to which each copy writes its function's name and a line number.
const VARIABLE: &str = "TRUEGREEN_TRACE";
const JOURNAL: &str = "trace";
/// What a copy writes for a line number once it is loaded.
const LOADED: u32 = 0;

/// The traced copies of one run.
#[derive(Default)]
pub struct Tracing {
    /// Each file's path from the project's root, and its traced lines.
    files: Vec<(String, Vec<u32>)>,
}

impl Tracing {
    /// What a copy needs after its package clause.
    pub const IMPORTS: &str =
        r#"import (truegreenOS "os"; truegreenSync "sync"; truegreenText "strconv")"#;

    /// Tracing orders goroutines, which could hide a race from the detector.
    pub fn suits(step: &ToolStep, path: &str) -> bool {
        step.ecosystem == Some(super::NAME)
            && step.collects_coverage()
            && path.ends_with("_test.go")
            && !["-race", "-overlay"].iter().any(|flag| step.step.run.contains(flag))
            && !step.leaves_to_another_tier(path)
    }

    /// The function that the copy of `path` is to call. Its name changes with nothing else, for Go's cache.
    pub fn function(path: &str) -> String {
        format!("truegreenRan{}", &truegreen_core::digest([path])[..12])
    }

    pub fn add(
        &mut self,
        site: &Site<'_>,
        path: &str,
        text: &str,
        lines: Vec<u32>,
    ) -> io::Result<()> {
        let runtime = include_str!("trace.go.txt")
            .replace("FUNCTION", &Self::function(path))
            .replace("LAST_LINE", &lines.last().unwrap_or(&LOADED).to_string())
            .replace("LOADED", &LOADED.to_string())
            .replace("VARIABLE", VARIABLE);
        std::fs::write(site.out.join(Self::function(path)), format!("{text}\n{runtime}"))?;
        self.files.push((path.to_owned(), lines));
        Ok(())
    }

    /// Has an invocation with coverage use the copies.
    pub fn lay_over(&self, site: &Site<'_>, mut invocation: Invocation) -> Invocation {
        if self.files.is_empty() {
            return invocation;
        }
        let swap = |(path, _): &(String, _)| {
            let places = [site.tree.join(path), site.out.join(Self::function(path))];
            places.map(|place| place.to_string_lossy().into_owned()).into()
        };
        let swaps: BTreeMap<String, String> = self.files.iter().map(swap).collect();
        let flag = super::test::profile_flag(site);
        let flags = format!("{flag} -overlay={}", site.out_file(OVERLAY));
        invocation.line = invocation.line.replacen(&flag, &flags, 1);
        invocation
            .with_file(OVERLAY, &serde_json::json!({"Replace": swaps}).to_string())
            .with_env(VARIABLE, site.out.join(JOURNAL))
    }

    /// A copy that was never loaded says nothing of its lines.
    pub fn read(self, site: &Site<'_>) -> impl Iterator<Item = (String, FileCoverage)> {
        let journal = std::fs::read_to_string(site.out.join(JOURNAL)).unwrap_or_default();
        let entries: HashSet<String> = journal.lines().map(str::to_owned).collect();
        self.files.into_iter().filter_map(move |(path, lines)| {
            let function = Self::function(&path);
            let has_run = |line: u32| entries.contains(&format!("{function} {line}"));
            let mut coverage = FileCoverage::default();
            lines.into_iter().for_each(|line| coverage.mark(line, has_run(line)));
            has_run(LOADED).then_some((path, coverage))
        })
    }
}
