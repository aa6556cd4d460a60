use truegreen_core::architecture::Architecture;
use truegreen_core::{Level, Profile, Rule};

use crate::{Config, ConfigError};

fn parse(text: &str) -> Result<Config, ConfigError> {
    crate::parse(text, &["pytest", "vitest"])
}

const CONFIG: &str = r#"
[tier.web]
root = "./web/"
needs = ["api"]

[[tier.web.step]]
name = "bundle"
kind = "build"
run = "npm run build"
timeout = "1m 30s"

[tier.api]
toolchain = "pytest"

[rules]
flaky = "note"
"#;

#[test]
fn tiers_come_after_those_they_need_and_steps_get_their_defaults() {
    let config = parse(CONFIG).unwrap();
    let [api, web] = &config.tiers[..] else { panic!("{config:?}") };
    assert_eq!((api.name.as_str(), api.root.as_str(), web.root.as_str()), ("api", "", "web"));
    assert_eq!((web.steps[0].step.timeout_seconds, web.steps[0].step.profile), (90, Profile::Auto));
    assert_eq!(config.policy.level(Rule::Flaky), Level::Note);
}

#[test]
fn crlf_reads_like_lf() {
    assert_eq!(parse(&CONFIG.replace('\n', "\r\n")), parse(CONFIG));
}

#[test]
fn each_mistake_is_named_with_its_line_and_a_fix() {
    for (from, to, line, message, hint) in [
        ("timeout", "timout", 10, "unknown key `timout`", "`timeout`"),
        ("\"build\"", "\"biuld\"", 8, "unknown value `biuld`", "`build`"),
        ("\"pytest\"", "\"Pytest\"", 13, "unknown toolchain", "`pytest`"),
        ("[\"api\"]", "[\"db\"]", 4, "unknown tier `db`", "api, web"),
        ("[\"api\"]", "\"api\"", 4, "expected a sequence", "list"),
        ("[\"api\"]", "[\"web\"]", 2, "circle", "remove"),
        ("flaky", "flakey", 16, "unknown rule", "`flaky`"),
        ("flaky", "test_broke", 16, "cannot be changed", "remove"),
        ("\"1m 30s\"", "300", 10, "not a length of time", "\"5m\""),
        ("\"./web/\"", "\"../web\"", 3, "outside the project", "folder"),
        ("run = \"npm run build\"", "", 6, "missing key `run`", "add `run"),
        ("\"npm run build\"", "npm", 9, "", "quotes"),
        ("\"npm run build\"", "“npm”", 9, "", "straight quotes"),
        ("[[tier.web.step]]", "[tier.web.step]", 6, "", "double brackets"),
        ("[rules]", "<<<<<<< HEAD\n[rules]", 15, "merge-conflict", "resolve"),
    ] {
        assert_is_refused(&CONFIG.replace(from, to), line, message, hint);
    }
}

#[track_caller]
fn assert_is_refused(text: &str, line: u32, message: &str, hint: &str) {
    let error = parse(text).unwrap_err();
    let told = error.line == line && error.message.contains(message) && error.hint.contains(hint);
    assert!(told, "{text}: {error:?}");
}

const ARCHITECTURE: &str = r#"
[architecture]
no_cycles = "src"

[[architecture.rule]]
from = "src/domain/**"
except = ["**/*_test.go"]
deny = ["src/web", "src/db/*.go"]
only = ["src/shared"]
deny_packages = ["net/http"]
reason = "The domain knows no transport"
"#;

fn architecture(text: &str) -> Architecture {
    parse(text).unwrap().policy.architecture.remove(0)
}

#[test]
fn a_pattern_stands_for_all_inside_what_it_matches() {
    let rule = architecture(ARCHITECTURE).rules.remove(0);
    assert!(rule.governs("src/domain/a/b.go"));
    assert!(!rule.governs("src/domain/b_test.go") && !rule.governs("src/domains/b.go"));
    assert_eq!(rule.against_file("src/web/a/b.go").unwrap(), "may not import src/web");
    assert_eq!(rule.against_file("src/db/a/b.go").unwrap(), "may import only src/shared");
    assert_eq!(rule.against_file("src/shared/a.go").or(rule.against_file("src/domain/a.go")), None);
    assert!(rule.against_package("net/http/httptest").is_some());
    assert!(rule.against_package("net/httpx").is_none());
}

#[test]
fn each_mistake_in_the_architecture_is_named_with_its_line_and_a_fix() {
    for (from, to, line, message, hint) in [
        ("deny =", "denny =", 8, "unknown key `denny`", "`deny`"),
        ("no_cycles", "no_cycle", 3, "unknown key", "`no_cycles`"),
        ("from = \"src/domain/**\"", "", 5, "applies to no files", "add `from"),
        ("\"src/web\"", "\"src/[web\"", 8, "unclosed", "pattern"),
        ("\"src/web\"", "\"../web\"", 8, "outside the project", "root"),
        ("\"src/web\"", "\"!src/web\"", 8, "negated", "`except`"),
        ("\"src/web\"", "'src\\web'", 8, "backslash", "`/`"),
        ("\"src\"", "3", 3, "3 is not a pattern", "pattern"),
        ("[[architecture.rule]]", "[architecture.rule]", 5, "", "[[architecture.rule]]"),
        ("except", "\n[[architecture.rule]]\nfrom", 5, "forbids nothing", "`deny`"),
    ] {
        assert_is_refused(&ARCHITECTURE.replace(from, to), line, message, hint);
    }
}

#[test]
fn only_a_looser_architecture_drops_a_rule() {
    let before = architecture(ARCHITECTURE);
    let dropped = |from, to| architecture(&ARCHITECTURE.replace(from, to)).dropped_since(&before);
    for (from, to) in [
        ("no transport", "nothing"),
        ("\"src/domain/**\"", "[\"./src/domain/\"]"),
        ("src/db/*.go", "src/db"),
        ("[\"src/shared\"]", "[\"src/shared/money\"]"),
        ("[\"**/*_test.go\"]", "[]"),
        ("net/http", "net"),
        ("\"src\"", "true"),
    ] {
        assert_eq!(dropped(from, to), [""; 0], "{to}");
    }
    for (from, to, rule) in [
        ("src/web", "src/web/admin", "src/domain/** may not import src/web"),
        ("[\"net/http\"]", "[]", "src/domain/** may not import net/http"),
        ("src/shared", "src", "src/domain/** may import only src/shared"),
        ("src/domain/**", "src/**", "src/domain/** may import only src/shared"),
        ("\"src\"", "false", "src may have no new cycle"),
    ] {
        assert_eq!(dropped(from, to), [rule]);
    }
    assert_eq!(dropped("**/*_test.go", "src/domain/new.go").len(), 4);
    assert_eq!(dropped("src/domain/**", "src/domain/*.go").len(), 4);
}

#[test]
fn a_refusal_quotes_only_the_start_of_a_long_key_or_value() {
    let long = "a".repeat(5_000);
    for text in [format!("{long} = 1"), format!("[tier.a]\nroot = '/{long}'")] {
        assert!(parse(&text).unwrap_err().message.len() < 500);
    }
}
