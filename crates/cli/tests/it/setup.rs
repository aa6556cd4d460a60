//! `init` and `baseline`.

use std::io::Write;

use crate::harness::{Project, Ran};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS, pytest_project, shell_project};

const CONFIG: &str = "truegreen.toml";
const PROTOCOL: &str = "testing-protocol.md";
const BASELINE: &str = "testing-baseline.xml";

const DOCS_TIER: &str = "[[tier.docs.step]]\nname = 'check'\nkind = 'check'\nrun = 'true'\n";

const OLD_PROTOCOL: &str = "\
<pass_fail_criteria>
<backend_pass>
- Pass rate ≥ 99%
- Parser coverage ≥ 90%
</backend_pass>
</pass_fail_criteria>
<baseline_thresholds>
| Metric | Threshold | Direction |
|---|---|---|
| Artifact size | > 7% change | Any |
</baseline_thresholds>
";

const OLD_BASELINE: &str = "\
<TestingBaseline>
<Metadata><BaselineId>BL-007</BaselineId></Metadata>
<Backend><UnitTests><Total>1</Total></UnitTests><Owner>till</Owner></Backend>
<Frontend><BuildArtifacts>
<OutputDirectory>./shop/out</OutputDirectory><TotalSizeMB>0.20</TotalSizeMB>
<KeyFiles><File><Name>app.js</Name><SizeKB>200.00</SizeKB></File>
<File><Name>old.css</Name><SizeKB>1.00</SizeKB></File></KeyFiles>
</BuildArtifacts></Frontend>
</TestingBaseline>
";

fn texts(ran: &Ran, key: &str) -> Vec<String> {
    serde_json::from_value(ran.json[key].clone()).unwrap_or_else(|_| panic!("{ran:?}"))
}

fn initialised() -> Project {
    let project = shell_project();
    assert_eq!(project.json("init").at("/baseline/id"), "BL-001");
    project.commit();
    project
}

fn add_case(project: &Project, name: &str) {
    project.write(&format!("cases/{name}"), "1");
    project.write(&format!("src/{name}"), "1");
}

#[test]
fn init_writes_three_files_that_change_neither_the_plan_nor_the_verdict() {
    require!("pytest");
    let project = Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("shop.py", PYTHON_SOURCE),
        ("test_shop.py", PYTHON_TESTS),
        ("docs/index.md", "# Shop\n"),
    ]);
    let steps = || project.json("check --dry-run").json["tiers"][0]["steps"].clone();
    let detected = steps();

    let first = project.json("init --yes");
    assert_eq!(texts(&first, "written"), [CONFIG, PROTOCOL, BASELINE]);
    assert_eq!((first.code, first.at("/baseline/status")), (0, "PASS"));
    assert_eq!(first.each("/questions", "subject"), ["docs", ""]);
    let suggested = first.each("/suggested_limits", "row").join("\n");
    assert!(suggested.contains("Changed-line coverage") && suggested.contains("Complexity"));
    assert_eq!(steps(), detected);

    project.append("shop.py", "\n\nRATE = 19\n");
    project.check().is("PROCEED", &[]);
    let before = [CONFIG, PROTOCOL, BASELINE].map(|file| project.read(file));
    assert_eq!(texts(&project.json("init --yes"), "kept"), [CONFIG, PROTOCOL, BASELINE]);
    assert_eq!([CONFIG, PROTOCOL, BASELINE].map(|file| project.read(file)), before);
}

