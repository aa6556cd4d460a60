//! How each runner is kept to one shard's share.

use std::path::Path;

use serde_json::{Map, Value, json};
use truegreen_core::paths::join;
use truegreen_core::{Report, TestResult, TestStatus, path_text};

use super::{Share, Sieve};
use crate::narrow::restriction::Restriction;
use crate::{Invocation, Runner, Site};

/// Left in the output folder where the runner was not started, as the share has nothing to run.
const NOTHING: &str = "empty-share";

pub(super) struct Confined {
    pub sieve: Sieve,
    pub share: Share,
}

impl Confined {
    fn confined(&self, site: &Site<'_>, mut invocation: Invocation) -> Invocation {
        let Invocation { line, files, .. } = &mut invocation;
        let mut probe = |name: &'static str, source: &str| {
            files.push((name, source.to_owned()));
            site.out_file(name)
        };
        match &self.sieve {
            Sieve::Pytest | Sieve::Unittest => {
                let source = include_str!("../../python/probes/truegreen_share.py");
                probe("probes/truegreen_share.py", source);
                probe("probes/share.json", &self.listing(site));
            }
            Sieve::Go { .. } => {}
            _ => {
                probe("share.cjs", include_str!("../../node/probes/share.cjs"));
                probe("share.json", &self.listing(site));
            }
        }
        match &self.sieve {
            Sieve::Pytest => *line += " -p truegreen_share",
            // Its own probe looks for the listing.
            Sieve::Unittest => {}
            Sieve::Jest => {
                let source = include_str!("../../node/probes/share-jest.cjs");
                *line += &format!(" --filter={}", probe("share-jest.cjs", source));
            }
            Sieve::Vitest => {
                let source = include_str!("../../node/probes/share-vitest.mjs");
                *line += &format!(" --reporter={}", probe("share-vitest.mjs", source));
            }
            Sieve::Mocha => {
                let own =
                    probe("share-mocha.cjs", include_str!("../../node/probes/share-mocha.cjs"));
                *line = line.replacen(&site.out_file("mocha.cjs"), &own, 1);
            }
            Sieve::NodeTest => {
                let source = include_str!("../../node/probes/share-node-test.cjs");
                let (own, watch) =
                    (probe("share-node-test.cjs", source), site.out_file("exit-watch.cjs"));
                *line = line.replacen(&watch, &format!("{own} --require {watch}"), 1);
            }
            // A run of named packages is within the share already.
            Sieve::Go { .. } if !line.contains(" ./...") => {}
            Sieve::Go { lister, module } => {
                let packages = probe("packages", &self.packages(site, module));
                let invert = if self.share.has_the_rest { "-v " } else { "" };
                *line = format!(
                    "packages=$({lister}) || exit; \
                     packages=$(echo \"$packages\" | grep {invert}-xFf {packages}) \
                     || {{ [ $? = 1 ] && : > {}; exit; }}; {}",
                    site.out_file(NOTHING),
                    line.replacen(" ./...", " $packages", 1)
                );
            }
        }
        invocation
    }

    fn listing(&self, site: &Site<'_>) -> String {
        let files = self.share.units.iter().map(|(path, is_own)| {
            (site.tree.join(path).to_string_lossy().into_owned(), Value::Bool(*is_own))
        });
        json!({"files": Map::from_iter(files), "rest": self.share.has_the_rest}).to_string()
    }

    /// The import paths to keep, or for the shard that has the rest, to leave out.
    fn packages(&self, site: &Site<'_>, module: &str) -> String {
        let named =
            self.share.units.iter().filter(|(_, is_own)| **is_own != self.share.has_the_rest);
        named.map(|(folder, _)| join(module, &folder[site.tier_root.len()..]) + "\n").collect()
    }

    /// node:test passes a file whose process ended before loading it.
    fn was_passed_over(&self, site: &Site<'_>, test: &TestResult) -> bool {
        let path = Path::new(&test.suite).strip_prefix(site.tree).ok().map(path_text::of);
        self.sieve == Sieve::NodeTest
            && test.names.is_empty()
            && test.status == TestStatus::Passed
            && path.is_some_and(|path| !self.share.has(&path))
    }
}

impl Restriction for Confined {
    fn invocation(&self, whole: &dyn Runner, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.confined(site, whole.invocation(site, only))
    }

    fn covering(
        &self,
        whole: &dyn Runner,
        site: &Site<'_>,
        only: &[&TestResult],
    ) -> Option<Invocation> {
        Some(self.confined(site, whole.covering(site, only)?))
    }

    fn read(&self, whole: &dyn Runner, site: &Site<'_>, surveyed: &[String]) -> Report {
        if site.out.join(NOTHING).exists() {
            return Report::default();
        }
        let mut report = whole.read(site, surveyed);
        report.tests.retain(|test| !self.was_passed_over(site, test));
        report
    }
}
