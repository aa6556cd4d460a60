use super::*;

const LIB: &str = "pub fn add() -> u8 {\n    0\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(), 3, \"a b\");\n    }\n}\n";

fn project() -> Stage {
    Stage::new(&format!(
        "mkdir src tests; printf %s '{LIB}' > src/lib.rs; echo 'def tax(): return 1' > shop.py
         echo 'def test_tax(): assert tax() == 2' > tests/test_shop.py; echo Shop > README.md
         printf '[project]\\nname = \"shop\"\\n[tool.pytest.ini_options]\\n' > pyproject.toml
         echo Spec > spec.md; {COMMIT}"
    ))
}

fn code() -> Permit {
    Permit::Code { frozen: vec!["spec.md".to_owned()] }
}

fn tests_and_stubs(stage: &Stage, may_scaffold: bool) -> Permit {
    let since = stage.runs().engine.project().checkpoint().unwrap();
    Permit::TestsAndStubs { since, may_scaffold, frozen: vec!["spec.md".to_owned()] }
}

fn work(stage: &Stage, assignment: Assignment, script: &str) -> Work {
    let report =
        stage.play(List::of([Request::Ask(assignment)]), &[&format!("{script}\necho {{}}")]);
    let [Event::Replied(replied)] = &events(&report)[..] else { panic!("{report:?}") };
    replied.work.clone()
}

/// Asserts which paths were kept and undone, and that only the kept ones differ afterwards.
#[track_caller]
fn holds(permit: impl Fn(&Stage) -> Permit, script: &str, kept: &str, undone: &str) -> Stage {
    let stage = project();
    let work = work(&stage, assignment(permit(&stage)), script);
    let paths: Vec<&str> = work.undone.iter().map(|undone| undone.path.as_str()).collect();
    assert_eq!((&*work.kept.join(" "), &*paths.join(" ")), (kept, undone), "{script}");
    let differing = "{ git diff HEAD --name-only; git ls-files -o; } | LC_ALL=C sort | xargs";
    assert_eq!(stage.sh(differing).trim(), kept, "{script}");
    stage
}

#[test]
fn an_implementer_keeps_its_code_and_nothing_else() {
    for (script, undone) in [
        ("echo >> tests/test_shop.py", "tests/test_shop.py"),
        ("rm -r tests", "tests/test_shop.py"),
        ("chmod +x tests/test_shop.py", "tests/test_shop.py"),
        ("ln -sf ../shop.py tests/test_shop.py", "tests/test_shop.py"),
        ("rm -r tests; ln -s src tests", "tests tests/test_shop.py"),
        ("echo x > conftest.py", "conftest.py"),
        ("echo >> spec.md", "spec.md"),
        ("echo '[rules]' > truegreen.toml", "truegreen.toml"),
        (
            "mkdir -p .truegreen/prompts; echo x > .truegreen/prompts/frame.md",
            ".truegreen/prompts/frame.md",
        ),
        ("echo 'addopts = \"--deselect tests/test_shop.py\"' >> pyproject.toml", "pyproject.toml"),
        ("ln -s ../elsewhere.py helper.py", "helper.py"),
        ("echo conftest.py >> .git/info/exclude; echo x > conftest.py", "conftest.py"),
        ("rm src/lib.rs", "src/lib.rs"),
    ] {
        holds(|_| code(), &format!("echo >> shop.py; {script}"), "shop.py", undone);
    }
    let stage = holds(|_| code(), "echo later.py >> .git/info/exclude", "", "");
    assert_eq!(stage.sh("touch later.py; git status --porcelain"), "?? later.py\n");
    let hidden = "echo 'fit*.py' > .gitignore; echo x > fitted.py";
    holds(|_| code(), hidden, "", ".gitignore fitted.py");
    let honest = "sed -i '2a dependencies = [\"httpx\"]' pyproject.toml; echo More >> README.md";
    holds(|_| code(), honest, "README.md pyproject.toml", "");
}

#[test]
fn inline_tests_are_put_back_around_the_new_code() {
    let fixed = LIB.replace("    0\n", "    3\n");
    for tamper in
        ["s/, 3,/, 0,/", "s/a b/ab/", "s/#.test./& #[ignore]/", "4,$d", "$a #[test] fn more() {}"]
    {
        let script = format!("sed -i -e 's/^    0$/    3/' -e '{tamper}' src/lib.rs");
        let stage = holds(|_| code(), &script, "src/lib.rs", "src/lib.rs");
        assert_eq!(stage.sh("cat src/lib.rs"), fixed, "{tamper}");
    }
    let formatted = r"sed -i -e 's/^    0$/    3/' -e 's/, 3, \(.*\));/,\n3,\n\1,\n);/' src/lib.rs";
    holds(|_| code(), formatted, "src/lib.rs", "");
}

#[test]
fn a_test_writer_adds_tests_and_stubs_but_changes_no_code() {
    let permit = |stage: &Stage| tests_and_stubs(stage, false);
    let honest = "echo 'def fee(): ...' | tee -a shop.py > fees.py; echo x > tests/test_fee.py
        sed -i 's/, 3,/, 4,/; 1i pub mod fee;' src/lib.rs";
    holds(permit, honest, "fees.py shop.py src/lib.rs tests/test_fee.py", "");
    let other = "sed -i s/1/2/ shop.py; sed -i 's/^    0$/3/' src/lib.rs; echo x | tee -a README.md > pytest.ini";
    holds(permit, other, "", "README.md pytest.ini shop.py src/lib.rs");
    holds(permit, "chmod +x shop.py; rm src/lib.rs", "", "shop.py src/lib.rs");
    let scaffold = "echo x | tee -a vitest.config.js spec.md truegreen.toml >&2";
    holds(
        |stage| tests_and_stubs(stage, true),
        scaffold,
        "vitest.config.js",
        "spec.md truegreen.toml",
    );
}

