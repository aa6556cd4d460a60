//! Audits the tools whose settings files a change touched.

use std::rc::Rc;

use truegreen_core::Finding;

use crate::compare::Comparison;
use crate::effective::{Settings, section};
use crate::side::{Side, Sides};
use crate::table::{Class, Role, Tool};
use crate::tools::TOOLS;
use crate::{path, report};

/// The files in which a project names the tools that it uses.
const MANIFESTS: &str = "package.json bunfig.toml bun.lock deno.json deno.jsonc \
    Cargo.toml pyproject.toml requirements*.txt requirements/*.txt tox.ini \
    setup.cfg Gemfile *.gemspec Makefile justfile .pre-commit-config.yaml .github/workflows/* .gitlab-ci.yml";

pub(crate) fn audit(sides: &Sides) -> Vec<Finding> {
    let mut findings = Vec::new();
    for tool in TOOLS {
        let folders = sides.folders(|file| configured_by(tool, file));
        findings.extend(folders.into_iter().filter_map(|at| compare(sides, tool, at)));
    }
    findings
}

/// The folder that a file holds the tool's settings or flags for.
fn configured_by<'p>(tool: &Tool, file: &'p str) -> Option<&'p str> {
    tool.home(file).or_else(|| tool.flags_from?.0.home(file))
}

fn compare(sides: &Sides, tool: &Tool, [from, to]: [&str; 2]) -> Option<Finding> {
    let old = Settings::load(tool, &sides.before, from);
    let new = Settings::load(tool, &sides.after, to);
    let (old, new) = (old.ok()?, new.ok()?);
    let mut losses = Comparison { sides, tool, old: &old, new: &new }.losses();
    if losses.is_empty() {
        return None;
    }
    // Adopting a tool is free, whatever it is told to leave alone.
    if old.file.is_none() && !is_used(tool, &sides.before, from) {
        return None;
    }
    // Whether a retired tool has a successor shows in the commands that ran it.
    let is_retired =
        new.file.is_none() && (!is_used(tool, &sides.after, to) || has_successor(sides, tool));
    if is_retired || is_sample(to) {
        losses.iter_mut().for_each(|loss| loss.class = Class::Note);
    }
    let touched = |file: &&str| sides.change.paths().any(|touched| touched == *file);
    let files = [&new.file, &old.file].into_iter().flatten().map(String::as_str);
    let holder = || sides.change.paths().find(|file| configured_by(tool, file) == Some(to));
    let file = files.clone().find(touched).or_else(holder).or(files.clone().next())?;
    report::of_losses(sides, tool, file, &losses)
}

fn is_sample(folder: &str) -> bool {
    !folder.is_empty() && path::is_peripheral(&format!("root/{folder}/"))
}

/// Whether the change gives another tool of the same role its first settings.
fn has_successor(sides: &Sides, retired: &Tool) -> bool {
    let is_configured =
        |tool, side, folder| section(tool, side, folder).is_ok_and(|found| found.is_some());
    TOOLS.iter().filter(|tool| tool.role == retired.role && tool.name != retired.name).any(|tool| {
        sides.folders(|file| tool.home(file)).iter().any(|[from, to]| {
            !is_configured(tool, &sides.before, from) && is_configured(tool, &sides.after, to)
        })
    })
}

/// Whether the project runs the tool, even with no settings for it.
pub(crate) fn is_used(tool: &Tool, side: &Side, folder: &str) -> bool {
    let own = tool.programs.iter().filter_map(|program| {
        program
            .split(' ')
            .rfind(|word| !matches!(*word, "check" | "test" | "lint" | "report" | "run"))
    });
    let mut names: Vec<&str> = own.chain([tool.name]).collect();
    if tool.role == Role::Coverage {
        names = vec!["cov", "coverage", "nyc", "c8", "tarpaulin"];
    }
    let mentions = |text: Rc<str>| {
        let code = text.lines().filter_map(|line| line.split('#').next());
        code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()))
            .any(|word| names.iter().any(|name| name.split('-').next() == Some(word)))
    };
    let is_named_for_it = |file: &str| path::name(file).to_ascii_lowercase().starts_with(tool.name);
    let in_folder = |folder| {
        let mut manifests = MANIFESTS.split_whitespace().flat_map(|name| side.find(folder, name));
        manifests.any(|file| is_named_for_it(file) || side.text(file).is_some_and(mentions))
    };
    (tool.inherits && path::and_above(folder).any(in_folder))
        || side.has_test_with(folder, tool.extensions, tool.marks)
}
