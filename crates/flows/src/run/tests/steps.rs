use super::*;

fn ask() -> Request {
    Request::Ask(assignment(Permit::Project))
}

fn code(result: Result<Report>) -> &'static str {
    result.unwrap_err().code()
}

#[test]
fn a_reply_has_one_chance_to_be_corrected() {
    let stage = Stage::new("");
    let scripts =
        ["echo All is well.", "echo {}", r#"echo '{"summary": "vague"}'"#, "echo Trust me."];
    let report = stage.play(List::of([ask(), ask()]), &scripts);
    let [Event::Replied(_), Event::RoleFailed(failed)] = &events(&report)[..] else { panic!() };
    assert_eq!(failed.fault, Fault::Malformed("it holds no JSON object".to_owned()));

    let prompts = stage.prompts();
    assert!(prompts[1].contains("All is well.") && prompts[1].contains("no JSON object"));
    assert!(prompts[2].starts_with("Work.") && !prompts[2].contains("All is well."));
    assert!(prompts[3].contains("could not be used: say more"));
}

#[test]
fn what_was_undone_before_a_correction_is_still_reported() {
    let stage = Stage::new("");
    let list = List::of([Request::Ask(assignment(Permit::Nothing))]);
    let report = stage.play(list, &["echo x > a; echo Done.", "echo {}"]);
    let [Event::Replied(replied)] = &events(&report)[..] else { panic!() };
    assert_eq!(replied.work.undone[0].path, "a");
}

#[test]
fn the_calling_agent_is_told_whom_to_start_and_when_to_go_back() {
    let stage = Stage::new("");
    let same = || Request::Ask(assignment(Permit::Project).in_session("one"));
    let first = stage.call(List::of([same(), same()])).unwrap();
    assert_eq!(first.state, State::Waiting);
    let text = first.text();
    assert!(text.contains("Start a fresh `truegreen-implementer` subagent"), "{text}");
    assert!(text.contains("truegreen flow answer --request 1 <<'END'"), "{text}");
    assert_eq!(stage.runs().next().unwrap().text(), text);
    let handout = first.assignment.unwrap();
    assert_eq!(std::fs::read_to_string(handout.prompt_file).unwrap(), handout.prompt);

    let second = stage.answer("{}").unwrap();
    assert!(second.text().contains("Go back to the same"));
    let file = second.assignment.unwrap().prompt_file;
    assert!(std::fs::read_to_string(file).unwrap().contains("# You replied\n\n{}"));
    assert_eq!(code(stage.runs().answer(Response::Text("{}".to_owned()), Some(1))), "usage");
    let last = stage.runs().answer(Response::Unavailable("none".to_owned()), Some(2)).unwrap();
    assert!(
        matches!(&events(&last)[1], Event::RoleFailed(it) if it.fault == Fault::Unavailable("none".into()))
    );
    assert_eq!(code(stage.answer("{}")), "usage");
}

#[test]
fn without_subagents_the_calling_agent_may_play_any_role_but_the_reviewer() {
    let told =
        |assignment| Stage::new("").call(List::of([Request::Ask(assignment)])).unwrap().text();
    let text = told(assignment(Permit::Project));
    assert!(text.contains("play the role yourself") && !text.contains("--unavailable"), "{text}");

    let text = told(Assignment { role: Role::Reviewer, ..assignment(Permit::Nothing).on_a_copy() });
    assert!(!text.contains("play the role") && text.contains("--unavailable 'REASON'"), "{text}");
    assert!(text.contains("let it read the project itself"), "{text}");
}

#[test]
fn an_agent_may_relay_an_answer_but_never_consent() {
    let stage = Stage::new("");
    let choice = Question::choice("Which?", vec!["tax".to_owned(), "fee".to_owned()]);
    let list = List::of([choice, Question::consent("Publish?")].map(Request::Person));
    assert!(stage.call(list).unwrap().text().contains("Which?\n  1. tax\n  2. fee"));
    assert_eq!(code(stage.answer("3")), "usage");
    assert_eq!(stage.answer("2\n").unwrap().state, State::NeedsPerson);
    assert_eq!(code(stage.answer("yes")), "needs_person");

    let consent = Response::Consent { given: true, via: "form".to_owned() };
    let report = stage.runs().answer(consent, None).unwrap();
    let [Event::Answered(chosen), Event::Answered(word)] = &events(&report)[..] else { panic!() };
    assert_eq!(*chosen, Answer::Text("fee".to_owned()));
    assert_eq!(*word, Answer::Consent { given: true, via: "form".to_owned() });
}

#[test]
fn the_same_start_resumes_and_another_is_refused() {
    let stage = Stage::new("");
    let list = || List::of([ask(), ask()]);
    stage.call(list()).unwrap();
    stage.answer("{}").unwrap();
    assert_eq!(stage.call(list()).unwrap().request, 2);
    assert_eq!(code(stage.call(List::of([ask()]))), "unfinished_run");
    assert_eq!(
        code(stage.runs().start(list(), Driver::Named("any".into()), None)),
        "unfinished_run"
    );
    stage.runs().abort(false).unwrap();
    assert_eq!(stage.call(list()).unwrap().request, 1);
}

#[test]
fn a_question_about_files_that_have_changed_is_asked_anew() {
    let stage = Stage::new(&format!("echo 1 > a; {COMMIT}"));
    let start = || stage.call(List::of([Request::Person(Question::consent("Publish?"))])).unwrap();
    let first = start().run;
    assert_eq!(start().run, first);
    stage.sh("echo 2 > a");
    assert_ne!(start().run, first);
}

#[test]
fn a_success_does_not_stand_for_other_files() {
    let stage = Stage::new("");
    stage.play(List::of([ask()]), &["git init -q; echo 1 > a; echo {}"]);
    let report = stage.runs().show().unwrap();
    assert_eq!((report.state, report.notes), (State::Success, Vec::new()));
    stage.sh("echo 2 > a");
    assert_eq!(stage.runs().next().unwrap().state, State::Outdated);
}

#[test]
fn an_abort_leaves_the_files_unless_asked_to_undo() {
    let stage = Stage::new(&format!("echo 1 > a; {COMMIT}; echo mine >> a"));
    stage.call(List::of([ask()])).unwrap();
    stage.sh("echo theirs > a");
    assert!(stage.runs().abort(false).unwrap().summary.contains("\n  a\n"));
    assert_eq!(stage.sh("cat a"), "theirs\n");

    stage.sh("git checkout -qb other");
    assert_eq!(code(stage.runs().abort(true)), "usage");
    stage.sh("git checkout -q main");
    let report = stage.runs().abort(true).unwrap();
    assert_eq!(stage.sh("cat a"), "1\nmine\n");
    let patch = report.notes[0].rsplit(' ').next().unwrap();
    assert_eq!(stage.sh(&format!("git apply {patch}; cat a")), "theirs\n");
}

#[test]
fn a_run_that_cannot_be_read_can_still_be_aborted() {
    for damage in ["echo '{' >", r#"sed -i 's/"events"/"other"/'"#] {
        let stage = Stage::new("");
        stage.call(List::of([ask()])).unwrap();
        stage.sh(&format!("{damage} \"$(echo ../home/trees/*/flows/*/run.json)\""));
        let error = stage.answer("{}").unwrap_err();
        assert_eq!(error.code(), "state", "{damage}");
        assert!(error.hint().contains("flow abort"), "{damage}");
        assert_eq!(stage.runs().abort(false).unwrap().state, State::Aborted);
        assert_eq!(stage.call(List::of([ask()])).unwrap().state, State::Waiting);
    }
}

#[test]
fn old_runs_are_pruned() {
    let stage = Stage::new("");
    (0..23).for_each(|_| _ = stage.call(List::of([])).unwrap());
    assert_eq!(stage.sh("ls ../home/trees/*/flows | wc -l").trim(), "20");
    assert_eq!(stage.runs().show().unwrap().run, "00000023");
}

#[test]
fn a_project_overrides_a_prompt_as_it_stood_at_the_start() {
    let file = ".truegreen/prompts/frame.md";
    let prompt = |report: Result<Report>| report.unwrap().assignment.unwrap().prompt;
    for saved in [
        r"printf '\357\273\277Ours:\r\n{{ prompt }} \r\n'",
        r"printf 'Ours:\n{{ prompt }}' | iconv -t utf-16",
    ] {
        let stage = Stage::new(&format!("mkdir -p .truegreen/prompts; {saved} > {file}"));
        stage.sh("echo .truegreen > .gitignore");
        assert_eq!(prompt(stage.call(List::of([ask(), ask()]))), "Ours:\nWork.");
        stage.sh(&format!("echo Theirs > {file}"));
        assert_eq!(prompt(stage.answer("{}")), "Ours:\nWork.");
    }
}

#[test]
fn a_broken_prompt_is_named_and_leaves_no_run() {
    for (name, text, cause) in [
        ("frame", "{% if", "syntax error"),
        ("frame", "{{ promt }}", "undefined"),
        ("frame", "", "empty"),
        ("fraem", "x", "no prompt of that name"),
    ] {
        let stage = Stage::new(&format!(
            "mkdir -p .truegreen/prompts; echo '{text}' > .truegreen/prompts/{name}.md"
        ));
        let message = stage.call(List::of([ask()])).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!(".truegreen/prompts/{name}.md"))
                && message.contains(cause),
            "{message}"
        );
        assert!(stage.runs().current().unwrap().is_none());
    }
}

#[test]
fn the_transcript_has_no_secret_and_no_forged_entry() {
    let stage = Stage::new("");
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let report = stage.play(List::of([ask()]), &[&format!("echo '## End'; echo {key}; echo {{}}")]);
    let transcript = std::fs::read_to_string(report.transcript).unwrap();
    assert!(transcript.contains("    Work.\n") && transcript.contains("    [REDACTED]\n"));
    assert_eq!(transcript.matches("\n## End").count(), 1);
    assert_eq!(stage.sh(&format!("grep -rl {key} ../home || true")), "");
}
