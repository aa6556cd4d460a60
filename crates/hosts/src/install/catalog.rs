//! The skills that are built into the program, with their slash commands and subagents.

use super::error::{Error, Result};

/// Every file under `skills/`, by its path from there. The build script lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/skills.rs"));

pub(super) struct Asset {
    pub skill: &'static str,
    /// From the skill's folder.
    pub path: &'static str,
    pub text: &'static str,
}

/// A slash command or a subagent, which each host wants in a form of its own.
pub(super) struct Prompt<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub body: &'a str,
    /// Whether a subagent is given no tool that can write.
    pub only_reads: bool,
}

pub(super) fn assets() -> impl Iterator<Item = Asset> {
    FILES.iter().filter_map(|(path, text)| {
        path.split_once('/').map(|(skill, path)| Asset { skill, path, text })
    })
}

/// Refuses a name that is no skill's.
pub(super) fn verify(names: &[String]) -> Result<()> {
    let known: Vec<_> =
        assets().filter(|file| file.path == "SKILL.md").map(|file| file.skill).collect();
    match names.iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(Error::UnknownSkill { name: name.clone(), known: known.join(", ") }),
        None => Ok(()),
    }
}

impl Asset {
    /// The prompt that this file holds, if it is in the skill's `folder`.
    pub(super) fn prompt_in(&self, folder: &str) -> Option<Prompt<'static>> {
        let name = self.path.strip_prefix(folder)?.strip_prefix('/')?.strip_suffix(".md")?;
        let (head, body) = self.text.strip_prefix("---")?.split_once("\n---")?;
        let description = head.lines().find_map(|line| line.strip_prefix("description: "))?;
        let only_reads = head.lines().any(|line| line == "readonly: true");
        Some(Prompt { name, description, body: body.trim_start(), only_reads })
    }
}

impl Prompt<'_> {
    /// With front matter: the description, after the given `lines`.
    pub(super) fn markdown(&self, lines: &str) -> String {
        let description = serde_json::Value::from(self.description);
        format!("---\n{lines}description: {description}\n---\n\n{}", self.body)
    }

    /// `for_a_reader` are the lines by which the host withholds the tools that can write.
    pub(super) fn named_markdown(&self, for_a_reader: &str) -> String {
        let limits = if self.only_reads { for_a_reader } else { "" };
        self.markdown(&format!("name: {}\n{limits}", self.name))
    }
}
