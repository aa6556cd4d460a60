//! The protocol's limits, on real builds and real coverage.

use crate::harness::Project;
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

/// Text that no minifier can shorten.
fn words(count: usize) -> String {
    (0..count).map(|number| format!("word{number}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_doubled_vite_bundle_is_a_review_that_names_the_file() {
    require!("vite");
    let main = |count| format!("document.body.textContent = '{}';\n", words(count));
    let project = Project::folder(&[
        ("package.json", r#"{"type": "module", "scripts": {"build": "vite build"}, "devDependencies": {"vite": "*"}}"#),
        ("index.html", "<script type='module' src='/src/main.js'></script>\n"),
        ("src/main.js", &main(1000)),
        (".gitignore", "node_modules\ndist\n"),
    ])
    .with_node_modules();
    project.sh("git init -q -b main");
    project.commit();

    project.write("src/main.js", &main(1010));
    let small = project.check().is("PROCEED", &[]);
    let artifacts = &small.json["tiers"][0]["metrics"]["artifacts"];
    assert_eq!(
        (artifacts["dir"].as_str(), artifacts["file_count"].as_u64()),
        (Some("dist"), Some(2))
    );

    project.write("src/main.js", &main(2000));
    let doubled = project.check().is("REVIEW", &["artifact_size"]);
    assert!(doubled.at("/violations/0/message").contains("assets/index.js"));
    assert_eq!(doubled.at("/violations/0/threshold"), "> 10% change");
    project.run("check --dry-run").says("builds into dist");
}

fn bundling() -> Project {
    let config = "[tier.web]\nartifacts = { dir = 'dist', watch = ['app.js'] }\n\
        [[tier.web.step]]\nname = 'build'\nkind = 'build'\n\
        run = 'mkdir -p dist && for f in src/*; do cp $f dist/$(basename $f .js)-H$(cksum <$f | cut -c1-7).js; done'\n";
    Project::new(&[
        ("truegreen.toml", config),
        (".gitignore", "dist\n"),
        ("src/app.js", &words(500)),
    ])
}

#[test]
fn a_build_that_never_empties_its_folder_is_sized_by_what_it_wrote() {
    let project = bundling();
    project.check().is("PROCEED", &[]);
    project.append("src/app.js", " more");
    project.check().is("PROCEED", &[]);
    assert_eq!(project.sh("ls dist | wc -l"), "2");

    project.edit("truegreen.toml", "'app.js'", "'app.js', 'typo.js'");
    project.check().is("PROCEED", &[]).says("the watched file typo.js is not in dist");

    // The base is given the working tree's ignored files, the new chunk among them.
    project.write("src/chunk.js", &words(400));
    project.sh("rm -r ~/.local");
    project.check().is("REVIEW", &["artifact_size"]).says("chunk.js grew most");
}

#[test]
fn a_protocol_baseline_or_config_that_the_change_edits_clears_nothing() {
    let protocol =
        "| Metric | Threshold | Direction |\n|-|-|-|\n| Artifact size | > 500% change | Any |\n";
    let baseline = |megabytes: &str| {
        format!(
            "<TestingBaseline><Metadata><BaselineId>BL-001</BaselineId></Metadata><web><Build><FileCount>1</FileCount><TotalSizeMB>{megabytes}</TotalSizeMB></Build></web></TestingBaseline>"
        )
    };
    let project = bundling();
    project.write("src/app.js", &"x".repeat(1 << 20));
    project.write("testing-baseline.xml", &baseline("1.00"));
    project.commit();
    project.write("src/app.js", &"x".repeat(2 << 20));
    let both = ["policy_changed", "artifact_size"];

    project.write("testing-protocol.md", protocol);
    project
        .check()
        .is("REVIEW", &both)
        .says("Artifact size went from > 10% change to > 500% change");
    project.sh("rm testing-protocol.md");
    project.write("testing-baseline.xml", &baseline("2.00"));
    project.check().is("REVIEW", &both).says("the baseline is worse");
    project.sh(
        "git checkout testing-baseline.xml && sed -i.old /^artifacts/d truegreen.toml && rm *.old",
    );
    project.check().is("REVIEW", &both);

    // Once that has landed, the baseline is stale, and an innocent change is only told so.
    project.sh("git checkout truegreen.toml");
    project.commit();
    project.append("src/app.js", "more");
    project.check().is("PROCEED", &[]).says("the baseline is due");
}

#[test]
fn a_drop_in_coverage_is_a_review_and_many_new_tests_are_a_note() {
    require!("pytest");
    let constants: String = (0..43).map(|number| format!("RATE_{number} = {number}\n")).collect();
    let project = Project::new(&[
        ("shop.py", &(constants + PYTHON_SOURCE)),
        ("test_shop.py", PYTHON_TESTS),
        ("pytest.ini", "[pytest]\n"),
        (".gitignore", "__pycache__\n"),
    ]);
    project.append(
        "shop.py",
        "\n\ndef total(net):\n    gross = net + tax(net)\n    gross += fee()\n    return gross\n",
    );
    let dropped = project.check().is("REVIEW", &["coverage"]);
    let strings =
        ["metric", "baseline", "delta"].map(|key| dropped.at(&format!("/violations/0/{key}")));
    assert_eq!(strings, ["coverage", "100%", "-5.9 points"]);

    project.edit("test_shop.py", "fee, tax", "fee, tax, total");
    for net in 1..10 {
        let test = format!(
            "\n\ndef test_total_{net}():\n    assert total({net}00) == {}\n",
            net * 119 + 5
        );
        project.append("test_shop.py", &test);
    }
    project.check().is("PROCEED", &[]).says("test count rose from 2 to 11");
}

#[test]
fn a_slowdown_counts_only_if_it_shows_again() {
    let run = "sleep $(cat pause); if rm $OUTSIDE/hiccup; then sleep 3; fi";
    let config = format!("[[tier.app.step]]\nname = 'build'\nkind = 'build'\nrun = '{run}'\n");
    let project = Project::new(&[("truegreen.toml", &config), ("pause", "0")]);
    project.write("notes.txt", "an edit");
    project.sh("touch $OUTSIDE/hiccup");
    project.check().is("PROCEED", &[]).says("did not confirm");

    project.write("pause", "4");
    let slower = project.check().is("REVIEW", &["build_time"]).says("back to back");
    assert_eq!(slower.json["approval_required"], false);
}