#[test]
fn inherited_files_are_matched_left_as_they_are_and_survive_an_update() {
    require!("pytest", "npm");
    let build = r#"{"scripts": {"build": "mkdir -p out && cp app.js out/app-A1b2C3d4.js"}}"#;
    let project = Project::new(&[
        ("till/pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("till/shop.py", PYTHON_SOURCE),
        ("till/test_shop.py", PYTHON_TESTS),
        ("shop/package.json", build),
        ("shop/app.js", &"// x\n".repeat(40_960)),
        (".gitignore", "out\n"),
        (PROTOCOL, OLD_PROTOCOL),
        (BASELINE, OLD_BASELINE),
    ]);
    project.run("init").says("old.css is not in shop/out").says("protocol.md:4 sets no limit");
    assert_eq!(project.sh("git status --porcelain"), "?? truegreen.toml");
    let config = project.read(CONFIG);
    assert!(config.contains("root = \"till\"\nbaseline_name = \"Backend\"\n"), "{config}");
    assert!(config.contains("\"Frontend\"\nartifacts = { dir = \"out\", watch = [\"app.js\"] }"));

    assert_eq!(project.json("baseline update").at("/id"), "BL-008");
    assert!(
        ["<Owner>till</Owner>", "old.css"].iter().all(|it| project.read(BASELINE).contains(it))
    );
    project.commit();
    project.append("shop/app.js", &"// x\n".repeat(3500));
    let grown = project.check().is("REVIEW", &["artifact_size"]);
    assert_eq!(grown.at("/violations/0/threshold"), "> 7% change");
}

#[test]
fn with_nothing_to_run_init_asks_and_records_no_baseline() {
    let project = Project::new(&[("docs/index.md", "# Shop\n")]);
    let first = project.json("init --yes").says("nothing to run");
    assert_eq!(texts(&first, "written"), [CONFIG, PROTOCOL]);
    assert_eq!(first.each("/questions", "topic"), ["command", "command", "other_tier"]);
    project.json("baseline show").fails_as("usage", 2).says("truegreen init");

    project.append(CONFIG, DOCS_TIER);
    assert_eq!(texts(&project.json("init"), "written"), [BASELINE]);
}

#[test]
fn a_tier_with_no_steps_raises_no_question_about_a_folder_that_another_checks() {
    let project = pytest_project();
    project.write("mkdocs.yml", "site_name: Shop\n");
    project.write("pages/index.md", "# Shop\n");
    let first = project.json("init --yes");
    assert_eq!(first.each("/tiers", "name"), ["python", "docs"]);
    assert_eq!(first.each("/questions", "topic"), ["other_tier"]);
}

#[test]
fn a_workspace_is_left_to_detection_with_a_warning_about_adding_a_tier() {
    require!("go");
    let project = Project::new(&[
        ("go.work", "go 1.22\n\nuse (\n\t./api\n\t./rates\n)\n"),
        ("api/go.mod", "module shop/api\n\ngo 1.22\n"),
        ("api/api.go", "package api\n\nimport _ \"shop/rates\"\n"),
        ("rates/go.mod", "module shop/rates\n\ngo 1.22\n"),
        ("rates/rates.go", "package rates\n"),
    ]);
    project.run("init --yes").says("before you add a tier, uncomment those in truegreen.toml");
    let config = project.read(CONFIG);
    assert!(config.contains("# [tier.api]") && config.lines().all(|line| line.starts_with('#')));
}

#[test]
fn at_a_terminal_the_answers_become_tiers() {
    let project = Project::new(&[("docs/index.md", "# Shop\n"), ("sql/a.sql", "")]);
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut keys = std::fs::File::from(terminal.master);
    keys.write_all(b"\ngrep -q \"# Shop\" index.md\nnowhere\nsql\ntest -f a.sql\n\n").unwrap();
    let mut init = project.truegreen("init");
    init.stdin(terminal.slave.try_clone().unwrap()).stderr(terminal.slave);
    Ran::from(init.output().unwrap()).says("BL-001  PASS");

    let plan = project.json("check --dry-run");
    assert_eq!(plan.each("/tiers", "root"), ["docs", "sql"]);
    assert_eq!(plan.at("/tiers/0/steps/0/run"), "grep -q \"# Shop\" index.md");
}

#[test]
fn a_red_project_is_recorded_as_red_until_it_passes() {
    let project = shell_project();
    project.write("src/tax", "20");
    project.commit();
    assert_eq!(project.json("init").at("/baseline/status"), "FAIL");
    let red = project.read(BASELINE);
    assert!(red.contains("tax</Name>"), "{red}");
    project.json("baseline update").fails_as("not_passing", 1);
    assert_eq!(project.read(BASELINE), red);

    project.write("src/tax", "19");
    project.run("baseline update").says("BL-002").says("shop went from FAIL to PASS");
    assert!(!project.read(BASELINE).contains("tax</Name>"));
}

#[test]
fn an_update_needs_a_reason_and_a_time_is_none() {
    let project = initialised();
    project.sh("sed 's/<Duration>.*</<Duration>90.00</' testing-baseline.xml > t && mv t testing-baseline.xml");
    let before = project.read(BASELINE);
    let unmoved = project.json("baseline update");
    assert_eq!((unmoved.code, &unmoved.json["updated"]), (0, &false.into()));
    assert_eq!(project.read(BASELINE), before);

    add_case(&project, "tip");
    project.append(CONFIG, DOCS_TIER);
    project.check().is("PROCEED", &[]);
    let shown = project.json("baseline show");
    assert_eq!(texts(&shown, "unrecorded"), ["docs"]);
    assert_eq!(shown.at("/tiers/0/last_run/deltas/0/standing"), "exceeded");

    let moved = project.json("baseline update");
    assert_eq!(
        texts(&moved, "reasons"),
        ["shop: test count rose from 2 to 3 (+50%)", "tier docs was added"]
    );
    assert_eq!((moved.at("/id"), &moved.json["reused"]), ("BL-002", &true.into()));
    project.check().is("PROCEED", &[]);
}

#[test]
fn a_worse_baseline_needs_a_person_who_is_asked_once() {
    let config = "[tier.web]\nartifacts = { dir = 'dist' }\n\
        [[tier.web.step]]\nname = 'build'\nkind = 'build'\nrun = 'mkdir -p dist && cp app.txt dist'\n";
    let project =
        Project::new(&[(CONFIG, config), (".gitignore", "dist\n"), ("app.txt", &"x".repeat(900))]);
    project.run("init");
    project.commit();
    project.append("app.txt", &"x".repeat(900));
    project.check().is("REVIEW", &["artifact_size"]);

    let before = project.read(BASELINE);
    project.json("baseline update").fails_as("needs_person", 3).says("truegreen baseline update");
    assert_eq!(project.at_terminal("baseline update", "n").code, 3);
    assert_eq!(project.read(BASELINE), before);

    project
        .at_terminal("baseline update", "y")
        .says("artifact size grew from 900 B")
        .says("BL-002");
    project.check().is("PROCEED", &["policy_changed", "artifact_size"]);
    project.append("app.txt", &"x".repeat(900));
    assert_eq!(project.check().at("/decision"), "REVIEW");
}

#[test]
fn a_persons_word_does_not_cover_an_edit_that_they_were_not_shown() {
    let project = initialised();
    project.append(CONFIG, DOCS_TIER);
    project.run("baseline update");
    project.commit();
    project.edit(BASELINE, "<Total>2</Total>", "<Total>0</Total>");
    project.edit(CONFIG, DOCS_TIER, "");
    project.sh("rm cases/fee src/fee");
    let agreed = project.at_terminal("baseline update", "y").says("docs is no longer recorded");
    assert!(!agreed.stdout.contains("Accepted"), "{agreed:?}");
}

#[test]
fn a_broken_file_is_named_and_never_overwritten() {
    let project = initialised();
    add_case(&project, "tip");
    let whole = project.read(BASELINE);
    for (bytes, cause) in [
        (format!("<<<<<<< HEAD\n{whole}").into_bytes(), "merge-conflict"),
        (whole.as_bytes()[..whole.len() / 2].to_vec(), "testing-baseline.xml:"),
        ([whole.as_bytes(), b"<!-- caf\xe9 -->"].concat(), "save it as UTF-8"),
    ] {
        std::fs::write(project.root.join(BASELINE), &bytes).unwrap();
        assert_eq!(project.run("baseline update").says(cause).code, 2);
        project.run("init --yes");
        assert_eq!(std::fs::read(project.root.join(BASELINE)).unwrap(), bytes);
    }
}

#[test]
fn the_gate_script_passes_its_arguments_to_check_and_is_no_step() {
    let project = initialised();
    assert_eq!(texts(&project.json("init --gate"), "written"), ["quality/gate.sh"]);
    let line = "PATH=$(dirname \"$TRUEGREEN\"):$PATH; cd src; \
        ../quality/gate.sh full --base HEAD --keep-previous-runs 2 --json";
    let verdict: serde_json::Value = serde_json::from_str(&project.sh(line)).unwrap();
    assert_eq!(verdict["receipt"]["profile"], "full");
    assert_eq!(verdict["receipt"]["base"]["source"], "explicit");
    assert_eq!(project.json("check --dry-run").each("/tiers", "name"), ["shop"]);

    project.sh("mv quality/gate.sh quality/gate");
    assert!(texts(&project.json("init --gate"), "written").is_empty());
}
