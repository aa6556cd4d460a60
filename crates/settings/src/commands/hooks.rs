//! The commands that Git hooks run, through pre-commit, lefthook, husky or package.json.

use super::runs::{Collector, Context};
use super::scripts::quoted;
use crate::path;
use crate::value::{self, Value};

const PRE_COMMIT: &str = ".pre-commit-config.yaml";
const LEFTHOOK: [&str; 3] = [
    "lefthook.{yml,yaml,toml,json,jsonc}",
    ".lefthook.{yml,yaml,toml,json,jsonc}",
    ".config/lefthook.{yml,yaml,toml,json,jsonc}",
];
const FOLDERS: [&str; 2] = [".husky", ".githooks"];

pub(super) fn is_hook_file(file: &str) -> bool {
    [PRE_COMMIT, "package.json"].contains(&file)
        || LEFTHOOK.iter().any(|pattern| path::matches(pattern, file))
        || FOLDERS.contains(&path::folder(file))
}

pub(super) fn collect(collector: &mut Collector) {
    let side = collector.side;
    let context = |file: &str, hook: &str| Context::new(file, "", format!("hook `{hook}`"));
    pre_commit(collector, &side.value_or_null(PRE_COMMIT));
    for file in LEFTHOOK.iter().flat_map(|pattern| side.find("", pattern)) {
        for (name, hook) in value::entries(&side.value_or_null(file)) {
            let outer =
                context(file, name).muted_by((hook["skip"] == true).then_some("`skip` is on"));
            for (_, job) in value::select(hook, "**") {
                let context = outer.muted_by((job["skip"] == true).then_some("`skip` is on"));
                collector.shell(job["run"].as_str().unwrap_or_default(), false, &context);
            }
        }
    }
    for file in FOLDERS.iter().flat_map(|folder| side.find(folder, "pre-*")) {
        // Husky starts its scripts with `sh -e`.
        let text = side.text(file).unwrap_or_default();
        collector.shell(&text, file.starts_with(".husky"), &context(file, path::name(file)));
    }
    let package = side.value_or_null("package.json");
    for hooks in [&package["simple-git-hooks"], &package["husky"]["hooks"], &package["lint-staged"]]
    {
        for (name, lines) in value::entries(hooks) {
            collector.shell(
                &value::strings(lines).join("\n"),
                true,
                &context("package.json", name),
            );
        }
    }
}

fn pre_commit(collector: &mut Collector, config: &Value) {
    let hooks = value::select(config, "repos/hooks");
    for hook in hooks.iter().flat_map(|(_, hooks)| value::elements(hooks)) {
        let id = hook["id"].as_str().unwrap_or_default();
        let stages = hook.get("stages").unwrap_or(&config["default_stages"]);
        let excludes_all = [".*", "^.*$", ".", "^", ".+"].iter().any(|all| hook["exclude"] == *all);
        let reason =
            (value::strings(stages) == ["manual"]).then_some("it runs only when asked for");
        let context = Context::new(PRE_COMMIT, "", format!("hook `{id}`"))
            .muted_by(reason.or(excludes_all.then_some("it excludes every file")));
        // A published hook's id is its command with hyphens for spaces, unless that is its name.
        let published = match id.split_once('-') {
            Some((tool @ ("ruff" | "cargo" | "go" | "biome" | "truegreen"), job)) => {
                format!("{tool} {job}")
            }
            None if id == "clippy" => "cargo clippy".to_owned(),
            _ => id.to_owned(),
        };
        let entry = hook["entry"].as_str().unwrap_or(&published);
        collector.shell(&format!("{} {}", entry.trim(), quoted(&hook["args"])), false, &context);
    }
}
