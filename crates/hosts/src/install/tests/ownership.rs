use super::*;
use crate::install::catalog::{self, Asset};
use crate::install::hosts::adapter;
use crate::install::{Error, VERSION, stamp, toml};

const SKILL: &str = ".agents/skills/test-baselining/SKILL.md";
const OTHER_SKILL: &str = ".agents/skills/regression-checking/SKILL.md";

#[test]
fn an_upgrade_replaces_only_our_unedited_files() {
    let old = stamp::stamped("Old words\n", Path::new(SKILL)).replace(VERSION, "0.0.1");
    let edited = format!("{old}And mine\n");
    let machine = Machine::local(&[(SKILL, &old.replace('\n', "\r\n")), (OTHER_SKILL, &edited)]);
    let said = machine.install(&on(&[Host::Codex]));
    assert!(said.contains(&format!("updated {SKILL}")), "{said}");
    assert!(machine.read(SKILL).contains(&format!("installed by truegreen {VERSION}")));
    assert!(
        machine.uninstall(&on(&[])).contains(&format!("left    {OTHER_SKILL} (it was edited)"))
    );
    assert_eq!(machine.read(OTHER_SKILL), edited);
    assert!(!machine.path(SKILL).exists());
}

#[test]
fn a_skill_of_the_same_name_that_is_not_ours_is_left() {
    let machine = Machine::local(&[(SKILL, "How we use truegreen\n")]);
    let before = machine.contents();
    assert!(machine.install(&on(&[Host::Codex])).contains("(truegreen did not write it)"));
    machine.uninstall(&on(&[]));
    assert_eq!(machine.contents(), before);
}

#[test]
fn skills_go_even_when_no_hosts_settings_remain() {
    let machine = Machine::local(&[]);
    machine.install(&on(&[Host::Codex]));
    fs::remove_dir_all(machine.path(".codex")).unwrap();
    assert!(machine.uninstall(&on(&[])).starts_with("Uninstalled in this project.\n"));
    assert!(!machine.path(SKILL).exists());
}

#[test]
fn an_edited_entry_is_neither_doubled_nor_removed() {
    let machine = Machine::local(&[]);
    machine.install(&on(&[Host::Codex]));
    machine.edit(".codex/hooks.json", "600", "1200");
    machine.edit(".codex/config.toml", "[\"mcp\"]", "[\"mcp\"]\nenabled = false");
    let config = machine.read(".codex/config.toml");
    assert!(machine.install(&on(&[Host::Codex])).contains("already installed"));
    assert!(
        machine
            .uninstall(&on(&[]))
            .contains(".codex/hooks.json (truegreen's hook in it was edited")
    );
    let hooks = machine.settings(".codex/hooks.json");
    assert_eq!(hooks["hooks"].as_object().unwrap().keys().collect::<Vec<_>>(), ["Stop"]);
    assert_eq!(machine.read(".codex/config.toml"), config);
}

#[test]
fn only_picks_a_skill_with_its_command() {
    let machine = Machine::local(&[]);
    let only = |name: &str| Options { only: vec![name.to_owned()], ..on(&[Host::Gemini]) };
    let commands = || {
        ["test-baseline", "regression-check"]
            .map(|name| machine.path(&format!(".gemini/commands/{name}.toml")).exists())
    };
    machine.install(&only("test-baselining"));
    assert_eq!((commands(), machine.path(OTHER_SKILL).exists()), ([true, false], false));
    machine.install(&only("regression-checking"));
    machine.uninstall(&only("test-baselining"));
    assert_eq!((commands(), machine.path(SKILL).exists()), ([false, true], false));
    assert!(machine.read(".gemini/settings.json").contains("truegreen hook gemini stop"));
    assert!(matches!(uninstall_at(&machine.site, &only("tests")), Err(Error::UnknownSkill { .. })));
}

#[test]
fn our_package_as_a_plugin_takes_the_place_of_the_plugin_file() {
    for (plugin, is_ours) in [
        (r#""truegreen@0.1.0""#, false),
        (r#"["file:../truegreen-0.1.0.tgz", {}]"#, true),
        (r#"{"package": "./vendor/gate"}"#, true),
        (r#""truegreen-themes""#, false),
    ] {
        let machine = Machine::local(&[("vendor/gate/package.json", r#"{"name": "truegreen"}"#)]);
        machine.install(&on(&[Host::OpenCode]));
        machine.edit("opencode.json", "{", &format!("{{\"plugin\": [{plugin}],"));
        machine.install(&on(&[Host::OpenCode]));
        assert_eq!(machine.path(".opencode/plugins/truegreen.js").exists(), !is_ours, "{plugin}");
    }
}

#[test]
fn the_aurelia_hint_needs_one_of_its_packages() {
    for (manifest, is_hinted) in [
        (r#"{"dependencies": {"aurelia": "2"}}"#, true),
        (r#"{"optionalDependencies": {"@aurelia/router": "2"}}"#, true),
        (r#"{"name": "aurelia", "devDependencies": {"aurelia-like": "1"}}"#, false),
        ("not JSON", false),
    ] {
        let said = Machine::local(&[("package.json", manifest)]).install(&on(&[Host::Claude]));
        assert_eq!(said.contains("aurelia-expert"), is_hinted, "{manifest}");
    }
}

#[test]
fn every_skill_and_command_has_its_front_matter() {
    for asset in catalog::assets() {
        match asset.path.split_once('/') {
            None => assert!(
                asset.text.starts_with(&format!("---\nname: {}\ndescription: ", asset.skill))
            ),
            Some((folder @ ("commands" | "subagents"), _)) => {
                assert!(asset.prompt_in(folder).is_some(), "{}", asset.path)
            }
            Some(_) => {}
        }
    }
}

#[test]
fn each_role_that_is_delegated_has_a_subagent_and_those_that_review_cannot_write() {
    let subagents: Vec<_> = catalog::assets().filter_map(|it| it.prompt_in("subagents")).collect();
    for name in truegreen_flows::Role::ALL.into_iter().filter_map(|role| role.subagent()) {
        let subagent = subagents.iter().find(|subagent| subagent.name == name).expect(&name);
        let limits = ["tools: ", "read-only", "edit: deny", "readonly: true"];
        for host in Host::ALL {
            let (_, text) = adapter(host).subagent(subagent).unwrap();
            let is_limited = limits.iter().any(|limit| text.contains(limit));
            assert_eq!(is_limited, name.ends_with("reviewer"), "{text}");
        }
    }
}

#[test]
fn a_subagent_takes_each_hosts_form() {
    let asset = Asset {
        skill: "review",
        path: "subagents/critic.md",
        text: "---\ndescription: Finds \"faults\"\n---\n\nRead.\n",
    };
    let form = |host| adapter(host).subagent(&asset.prompt_in("subagents").unwrap()).unwrap();
    let (file, text) = form(Host::Codex);
    let agent = toml::parse(Path::new(&file), text).unwrap();
    assert_eq!(
        (&*file, agent["developer_instructions"].as_str()),
        ("agents/critic.toml", Some("Read.\n"))
    );
    assert_eq!(
        form(Host::Claude).1,
        "---\nname: critic\ndescription: \"Finds \\\"faults\\\"\"\n---\n\nRead.\n"
    );
    assert!(form(Host::OpenCode).1.starts_with("---\nmode: subagent\n"));
}
