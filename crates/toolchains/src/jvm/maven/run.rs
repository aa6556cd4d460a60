//! Runs Maven, and reads the reports of Surefire and Failsafe.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use truegreen_core::{Coverage, Diagnostic, Report, TestResult};

use super::{output, pom};
use crate::jvm::results::{self, SEPARATOR, Selector};
use crate::jvm::sources::Sources;
use crate::jvm::{compiler, leftovers};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site};

/// A module's failing test must not keep the modules that use it from being tested. No result may
/// come from a cache, no daemon may compile, and the closing lines must show even under `--quiet`.
const FLAGS: &str = "-B -fae -Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0 \
    -Dfailsafe.skipAfterFailureCount=0 -Dmaven.build.cache.enabled=false \
    -Ddevelocity.cache.local.enabled=false -Ddevelocity.cache.remote.enabled=false \
    -Dkotlin.compiler.daemon=false \
    -Dorg.slf4j.simpleLogger.log.org.apache.maven.cli.event.ExecutionEventLogger=info";

/// Maven leaves a deleted file's class or resource in these, and the tests would still find it.
const COMPILED: [&str; 5] = [
    "classes",
    "test-classes",
    "maven-status",
    "generated-sources/annotations",
    "generated-test-sources/test-annotations",
];

/// The task of the integration tests.
const FAILSAFE: &str = "failsafe";
const JOINING_POM: &str = "joined/pom.xml";

/// The modules that are built.
pub(super) enum Reactor {
    Own,
    /// The tier is a module, and the call names its build.
    Wider,
    /// Also other builds of the repository, which Maven would otherwise take as they were last installed.
    Joined {
        suppliers: Vec<String>,
        own: Vec<String>,
    },
}

pub(super) struct Maven {
    pub call: Call,
    pub covered: Option<Call>,
    pub reactor: Reactor,
    /// The tier's own, from the project's root.
    pub modules: Vec<String>,
    /// Those of them whose `target` holds no file of the project's.
    pub rebuilt: Vec<String>,
    pub sources: Sources,
}

impl Maven {
    /// Each module's files of some kind.
    fn find(&self, site: &Site<'_>, is_wanted: fn(&Path) -> bool) -> Vec<(String, PathBuf)> {
        let each = self.modules.iter().flat_map(|module| {
            let files = leftovers::find(&site.on_disk.join(module), Some(pom::FILE), is_wanted);
            files.into_iter().map(|file| (module.clone(), file))
        });
        each.collect()
    }

    /// A narrowed run follows a whole one in its tree, or starts in a new tree.
    fn start(
        &self,
        site: &Site<'_>,
        call: &Call,
        only: &[&TestResult],
        mut stale: Vec<PathBuf>,
    ) -> Invocation {
        for module in self.rebuilt.iter().filter(|_| only.is_empty()) {
            stale.extend(COMPILED.map(|name| site.on_disk.join(module).join("target").join(name)));
        }
        leftovers::removing(self.in_reactor(site, &narrowed(call, only)).transcribed(), stale, site)
    }

    fn in_reactor(&self, site: &Site<'_>, call: &Call) -> Invocation {
        let Reactor::Joined { suppliers, own } = &self.reactor else {
            return Invocation::new(call.line(FLAGS));
        };
        let own = quote(&format!(":{}", own.join(",:")));
        let added = format!("{FLAGS} -f {} -pl {own} -am", site.out_file(JOINING_POM));
        let builds = suppliers.iter().map(String::as_str).chain([site.tier_root]);
        Invocation::new(call.line(&added))
            .with_file(JOINING_POM, &joining_pom(site, builds))
            .with_env("MAVEN_BASEDIR", site.tree.join(site.tier_root))
    }
}

/// A module's path must be relative, and the root is its own parent.
fn joining_pom<'a>(site: &Site<'_>, builds: impl Iterator<Item = &'a str>) -> String {
    let real = dunce::canonicalize(site.out).unwrap_or_default();
    let up = "../".repeat(site.out.components().count().max(real.components().count()));
    let modules = builds.map(|build| {
        let path =
            site.tree.join(build).to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
        format!("<module>{up}{}</module>", path.trim_start_matches('/'))
    });
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>truegreen</groupId>\
         <artifactId>joined</artifactId><version>0</version><packaging>pom</packaging>\
         <modules>{}</modules></project>",
        modules.collect::<String>()
    )
}

/// The call for at least those tests. A module that has none of them is no error.
fn narrowed(call: &Call, only: &[&TestResult]) -> Call {
    let Some(selectors) = Selector::each(only) else { return call.clone() };
    let mut call = call.clone().without(&["-Dtest", "-Dit.test"]);
    let has_failsafe = call.has(&["verify", "integration-test"]);
    let mut words = Vec::new();
    for (task, option, plugin) in [("", "test", "surefire"), (FAILSAFE, "it.test", FAILSAFE)] {
        let own = selectors.iter().filter(|selector| selector.task == task);
        let patterns: BTreeSet<String> = own.flat_map(|it| it.patterns('#')).collect();
        if !patterns.is_empty() || has_failsafe {
            let patterns = Vec::from_iter(patterns).join(",");
            words.push(format!(
                "-D{option}={}",
                if patterns.is_empty() { "None" } else { &patterns }
            ));
            words.push(format!("-D{plugin}.failIfNoSpecifiedTests=false"));
        }
    }
    // Older versions know the setting by these names.
    words.push("-DfailIfNoTests=false".to_owned());
    words.extend(has_failsafe.then(|| "-Dit.failIfNoSpecifiedTests=false".to_owned()));
    call.arguments.extend(words.iter().map(|word| Word::plain(word)));
    call
}

fn is_report(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("TEST-") && name.ends_with(".xml")
}

fn is_coverage(file: &Path) -> bool {
    file.ends_with("jacoco.xml")
}

impl Runner for Maven {
    fn name(&self) -> &'static str {
        "maven"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.start(site, &self.call, only, Vec::new())
    }

    /// JaCoCo adds to the record of earlier runs.
    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let is_stale = |file: &Path| {
            (is_coverage(file) || file.extension().is_some_and(|ending| ending == "exec"))
                && file.iter().any(|part| part == "target")
        };
        let stale = self.find(site, is_stale).into_iter().map(|(_, file)| file).collect();
        Some(self.start(site, self.covered.as_ref()?, only, stale))
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        self.sources.coverage(site, &self.find(site, is_coverage))
    }

    fn survey(&self, site: &Site<'_>) -> Vec<String> {
        leftovers::survey(self.find(site, is_report).into_iter().map(|(_, file)| file))
    }

    fn read(&self, site: &Site<'_>, surveyed: &[String]) -> Report {
        let mut report = Report::default();
        for (module, file) in self.find(site, is_report) {
            let mut part = leftovers::read_if_fresh(&file, surveyed);
            let is_failsafe = file.iter().any(|folder| folder == "failsafe-reports");
            for test in part.tests.iter_mut().filter(|_| is_failsafe) {
                test.suite = format!("{FAILSAFE}{SEPARATOR}{}", test.suite);
            }
            results::tidy(&mut part, &self.sources, |_| module.clone(), site);
            report.absorb(part);
        }
        output::add_to(&mut report, site, matches!(self.reactor, Reactor::Own));
        report
    }

    fn exit_code_is_final(&self) -> bool {
        false
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        compiler::errors(report)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(narrowed(&self.call, &[test]).line(""))
    }
}
