//! What runs a test project, and the flags that each such platform takes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, TestResult, pattern};

use super::solution;
use crate::layout::{and_above, join};
use crate::script::quote;

static SWITCHED_ON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(testingplatformdotnettestsupport|usevstest)[^>]*>\s*true"));
static NATIVE_RUNNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?mi)^[^/\n]*"runner"\s*:\s*"Microsoft\.Testing\.Platform""#));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Platform {
    VsTest,
    /// Microsoft.Testing.Platform, on which each framework brings its own flags.
    Testing(Framework),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framework {
    Xunit,
    TUnit,
    /// MSTest and NUnit, which keep VSTest's filters.
    Bridged,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Abilities {
    pub platform: Platform,
    pub writes_trx: bool,
    pub collects_coverage: bool,
}

/// Whether `global.json` has `dotnet test` itself speak to Microsoft.Testing.Platform.
pub(super) fn is_native(files: &dyn Files, root: &str) -> bool {
    let nearest = and_above(root).find_map(|folder| files.text(&join(folder, "global.json")));
    nearest.is_some_and(|text| NATIVE_RUNNER.is_match(&text))
}

impl Abilities {
    pub(super) fn of(files: &dyn Files, project: &str, is_native: bool) -> Self {
        let settings = solution::settings(files, project);
        let has =
            |package: &str| ['"', '\''].iter().any(|q| settings.contains(&format!("{q}{package}")));
        let is_on =
            |name: &str| SWITCHED_ON.captures_iter(&settings).any(|found| &found[1] == name);
        let is_bundle = has("tunit") || (has("mstest.sdk") && !is_on("usevstest"));
        if !(is_native || is_bundle || is_on("testingplatformdotnettestsupport")) {
            let collects_coverage = has("coverlet.collector");
            return Self { platform: Platform::VsTest, writes_trx: true, collects_coverage };
        }
        let framework = match () {
            () if has("xunit.v3") => Framework::Xunit,
            () if has("tunit") => Framework::TUnit,
            () => Framework::Bridged,
        };
        let is_bundle = is_bundle || has("mstest\"");
        Self {
            platform: Platform::Testing(framework),
            // NUnit's adapter is the one that is known to come without a reporter.
            writes_trx: !has("nunit") || has("microsoft.testing.extensions.trxreport"),
            collects_coverage: is_bundle || has("microsoft.testing.extensions.codecoverage"),
        }
    }
}

impl Platform {
    /// The prefix makes each report's name tell its target framework.
    pub(super) fn report_flags(self) -> &'static str {
        match self {
            Self::VsTest => "--logger 'trx;LogFilePrefix=run'",
            Self::Testing(Framework::Xunit) => "--report-xunit-trx",
            Self::Testing(_) => "--report-trx",
        }
    }

    pub(super) fn coverage_flags(self) -> &'static str {
        match self {
            Self::VsTest => "--collect 'XPlat Code Coverage'",
            Self::Testing(_) => "--coverage --coverage-output-format cobertura",
        }
    }

    pub(super) fn coverage_package(self) -> &'static str {
        match self {
            Self::VsTest => "coverlet.collector",
            Self::Testing(_) => "Microsoft.Testing.Extensions.CodeCoverage",
        }
    }

    /// The flags that run at least `only`, among the tests that the project's `own` filter lets run.
    pub(super) fn selection(self, only: &[&TestResult], own: Option<&str>) -> Vec<String> {
        let names: Option<BTreeSet<Name>> = only.iter().map(|test| Name::of(test)).collect();
        let names = names.filter(|_| self != Self::Testing(Framework::TUnit)).unwrap_or_default();
        let mut flags = Vec::new();
        if self == Self::Testing(Framework::Xunit) {
            flags.extend(names.iter().map(|name| format!("--filter-method {}", name.wildcard())));
            flags.extend(own.map(|own| format!("--filter {}", quote(own))));
        } else {
            let any = Vec::from_iter(names.iter().map(Name::condition)).join("|");
            let filter = match own {
                Some(own) if any.is_empty() => Some(own.to_owned()),
                Some(own) => Some(format!("({own})&({any})")),
                None => Some(any).filter(|any| !any.is_empty()),
            };
            flags.extend(filter.map(|filter| format!("--filter {}", quote(&filter))));
        }
        // To this platform, a project that holds none of the tests has failed.
        if self != Self::VsTest && !names.is_empty() {
            flags.push("--ignore-exit-code 8".to_owned());
        }
        flags
    }
}

/// A test's qualified name, as far as every framework spells it alike and no filter needs it escaped.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    start: String,
    is_whole: bool,
}

impl Name {
    fn of(test: &TestResult) -> Option<Self> {
        let full = format!("{}.{}", test.suite, test.names.first().map_or("", String::as_str));
        let is_plain = |c: char| c.is_alphanumeric() || "_.+".contains(c);
        let start = full.split(|c| !is_plain(c)).next().filter(|_| !test.suite.is_empty())?;
        let is_whole = start == full && !test.names.is_empty();
        (!start.is_empty()).then(|| Self { start: start.to_owned(), is_whole })
    }

    fn condition(&self) -> String {
        format!("FullyQualifiedName{}{}", if self.is_whole { '=' } else { '~' }, self.start)
    }

    fn wildcard(&self) -> String {
        quote(&format!("{}{}", self.start, if self.is_whole { "" } else { "*" }))
    }
}
