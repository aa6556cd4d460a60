use truegreen_core::{Location, Scope, TestResult, TestStatus};

use crate::tests::{gaps, plan, read_from, steps_of};

const UMBRELLA: &str = r#"[apps_path: "apps"]"#;

fn case(suite: &str, names: &[&str]) -> TestResult {
    let names = names.iter().map(|name| (*name).to_owned()).collect();
    TestResult::new(suite, names, ":", TestStatus::Failed)
}

#[test]
fn an_umbrella_is_one_tier_and_what_was_fetched_is_none() {
    let files = [
        ("web/mix.exs", UMBRELLA),
        ("web/apps/shop/mix.exs", r#"{:tax, path: "../../../tax"}"#),
        ("web/deps/plug/mix.exs", ""),
        ("tax/mix.exs", ""),
        ("relay/rebar.config", ""),
        ("relay/apps/queue/rebar.config", ""),
        ("relay/apps/queue/test/queue_SUITE.erl", ""),
        ("relay/_build/default/lib/cowboy/rebar.config", ""),
    ];
    let expected = [
        "relay eunit: rebar3 eunit",
        "relay ct: rebar3 ct",
        "tax test: mix test",
        "web test: mix test",
    ];
    assert_eq!(plan(&files), expected);
    let files = truegreen_core::MemoryFiles::from_iter(files);
    assert_eq!(crate::detect(&files, &crate::tests::WellStocked)[2].needs, ["tax"]);
}

#[test]
fn with_both_manifests_each_tool_that_has_tests_runs_and_the_other_is_named() {
    let inline = ("src/shop.erl", r#"-include_lib("eunit/include/eunit.hrl")."#);
    let both = [("mix.exs", ""), ("rebar.config", ""), inline, ("test/shop_test.exs", "")];
    assert_eq!(plan(&both), ["beam test: mix test", "beam eunit: rebar3 eunit"]);
    assert_eq!(gaps(&both), [""; 0]);
    assert_eq!(plan(&both[..3]), ["beam eunit: rebar3 eunit"]);
    assert!(gaps(&both[..3])[0].contains("`toolchain = \"mix\"`"));
    assert!(gaps(&both[..2])[0].contains("`toolchain = \"rebar3\"`"));
}

#[test]
fn the_projects_own_command_is_kept_without_what_stops_early_or_runs_less() {
    let makefile = "test:\n\tTZ=UTC mix test --include db --stale --max-failures 1\n";
    let steps = plan(&[("mix.exs", ""), ("Makefile", makefile)]);
    assert_eq!(steps, ["beam test: TZ=UTC mix test --include db"]);
    let makefile = "test:\n\t./rebar3 as db ct --fail_fast\n";
    let files = [("rebar.config", ""), ("rebar3", ""), ("a_SUITE.erl", ""), ("Makefile", makefile)];
    assert_eq!(plan(&files), ["beam eunit: ./rebar3 eunit", "beam ct: ./rebar3 as db ct"]);
}

#[test]
fn other_build_tools_keep_their_command_and_properties_are_declared() {
    let files = [("rebar.config", ""), ("erlang.mk", ""), ("Makefile", "test:\n\tct_run\n")];
    assert_eq!(plan(&files), ["project test: make test"]);
    assert!(gaps(&[("rebar.config", ""), ("test/prop_tax.erl", "")])[0].contains("rebar3 proper"));
}

#[test]
fn a_test_is_named_to_its_runner_or_else_its_module_is() {
    let steps = steps_of(&[("rebar.config", ""), ("src/a.erl", ""), ("test/b_SUITE.erl", "")]);
    for (step, test, expected) in [
        (0, case("a", &["tax_test"]), "eunit --test=a:tax_test"),
        (0, case("a", &["tax_test_", "a, b"]), "eunit --generator=a:tax_test_"),
        (0, case("a", &["a+b, or c_test"]), "eunit --module=a"),
        (0, case("a", &["helper"]), "eunit --module=a"),
        (0, case("lists", &["sort"]), "eunit"),
        (1, case("b_SUITE", &["db", "tax"]), "ct --suite=test/b_SUITE.erl --group=db --case=tax"),
        (1, case("b_SUITE", &["a,b"]), "ct --suite=test/b_SUITE.erl"),
    ] {
        assert_eq!(steps[step].runner.reproduce(&test).unwrap(), format!("rebar3 {expected}"));
    }
    let location = Some(Location::new("test/a b_test.exs", Some(4)));
    let test = TestResult { location, ..case("test/a b_test.exs", &["it's"]) };
    let line = steps_of(&[("mix.exs", "")])[0].runner.reproduce(&test);
    assert_eq!(line.unwrap(), "mix test 'test/a b_test.exs:4'");
}

#[test]
fn a_compile_error_is_a_failed_build_and_any_other_early_end_is_trouble() {
    let (mix, rebar) = (&[("mix.exs", "")][..], &[("rebar.config", ""), ("a_SUITE.erl", "")][..]);
    let (start, whole) = (r#"{"event":"start"}"#, "{\"event\":\"start\"}\n{\"event\":\"end\"}");
    let read = |files, events, printed| {
        let step = steps_of(files).pop().unwrap();
        read_from(&step, &[("events.jsonl", events), ("transcript", printed)])
    };
    for (files, printed) in [
        (mix, "\n== Compilation error in file lib/a.ex ==\n** (CompileError) undefined x"),
        (mix, "    error: undefined x\n    │\n\n== Compilation error in file lib/a.ex =="),
        (rebar, "\x1b[0;31m===> \x1b[1mCompiling src/a.erl failed\nsrc/a.erl:1:4: undefined x"),
    ] {
        let report = read(files, start, printed);
        assert_eq!((report.tests[0].scope, report.trouble.len()), (Scope::Build, 0));
        assert!(report.tests[0].message().contains("undefined x"));
        assert_eq!(read(files, whole, printed).tests, [], "a test may print such words");
    }
    let unfetched = read(mix, start, "** (Mix) Can't continue due to errors on dependencies");
    assert!(unfetched.trouble[0].contains("mix deps.get"));
    assert_eq!(read(mix, start, "").trouble, ["the run ended early"]);
    assert_eq!(read(rebar, whole, "..\n===> Error running tests:\n  badarg").trouble.len(), 1);
}

#[test]
fn a_failure_reads_the_same_from_another_process_or_line() {
    let step = steps_of(&[("rebar.config", "")]).remove(0);
    let message = |text: &str| {
        let result = r#""event":"result","suite":"a","status":"failed""#;
        let events = format!("{{\"event\":\"start\"}}\n{{{result},\"message\":\"{text}\"}}");
        read_from(&step, &[("events.jsonl", &events)]).tests[0].message().to_owned()
    };
    let first = message("[{module,a},{line,9},{value,<0.91.0>}]");
    assert_eq!(first, message("[{module,b},{line,12},{value,<0.140.0>}]"));
    assert_ne!(first, message("[{module,a},{line,9},{value,3}]"));
}
