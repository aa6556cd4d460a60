//! The files that people keep or hand on: configs, the protocol, the baseline, specs, shards and installs.

use serde_json::{Value, json};

use super::records::is_the_samples_version;
use super::{Sample, shop};
use crate::flow::kit::Story;
use crate::flow::shop::spec_draft;
use crate::harness::Project;

const SETUP: Sample = Sample {
    name: "init",
    make: |project| {
        let project = shop(project);

        let tier = "[tier.shop]\nartifacts = { dir = 'dist', watch = ['app.js'] }\n\
            [[tier.shop.step]]\nname = 'build'\nkind = 'build'\nrun = 'mkdir -p dist; cp app.js dist'\n\
            [[tier.shop.step]]\nname = 'test'\nkind = 'test'\nrun = './run.sh'\n";
        project.write("truegreen.toml", tier);
        project.write("app.js", &"let a;\n".repeat(100));
        project.write(".gitignore", "dist\n");
        project.sh("\"$TRUEGREEN\" init; git add -A; git commit -qm Init");
        project.sh("printf 2 | tee src/tip src/toll tests/tip > tests/toll; \"$TRUEGREEN\" baseline update");
        project.edit(
            "testing-protocol.md",
            "| Test count | > 10% change",
            "| Test count | > 20% change",
        );
        project.commit();
        project
    },
    reopen: |project| {
        let shown = project.json("baseline show");
        assert_eq!(shown.each("/changelog", "id").len(), 2);
        shown.says("BL-002");

        project.sh("rm tests/tip; cat app.js app.js > both; mv both app.js");
        let ran = project.json("check");
        let violations = ran.json["violations"].as_array().unwrap();
        let of = |rule: &str| violations.iter().find(|it| it["rule"] == rule).expect(&ran.stdout);
        assert_eq!(
            [&of("test_count")["baseline"], &of("test_count")["threshold"]],
            ["4", "> 20% change"]
        );
        assert_eq!(of("artifact_size")["baseline"], "700 B");
        project.run("status --report").says("(BL-002: 4)");
    },
};

const CONFIG: &str = r#"lock = "user"
coverage = false

[tier.api]
root = "api"
toolchain = "unittest"
resource = "database"
baseline_name = "Backend"

[tier.web]
root = "web"
needs = ["api"]
paths = ["web/**", "assets/**"]
artifacts = { dir = "dist", watch = ["index.html"] }

[[tier.web.step]]
name = "bundle"
kind = "build"
run = "make"
profile = "full"
timeout = "5m"
reports = ["out/*.xml"]

[rules]
architecture = "high"
suppression_added = "off"

[hooks]
retries = 0

[mutation]
budget = "2m"

[architecture]
no_cycles = true

[[architecture.rule]]
from = "api"
except = ["api/test_*.py"]
deny = "web"
only = []
deny_packages = ["socket"]
reason = "The API opens no connection"

[agents.refiner]
model = "small"

[learn]
consent = "strict"
ignoredTopics = ["editors"]

[vcs]
timeout = "5m"
"#;

const USER_CONFIG: &str = r#"[agents]
agent = "echo"
model = "large"
timeout = "20m"

[agents.reviewer]
agent = "other"
timeout = "10m"

[agents.custom.echo]
command = 'echo "$TRUEGREEN_MODEL" > "$OUTSIDE/model"; exit 1'

[agents.custom.other]
acp = "other --acp"

[learn]
enabled = true
consent = "chat"
guard = false
ignored_topics = ["shells"]

[cover]
repository = "acme/shop"
default_branch = "trunk"
publish = true
draft = true
lookback_days = 14
setup = "true"
network = "setup"
sandbox = "landlock"
env = ["SHOP_MODE"]
readable = ["~/data"]
agent_writable = ["~/.agent"]
budget = "1m"
"#;

const CONFIGS: Sample = Sample {
    name: "configs",
    make: |project| {
        project.write("truegreen.toml", CONFIG);
        project.write("../home/.config/truegreen/config.toml", USER_CONFIG);
        project.sh(
            "mkdir api web; touch api/test_api.py web/index.html; git init -q -b main --template=",
        );
        project.sh("\"$TRUEGREEN\" learn ignore fonts --scope global");
        project.commit();
        project.sh("\"$TRUEGREEN\" check --dry-run --profile full --json > ../plan.json");
        project
    },
    reopen: |project| {
        let old: Value = serde_json::from_str(&project.read("../plan.json")).unwrap();
        let plan = project.json("check --dry-run --profile full");
        assert_eq!(plan.each("/tiers", "name"), ["api", "web"]);
        for key in "0/root 1/root 1/steps/0/name 1/steps/0/kind 1/steps/0/run 1/steps/0/profile 1/steps/0/timeout_seconds".split(' ') {
            let key = format!("/tiers/{key}");
            assert_eq!(plan.json.pointer(&key), Some(old.pointer(&key).expect(&key)));
        }

        project.write("api/app.py", "import socket  # noqa\n");
        project.json("audit").is("STOP", &["architecture"]).says("The API opens no connection");
        project.json("learn list").says("shells").says("fonts").says("editors");
        project.run("flow refine tip: add a tip --agent default");
        assert_eq!(project.read("../model"), "small\n");
        project.json("flow cover --local --no-sandbox").says("the last 14 days");
    },
};

