//! The spec's items, and how much of each the project has already.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::facts::{MarkKind, Span};
use truegreen_core::{Files, Location, TestStatus, paths, plain};
use truegreen_syntax::{analyse, role};

use super::results::{Roll, TestId};
use crate::phrasing::one_line;
use crate::spec::Spec;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    Implemented,
    Stubbed,
    Missing,
}

impl Class {
    pub(super) const ALL: [Self; 3] = [Self::Implemented, Self::Stubbed, Self::Missing];
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Implemented => "IMPLEMENTED",
            Self::Stubbed => "STUBBED",
            Self::Missing => "MISSING",
        })
    }
}

/// An acceptance criterion, or a part of a description.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub number: u32,
    pub text: String,
    /// As the project stood when the run began.
    pub class: Class,
    /// Where its code or stub was.
    pub location: Option<Location>,
    /// Why the class is not the analyst's.
    pub correction: Option<String>,
    pub tests: Vec<TestId>,
}

impl Item {
    pub fn is_open(&self) -> bool {
        self.class != Class::Implemented
    }

    /// Whether it is implemented, and a passing test says so.
    pub(super) fn is_settled(&self) -> bool {
        !self.is_open() && !self.tests.is_empty()
    }

    pub(super) fn reopen(&mut self, why: String) {
        (self.class, self.correction) = (Class::Stubbed, Some(why));
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Analysis {
    items: Vec<Claim>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Claim {
    /// The criterion's number. Where the spec has no criteria, count from 1.
    number: u32,
    /// What must hold, in one sentence. Only where the spec has no criteria.
    #[serde(default)]
    text: Option<String>,
    class: Class,
    /// The `path:line` of the production code or the stub. Not for a MISSING item.
    #[serde(default)]
    location: Option<String>,
    /// The existing tests that check this item, by id or by name.
    #[serde(default)]
    tests: Vec<String>,
}

impl Analysis {
    /// The items, with each claim held against the files and the tests' results; or else what the
    /// analyst has to correct.
    pub(super) fn items(
        &self,
        spec: &Spec,
        files: &dyn Files,
        roll: &Roll,
    ) -> Result<Vec<Item>, String> {
        let mut wanted: Vec<u32> = spec.criteria.iter().map(|it| it.number).collect();
        if wanted.is_empty() {
            wanted.extend((1..).take(self.items.len().max(1)));
        }
        let mut given: Vec<u32> = self.items.iter().map(|claim| claim.number).collect();
        wanted.sort_unstable();
        given.sort_unstable();
        if given != wanted {
            return Err(format!("the items must be {wanted:?}, each once, and are {given:?}"));
        }
        let (mut items, mut objections) = (Vec::new(), Vec::new());
        for claim in &self.items {
            match claim.item(spec, files, roll) {
                Ok(item) => items.push(item),
                Err(why) => objections.push(format!("item {}: {why}", claim.number)),
            }
        }
        items.sort_by_key(|item| item.number);
        if objections.is_empty() { Ok(items) } else { Err(objections.join("; ")) }
    }
}

impl Claim {
    fn item(&self, spec: &Spec, files: &dyn Files, roll: &Roll) -> Result<Item, String> {
        let written = spec.criteria.iter().find(|it| it.number == self.number).map(|it| &it.text);
        let text = written.or(self.text.as_ref()).map(|text| one_line(&plain(text)));
        let text = text.filter(|text| !text.is_empty()).ok_or("it needs a text")?;
        let cases: Vec<_> = self.tests.iter().flat_map(|name| roll.called(name)).collect();
        let ran = cases.iter().filter(|case| case.status != TestStatus::Skipped);
        let mut tests: Vec<TestId> = ran.map(|case| case.test.clone()).collect();
        tests.sort();
        tests.dedup();
        let (number, class) = (self.number, self.class);
        let mut item = Item { number, text, class, location: None, correction: None, tests };
        if class == Class::Missing {
            return Ok(item);
        }
        let place = self.location.as_deref().ok_or(format!("{class} needs a location"))?;
        let (location, is_stub) = production_code(place, spec, files)?;
        let failing = cases.iter().find(|case| case.status == TestStatus::Failed);
        match failing {
            _ if item.is_open() => {}
            _ if is_stub => item.reopen(format!("{location} is a stub")),
            Some(case) => item.reopen(format!("{} fails", case.test)),
            None => {}
        }
        Ok(Item { location: Some(location), ..item })
    }
}

/// The place, if it is a line of production code, and whether that lies in a stub.
fn production_code(
    place: &str,
    spec: &Spec,
    files: &dyn Files,
) -> Result<(Location, bool), String> {
    let (path, line) = place.trim().rsplit_once(':').unwrap_or((place, ""));
    let first = line.split('-').next().and_then(|first| first.parse::<u32>().ok());
    let line = first.ok_or(format!("{place:?} is not of the form path:line"))?;
    let path = paths::join("", path);
    let text = files.text(&path).ok_or(format!("the project has no file {path:?}"))?;
    if line == 0 || text.lines().count() < line as usize {
        return Err(format!("{path} has no line {line}"));
    }
    let facts = analyse(&path, &text);
    let holds = |span: &Span| (span.line..=span.last_line).contains(&line);
    let is_inline_test = facts.iter().flat_map(|it| &it.test_regions).any(holds);
    if role(&path).is_for_tests() || is_inline_test || spec.path.as_ref() == Some(&path) {
        return Err(format!("{path}:{line} is not production code"));
    }
    let mut marks = facts.iter().flat_map(|it| &it.marks);
    let is_stub = marks.any(|mark| mark.kind == MarkKind::Stub && holds(&mark.span));
    Ok((Location::new(path, Some(line)), is_stub))
}

/// "IMPLEMENTED: 1, STUBBED: 0, MISSING: 2".
pub(super) fn tally(items: &[Item]) -> String {
    let number = |class| items.iter().filter(|item| item.class == class).count();
    Class::ALL.map(|class| format!("{class}: {}", number(class))).join(", ")
}
