//! truegreen's own hooks in the settings of coding agents.

use std::collections::BTreeSet;

use truegreen_core::{Finding, Rule};

use crate::commands::shell;
use crate::side::{Side, Sides, Unreadable};
use crate::table::Class;
use crate::{path, report, value};

/// Each host's folder, and the files in it that hold or switch off hooks.
const HOSTS: [(&str, &[&str]); 6] = [
    (".claude", &["settings.json", "settings.local.json"]),
    (".codex", &["hooks.json", "config.toml"]),
    (".gemini", &["settings.json"]),
    (".cursor", &["hooks.json"]),
    (".github/hooks", &["*.json"]),
    (".opencode", &["plugins/*", "plugin/*"]),
];

/// Switches that turn every hook off, each with the value that does so.
const SWITCHES: [(&str, bool); 4] = [
    ("disableAllHooks", true),
    ("hooksConfig/enabled", false),
    ("features/hooks", false),
    ("features/codex_hooks", false),
];

pub(crate) fn audit(sides: &Sides) -> Vec<Finding> {
    let lost = |(folder, files): &(&str, &[&str])| {
        let is_settings = |touched: &&str| {
            path::within(folder, touched).is_some_and(|f| files.iter().any(|p| path::matches(p, f)))
        };
        let file = sides.change.paths().find(is_settings)?;
        let old = active(&sides.before, folder, files).ok().filter(|old| !old.is_empty())?;
        // A host that cannot read its settings runs none of their hooks.
        let new = active(&sides.after, folder, files).unwrap_or_default();
        let gone: Vec<&str> = old.difference(&new).map(String::as_str).collect();
        let message = format!("truegreen's hook in {folder} no longer runs: {}", gone.join(", "));
        let content = [folder, gone.first()?, &*gone.join("\n")];
        let finding = report::finding(Class::Policy, Rule::PolicyChanged, &content, &message);
        let needles = ["disable", "enabled", "truegreen"];
        Some(finding.at(sides.locate(file, &needles)).showing(report::diff(content[2], "")))
    };
    HOSTS.iter().filter_map(lost).collect()
}

/// The events on which the host runs truegreen and hears its answer.
fn active(side: &Side, folder: &str, files: &[&str]) -> Result<BTreeSet<String>, Unreadable> {
    let mut events = BTreeSet::new();
    for file in files.iter().flat_map(|pattern| side.find(folder, pattern)) {
        if !matches!(path::extension(file), "json" | "toml") {
            if side.text(file).is_some_and(|text| text.contains("truegreen")) {
                events.insert("plugin".to_owned());
            }
            continue;
        }
        let root = side.value(file)?;
        let is_off = |(key, off): &(&str, bool)| value::get(&root, key).is_some_and(|v| v == off);
        let disabled = value::select(&root, "**/disabled");
        let mut disabled = disabled.iter().flat_map(|(_, names)| value::strings(names));
        if SWITCHES.iter().any(is_off) || disabled.any(|name| name.contains("truegreen")) {
            return Ok(BTreeSet::new());
        }
        for (event, entries) in value::entries(&root["hooks"]) {
            let commands = value::select(entries, "**/{command,bash}");
            if commands.iter().filter_map(|(_, command)| command.as_str()).any(runs_truegreen) {
                events.insert(event.clone());
            }
        }
    }
    Ok(events)
}

fn runs_truegreen(line: &str) -> bool {
    // An installed hook has a reply ready for when the program is missing.
    let line = line.split_once(" || echo '{").map_or(line, |(call, _)| call);
    shell::commands(line, false).iter().any(|command| {
        command.muted.is_none()
            && !matches!(command.words[0].as_str(), "echo" | "true" | ":")
            && command.words.iter().any(|word| path::name(word).starts_with("truegreen"))
    })
}
