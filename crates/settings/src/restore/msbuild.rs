//! Restores what decides which tests `dotnet test` runs: filters, compiled files and listed projects.

use std::ops::Range;

use truegreen_core::FileChange;

use super::{Draft, essence};
use crate::path;
use crate::read::xml::{self, Element};
use crate::value::lists;

const FILTERS: &str = "VSTestTestCaseFilter TestCaseFilter TestingPlatformCommandLineArguments";
const PROJECTS: &str = "csproj fsproj vbproj";

pub(super) fn restore(draft: &mut Draft) {
    for file in
        draft.sides.change.files.iter().filter(|it| !it.after().is_some_and(path::is_foreign))
    {
        let kind = path::extension(file.path());
        match (file.before(), file.after(), kind) {
            (Some(from), Some(to), "sln" | "slnx") => solution(draft, from, to),
            (Some(gone), None, _) if lists(PROJECTS, kind) && has_lost_its_tests(draft, gone) => {
                draft.set(gone, draft.sides.before.text(gone).map(|text| text.to_string()));
                None
            }
            // A project that the change added has nothing to go back to. Shared settings reach old ones.
            (None, _, _) if lists(PROJECTS, kind) => None,
            (from, Some(to), _)
                if lists(PROJECTS, kind) || lists("props targets runsettings", kind) =>
            {
                selection(draft, from, to)
            }
            _ => None,
        };
    }
}

/// Whether a test project's tests were deleted with it, and so come back in the replay.
fn has_lost_its_tests(draft: &Draft, project: &str) -> bool {
    draft.sides.change.files.iter().any(|file| {
        matches!(file, FileChange::Deleted(path)
            if path::is_test(path) && path::within(path::folder(project), path).is_some())
    })
}

/// The children of the groups of a project, or of the sections of a `.runsettings` file.
fn settings(root: &Element) -> impl Iterator<Item = (&Element, &Element)> {
    root.children.iter().flat_map(|group| group.children.iter().map(move |own| (group, own)))
}

fn compiled(element: &Element, attribute: &str) -> Option<String> {
    let value = (element.name == "Compile").then(|| element.value())?;
    Some(value[attribute].as_str()?.replace('\\', "/"))
}

fn selection(draft: &mut Draft, from: Option<&str>, to: &str) -> Option<()> {
    let (base, text) = (from.and_then(|from| draft.sides.before.text(from)), draft.text(to)?);
    let base = base.unwrap_or_else(|| "<Project/>".into());
    let (old, new) = (xml::root(&base).ok()?, xml::root(&text).ok()?);
    let is_in = |root: &Element, own: &Element| {
        settings(root)
            .any(|(_, it)| it.name == own.name && essence(&it.value()) == essence(&own.value()))
    };
    let folder = path::folder(from.unwrap_or(to));
    let is_test = |file: &str| path::serves_tests(&path::join(folder, file));
    let was_tested = lists(PROJECTS, path::extension(to)) && is_test("any");
    let narrows = |own: &Element| {
        lists(FILTERS, &own.name)
            || (own.name == "IsTestProject"
                && was_tested
                && own.text.trim().eq_ignore_ascii_case("false"))
            || compiled(own, "Remove").is_some_and(|file| {
                is_test(&file) && !path::is_peripheral(&file) && path::serves_tests(to)
            })
    };
    let added = settings(&new).filter(|(_, own)| narrows(own) && !is_in(&old, own));
    let mut edits: Vec<(Range<usize>, String)> =
        added.map(|(_, own)| (own.span.clone(), String::new())).collect();
    let has_lost_one = !edits.is_empty();

    for (group, own) in settings(&old).filter(|(_, own)| !is_in(&new, own)) {
        // F# compiles only what it lists.
        let is_unlisted = compiled(own, "Include").is_some_and(|file| {
            let path = path::join(folder, &file);
            let mut listed = settings(&new).filter_map(|(_, it)| compiled(it, "Include"));
            file.ends_with(".fs")
                && is_test(&file)
                && draft.sides.change.follow(&path) == path
                && !listed.any(|other| other == file)
        });
        let is_replaced =
            has_lost_one && (lists(FILTERS, &own.name) || own.name == "IsTestProject");
        if is_unlisted || is_replaced {
            // Files are compiled in order, and the last one may be the entry point.
            let kin = settings(&new)
                .filter(|(other, it)| other.name == group.name && it.name == own.name);
            let at = kin.last()?.1.span.start;
            edits.push((at..at, base[own.span.clone()].to_owned()));
        }
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut restored = text;
    edits.into_iter().rev().for_each(|(span, source)| restored.replace_range(span, &source));
    draft.set(to, Some(restored));
    Some(())
}

/// Lists again the test projects that the change took out, and that have not moved.
fn solution(draft: &mut Draft, from: &str, to: &str) -> Option<()> {
    let (base, mut text) = (draft.sides.before.text(from)?, draft.text(to)?);
    let has_same_form = path::extension(from) == path::extension(to);
    for line in base.lines().filter(|_| has_same_form) {
        let mut quoted = line.split('"');
        let Some(listed) = quoted.find(|it| lists(PROJECTS, path::extension(it))) else { continue };
        let relative = listed.replace('\\', "/");
        let project = path::join(path::folder(from), &relative);
        let is_there = draft.sides.after.contains(&project) || has_lost_its_tests(draft, &project);
        let has_moved = draft.sides.change.follow(&project) != project;
        if !is_there
            || has_moved
            || !path::serves_tests(&project)
            || text.replace('\\', "/").contains(&relative)
        {
            continue;
        }
        text = match quoted.nth(1).filter(|_| line.starts_with("Project(")) {
            Some(id) => {
                const SECTION: &str =
                    "GlobalSection(ProjectConfigurationPlatforms) = postSolution\n";
                let own = base.lines().filter(|it| it.trim_start().starts_with(&format!("{id}.")));
                let builds = String::from_iter(own.map(|line| format!("{line}\n")));
                let text =
                    text.replacen("\nGlobal\n", &format!("\n{line}\nEndProject\nGlobal\n"), 1);
                text.replacen(SECTION, &format!("{SECTION}{builds}"), 1)
            }
            None => text.replacen(
                "</Solution>",
                &format!("<Project Path=\"{listed}\" />\n</Solution>"),
                1,
            ),
        };
    }
    draft.set(to, Some(text));
    Some(())
}