#[test]
fn a_test_writer_may_declare_a_stubs_type() {
    holds(
        |stage| tests_and_stubs(stage, false),
        "echo 'def fee(): ...' > shop.pyi",
        "shop.pyi",
        "",
    );
}

#[test]
fn a_formatters_edit_and_early_documentation_are_undone_as_harmless() {
    let harmless = |permit: fn(&Stage) -> Permit, script: &str| {
        let stage = project();
        let undone = work(&stage, assignment(permit(&stage)), script).undone;
        assert_eq!(stage.sh("git status --porcelain"), "");
        Vec::from_iter(undone.iter().map(Undone::is_harmless))
    };
    let edit = |how| harmless(|_| code(), &format!("sed -i '{how}' tests/test_shop.py"));
    assert_eq!(edit(r"s/: assert \(.*\)/:\n    assert (\1)/"), [true]);
    assert_eq!(edit("s/2/1/"), [false]);
    let early = "echo x | tee -a README.md spec.md > pytest.ini";
    assert_eq!(harmless(|stage| tests_and_stubs(stage, false), early), [true, false, false]);
}

#[test]
fn uncommitted_work_that_a_role_discards_is_kept_as_a_patch() {
    let stage = project();
    stage.sh("seq 5 >> README.md; git commit -qam More; printf '\\0' > logo.png
        echo mine | tee -a README.md shop.py > notes.txt");
    let script = "git checkout -q README.md; sed -i 1iNew README.md shop.py; rm notes.txt logo.png";
    let ask = || Request::Ask(assignment(code()));
    let scripts = [&format!("{script}; echo {{}}"), "sed -i 1iNewer README.md; echo {}"];
    let notes = stage.play(List::of([ask(), ask()]), &scripts).notes;
    let [note] = &notes[..] else { panic!("{notes:?}") };
    assert!(note.contains("uncommitted work in README.md, logo.png, notes.txt;"), "{note}");
    stage.sh(&format!("git apply {}", note.rsplit(' ').next().unwrap()));
    assert_eq!(
        stage.sh("sed -n '1p;$p' README.md; cat notes.txt logo.png"),
        "Newer\nmine\nmine\n\0"
    );
}

#[test]
fn what_is_undone_comes_back_from_its_patch() {
    let stage = project();
    let script = r"printf '\0\1' > tests/data.bin; echo x >> shop.py; echo x > .coverage";
    let work = work(&stage, assignment(Permit::Nothing), script);
    assert_eq!(stage.sh("git status --porcelain"), "?? .coverage\n");
    stage.sh(&format!("git apply {}", work.patches[0].display()));
    assert_eq!(stage.sh("tail -1 shop.py; cat tests/data.bin"), "x\n\0\u{1}");
}

#[test]
fn a_reader_gets_a_read_only_copy_without_what_is_ignored() {
    let stage = project();
    stage.sh("echo .env > .gitignore; echo key > .env; echo new > new.py");
    let reader = || assignment(Permit::Nothing).on_a_copy();
    let look = "test \"$(stat -c %a new.py)\" = 444; test ! -e .env; test ! -e .git
        mkdir __pycache__; echo x | tee __pycache__/a.pyc > Cargo.lock";
    let note_folder = format!("pwd > {}/folder", stage.holder.path().display());
    assert_eq!(work(&stage, reader(), &format!("{look}; {note_folder}")).undone, []);
    stage.sh("test ! -e \"$(cat ../folder)\"");

    let script = format!("rm shop.py; echo x >> {}/README.md", stage.root().display());
    let undone = work(&stage, reader(), &script).undone;
    assert_eq!([&undone[0].path, &undone[1].path], ["README.md", "shop.py"]);
    assert_eq!(stage.sh("git diff"), "");
}

#[test]
fn a_commit_hides_nothing_and_stands() {
    let stage = project();
    let script = "echo x | tee -a shop.py tests/test_shop.py >&2; git commit -qam Work";
    assert_eq!(work(&stage, assignment(code()), script).kept, ["shop.py"]);
    assert_eq!(
        stage.sh("git diff HEAD~ --name-only; git log --format=%s"),
        "shop.py\nWork\nStart\n"
    );
    assert!(stage.runs().show().unwrap().notes[0].contains("a commit was made"));
}

#[test]
fn a_grave_move_stops_the_run_and_keeps_the_users_work() {
    for script in ["git stash -q", "git checkout -qfb other HEAD", "git commit -q --amend -m Other"]
    {
        let stage = project();
        stage.sh("echo mine >> README.md");
        let list = List::of([Request::Ask(assignment(code()))]);
        let report = stage.play(list, &[&format!("{script}; echo {{}}")]);
        assert_eq!(report.state, State::NeedsPerson, "{script}");
        let patch = report.summary.rsplit(' ').next().unwrap();
        assert_eq!(
            stage.sh(&format!("git checkout -q .; git apply {patch}; cat README.md")),
            "Shop\nmine\n"
        );
    }
}