const SPEC: Sample = Sample {
    name: "spec",
    make: |project| {
        let project = shop(project);
        let story = Story::new().says("refiner", json!({"questions": [], "edge_cases": []}));
        let story = story.says("refiner", spec_draft());
        story.install(&project);
        story.go_on(&project, project.json("flow refine ten-off: take 10 off")).ends("success");
        project.sh("rm -r ../home/.local");
        project
    },
    reopen: |project| {
        let ran = project.json("flow tdd ten-off").ends("waiting");
        assert!(ran.at("/assignment/prompt").contains("A price under 10 becomes 0."));
        let item = json!({"items": [{"number": 1, "class": "MISSING"}]});
        let ran = crate::flow::kit::answer(&project, &[&item.to_string()]);
        assert_eq!(ran.at("/assignment/role"), "test-writer");
        ran.says("A price of 10 or more is 10 less.");
    },
};

const SHARDS: Sample = Sample {
    name: "shards",
    make: |project| {
        // With no state folder, the packed evidence names no log.
        let project = shop(project).with_env("TRUEGREEN_HOME", "/dev/null/state");
        project.write("src/tax", "20");
        for shard in [1, 2] {
            project.run(&format!("check --shard {shard}/2 --output json=../{shard}.json"));
        }
        project
    },
    reopen: |project| {
        let first: Value = serde_json::from_str(&project.read("../1.json")).unwrap();
        let merge = || project.json("check --merge ../1.json ../2.json");
        if is_the_samples_version(&first["receipt"]) {
            let ran = merge().is("STOP", &["test_broke"]).says("passed at the base");
            assert_eq!(
                (ran.tests("broke"), &ran.json["tests"]["total"]),
                (vec!["tests > tax"], &json!(2))
            );
            project.edit("../1.json", env!("CARGO_PKG_VERSION"), "999.0.0");
        }
        assert!(
            merge().says("is from truegreen ").each("/violations", "rule").contains(&"no_evidence")
        );
    },
};

const MANIFEST: &str = ".truegreen-install.json";

const INSTALL: Sample = Sample {
    name: "install",
    make: |project| {
        let project = shop(project).with_truegreen_on_path();
        project.write(".claude/settings.json", "{\n  \"model\": \"opus\",\n  \"hooks\": {}\n}\n");
        project.commit();
        project.sh("mkdir .gemini; truegreen install --git-hooks --only regression-checking \
            --host claude,codex,opencode,gemini,cursor,copilot");
        project
    },
    reopen: |project| {
        let project = project.with_truegreen_on_path();
        let everything = "--git-hooks --only regression-checking --host claude,codex,opencode,gemini,cursor,copilot";
        let upgrade = project.json(&format!("install --dry-run {everything}"));
        assert!(!upgrade.each("/files", "outcome").contains(&"left"), "{}", upgrade.stdout);
        assert_eq!(project.run("uninstall").code, 0);
        assert_eq!(
            project.sh(
                "git status --porcelain -uall; ls -d .gemini; ls .git/hooks 2>/dev/null || true"
            ),
            ".gemini"
        );
    },
};

#[test]
fn the_protocol_and_the_baseline_still_hold_a_change_to_their_figures() {
    SETUP.holds();
}

#[test]
fn both_configs_still_mean_what_they_said() {
    CONFIGS.holds();
}

#[test]
fn a_spec_is_still_found_with_its_criteria() {
    SPEC.holds();
}

#[test]
fn shards_merge_in_their_own_version_and_are_refused_in_any_other() {
    SHARDS.holds();
}

#[test]
fn an_install_is_still_known_as_ours_and_removed_to_the_byte() {
    INSTALL.holds();
}

#[test]
fn an_installs_list_has_a_format_number_and_a_later_one_is_left_alone() {
    let project = Project::new(&[(".claude/settings.json", "{}")]);
    project.run("install --host claude");
    project.edit(MANIFEST, "\"format\": 1", "\"format\": 999");
    project.commit();
    for command in ["install --host codex", "uninstall"] {
        project.json(command).fails_as("state", 2).says("newer truegreen (format 999)");
    }
    assert_eq!(project.sh("git status --porcelain"), "");
}
