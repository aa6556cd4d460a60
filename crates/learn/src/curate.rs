//! Looks over the installed skills for overlap, broken front matter and credentials. It changes nothing.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::{count, plain};
use truegreen_secrets as secrets;

use crate::catalog::{self, Skill};
use crate::comparison::MOST_QUOTED_STEPS;
use crate::front_matter::SKILL_FILE;
use crate::{Action, Library, Scope, disk};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Curation {
    skills: Vec<Listed>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) merges: Vec<Merge>,
    #[serde(skip)]
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Listed {
    name: String,
    scope: Scope,
    path: PathBuf,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Finding {
    /// `secret`, `front_matter`, `unread` or `overlap`.
    pub kind: &'static str,
    pub skill: String,
    pub path: String,
    pub message: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Merge {
    pub into: String,
    /// It is kept.
    pub from: String,
    /// The steps that a merge would bring over. With none, there is only a deletion to propose.
    pub steps: Vec<String>,
    pub command: String,
}

impl Library {
    /// truegreen's own skills are left out.
    pub fn curate(&self) -> Curation {
        let mut skills = catalog::installed(&self.places);
        skills.retain(|skill| !skill.is_bundled);
        let mut findings: Vec<_> = skills.iter().flat_map(|skill| self.faults(skill)).collect();
        let mut merges = Vec::new();
        let is_wanted =
            |skill: &&Skill| self.require_wanted(&skill.name, skill.document.description()).is_ok();
        let wanted: Vec<_> = skills.iter().filter(is_wanted).collect();
        for (index, a) in wanted.iter().enumerate() {
            for b in wanted[index + 1..].iter().filter(|b| overlap(a, b)) {
                let share = 100.0 * a.procedure.overlap(&b.procedure);
                let message = format!(
                    "has {share:.0}% of its words in common with {}",
                    self.places.show(&b.folder)
                );
                findings.push(self.finding("overlap", a, SKILL_FILE, &message));
                merges.extend(self.merge(a, b));
            }
        }
        let text = text(skills.len(), &findings, &merges);
        let listed = |Skill { name, scope, folder, .. }| Listed { name, scope, path: folder };
        Curation { skills: skills.into_iter().map(listed).collect(), findings, merges, text }
    }

    fn faults(&self, skill: &Skill) -> Vec<Finding> {
        let mut found: Vec<_> = skill
            .faults
            .iter()
            .map(|fault| self.finding("front_matter", skill, SKILL_FILE, fault))
            .collect();
        let entries = disk::entries(&skill.folder).unwrap_or_else(|error| {
            found.push(self.finding("unread", skill, "", &error.to_string()));
            Vec::new()
        });
        let mut unread = Vec::new();
        for (path, _) in entries {
            let mut add =
                |kind, message: &str| found.push(self.finding(kind, skill, &path, message));
            match disk::text(&skill.folder.join(&path)) {
                _ if secrets::is_secret_file(&path) => {
                    add("secret", "it is a file for credentials")
                }
                Ok(text) => secrets::find(&text)
                    .iter()
                    .for_each(|secret| add("secret", &secret.to_string())),
                Err(why) => unread.push(format!("{path} {why}")),
            }
        }
        // A skill may hold dozens of fonts or pictures.
        if let Some(first) = unread.first() {
            let message = format!("{} not searched, as {first}", count(unread.len(), "file"));
            found.push(self.finding("unread", skill, "", &message));
        }
        found
    }

    fn finding(&self, kind: &'static str, skill: &Skill, file: &str, message: &str) -> Finding {
        let path = self.places.show(&skill.folder.join(file));
        Finding { kind, skill: skill.name.clone(), path, message: secrets::redact(message, &[]) }
    }

    /// Into the one that has more of its own, unless the user has said no to that.
    fn merge(&self, a: &Skill, b: &Skill) -> Option<Merge> {
        let (only_a, only_b) = (a.procedure.beyond(&b.procedure), b.procedure.beyond(&a.procedure));
        let (into, from, steps) =
            if only_a.len() >= only_b.len() { (a, b, only_b) } else { (b, a, only_a) };
        let (action, subject, command) = match steps.is_empty() {
            true => {
                (Action::Delete, from, format!("truegreen learn propose --delete {}", from.name))
            }
            false => (
                Action::Merge,
                into,
                format!("truegreen learn propose DRAFTS/{} --merge {}", into.name, from.name),
            ),
        };
        let declined = self.records.declined(&self.places.root);
        let is_declined = declined.iter().any(|no| no.action == action && no.name == subject.name);
        let steps = steps.iter().map(|step| secrets::redact(step, &[])).collect();
        let merge = Merge { into: into.name.clone(), from: from.name.clone(), steps, command };
        (!self.settings.is_off && !is_declined && a.name != b.name).then_some(merge)
    }
}

/// A skill that was copied for each host is one skill, for as long as the copies agree.
fn overlap(a: &Skill, b: &Skill) -> bool {
    match a.name == b.name {
        true => a.document.body != b.document.body,
        false => a.procedure.is_like(&b.procedure),
    }
}

fn text(skills: usize, findings: &[Finding], merges: &[Merge]) -> String {
    let mut lines = vec![format!(
        "{} in {}. Nothing was changed.",
        count(findings.len(), "finding"),
        count(skills, "skill")
    )];
    lines.extend(
        findings
            .iter()
            .map(|Finding { kind, path, message, .. }| format!("  {kind}  {path}: {message}")),
    );
    for Merge { into, from, steps, command } in merges {
        lines.push(String::new());
        lines.push(match steps.len() {
            0 => format!("{into} has every step of {from}. To propose deleting that:"),
            number => format!(
                "{from} could be merged into {into}, and kept. It has {} of its own:",
                count(number, "step")
            ),
        });
        lines.extend(steps.iter().take(MOST_QUOTED_STEPS).map(|step| format!("  - {step}")));
        lines.extend((steps.len() > MOST_QUOTED_STEPS).then(|| "  - …".to_owned()));
        lines.push(format!("  {command}"));
    }
    lines.iter().map(|line| plain(line).replace('\n', " ")).collect::<Vec<_>>().join("\n")
}
