//! Keeps the manual from drifting away from the program.

use std::path::PathBuf;

use crate::harness::{Project, repository};

fn page(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn every_link_and_every_named_path_exists() {
    let manual =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|page| page.unwrap().path());
    for file in manual
        .filter(|page| page.is_file())
        .chain(["README.md", "ARCHITECTURE.md", "AGENTS.md"].map(|name| repository().join(name)))
    {
        let text = std::fs::read_to_string(&file).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let links =
            links.filter(|link| !link.starts_with("http")).map(|link| file.with_file_name(link));
        let quoted = text.split('`').filter(|words| {
            ["crates/", "bench/", "docs/"].iter().any(|top| words.starts_with(top))
        });
        let named = quoted
            .filter_map(|words| words.split_whitespace().next())
            .map(|path| repository().join(path));
        let missing: Vec<PathBuf> = links.chain(named).filter(|path| !path.exists()).collect();
        assert!(missing.is_empty(), "{}: {missing:?}", file.display());
    }
}

#[test]
fn every_rule_and_command_is_in_the_manual() {
    for rule in truegreen_core::Rule::ALL {
        assert!(
            page("docs/rules.md").contains(&format!("| `{rule}` ({})", rule.default_severity())),
            "{rule}"
        );
    }
    let help = Project::folder(&[]).run("--help").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"check"));
    for command in commands {
        assert!(page("docs/check.md").contains(&format!("`{command}")), "{command}");
    }
}

#[test]
fn the_sample_config_is_valid() {
    let manual = page("docs/config.md");
    let config =
        manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let project = Project::new(&[
        ("truegreen.toml", config),
        ("services/api/app.py", ""),
        ("web/index.html", ""),
    ]);
    assert_eq!(project.json("check --dry-run").each("/tiers", "name"), ["api", "web"]);
}

#[test]
fn every_test_that_the_page_on_learning_names_exists() {
    let sources =
        format!("cd '{}' && grep -rh --include='*.rs' 'fn ' crates", repository().display());
    let (sources, manual) = (Project::folder(&[]).sh(&sources), page("docs/learn.md"));
    let tables = manual.split_once("## What is enforced").unwrap().1;
    let names: Vec<_> = tables.split('`').filter(|words| words.matches('_').count() > 2).collect();
    assert!(names.len() >= 22);
    for name in names {
        assert!(sources.contains(&format!("fn {name}(")), "{name}");
    }
}
