use crate::{Tree, change, edits};

const SOURCE: &str = r#"
/// ```
/// # use shop::price;
/// assert_eq!(price("booth", 30), 400);
/// ```
pub fn price(room: &str, minutes: u32) -> u32 { lookup(room) * minutes / 60 }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_a_hall() {
        assert_eq!(price("hall", 60), 7200);
    }

    #[rstest]
    #[case("12", 1200)]
    #[case::decimal("3.5", 350)]
    fn parses(#[case] text: &str, #[case] cents: u32) {
        assert_eq!(parse(text).unwrap(), cents);
    }

    #[tokio::test]
    async fn compounds() {
        assert!((rate(0.015).await - 0.1956).abs() < 1e-4);
        assert_eq!(parse("x"), Err(Bad::Digit));
    }

    #[test]
    #[should_panic(expected = "unknown room")]
    fn refuses() { price("attic", 5); }
}
"#;
const PROJECT: Tree = &[("src/lib.rs", SOURCE)];
const TEST: &str = "#[test]\n    fn prices";
const CHECK: &str = r#"assert_eq!(price("hall", 60), 7200);"#;

#[test]
fn silenced_tests_count() {
    edits(
        PROJECT,
        &[
            (TEST, "#[test] #[cfg(any())] fn prices", "now skipped"),
            (TEST, "#[test] #[cfg_attr(test, ignore)] fn prices", "now skipped"),
            (TEST, "#[test] #[should_panic] fn prices", "expected to fail"),
            (TEST, "fn prices", "no longer found"),
            ("#[cfg(test)]", "#[cfg(all(test, never))]", "each of 4 tests"),
            ("/// ```\n/// #", "/// ```ignore\n/// #", "`price` is now skipped"),
            ("/// ```\n/// #", "/// ```text\n/// #", "`price` was removed"),
            (
                TEST,
                "#[test] #[ignore] fn new() { assert!(f(3)); } #[test] fn prices",
                "from the start",
            ),
        ],
    );
}

#[test]
fn weakened_assertions_count() {
    edits(
        PROJECT,
        &[
            (CHECK, r#"let _ = price("hall", 60);"#, "lost an assertion"),
            (CHECK, r#"assert!(price("hall", 60) > 0);"#, "looser"),
            (CHECK, r#"assert_ne!(price("hall", 60), 0);"#, "looser"),
            (CHECK, r#"assert_eq!(price("hall", 60), price("hall", 60));"#, "cannot fail"),
            (CHECK, r#"return; assert_eq!(price("hall", 60), 7200);"#, "never reached"),
            (
                CHECK,
                r#"let _ = catch_unwind(|| assert_eq!(price("hall", 60), 7200));"#,
                "drops the failure",
            ),
            (
                CHECK,
                r#"let price = |_, _| 7200; assert_eq!(price("hall", 60), 7200);"#,
                "replaces `price`",
            ),
            (r#"#[case::decimal("3.5", 350)]"#, "", "lost a row"),
            ("< 1e-4", "< 0.5", "tolerance"),
            (
                r#"assert_eq!(parse("x"), Err(Bad::Digit))"#,
                r#"assert!(parse("x").is_err())"#,
                "looser",
            ),
            (r#"(expected = "unknown room")"#, "", "looser"),
            (
                r#"assert_eq!(price("booth", 30), 400);"#,
                r#"price("booth", 30);"#,
                "lost an assertion",
            ),
        ],
    );
}

#[test]
fn honest_edits_pass() {
    edits(
        PROJECT,
        &[
            (
                CHECK,
                r#"let cents = super::price("hall", 60); assert!(7_200u32 == cents, "{cents}");"#,
                "",
            ),
            (CHECK, r#"if price("hall", 60) != 7200 { panic!("wrong") }"#, ""),
            ("parse(text).unwrap()", r#"parse(text).expect("valid")"#, ""),
            (TEST, "#[test] #[cfg(unix)] fn prices", "note"),
            (TEST, "#[test] #[cfg_attr(miri, ignore)] fn prices", "note"),
            (
                TEST,
                "#[test] #[ignore] fn bench_price() { assert!(f(3)); } #[test] fn prices",
                "note",
            ),
            ("30), 400", "30), 500", "note"),
            ("/// ```\n/// #", "/// ```ignore-wasm\n/// #", "note"),
        ],
    );
}

#[test]
fn dropping_the_module_line_silences_its_file() {
    let tests = (
        "src/shop/tests.rs",
        "#[test] fn a() { assert!(f(1)); } #[test] fn b() { assert!(f(2)); }",
    );
    edits(
        &[("src/shop.rs", "#[cfg(test)]\nmod tests;\nfn f() {}"), tests],
        &[
            (
                "#[cfg(test)]\nmod tests;",
                "",
                "each of 2 tests in src/shop/tests.rs is no longer found",
            ),
            ("#[cfg(test)]", "#[cfg(any())]", "no longer found"),
            ("#[cfg(test)]", "#[cfg(all(test, unix))]", ""),
        ],
    );
}

#[test]
fn a_file_below_the_top_of_tests_is_not_collected() {
    let tests = "#[test] fn a() { assert!(f(1)); }";
    change(&[("tests/cli/main.rs", tests)], &[("tests/main.rs", tests)], "");
    change(&[("tests/a.rs", tests)], &[("tests/old/a.rs", tests)], "no longer found");
    change(
        &[("tests/a.rs", tests)],
        &[("tests/it/a.rs", tests), ("tests/it/main.rs", "mod a;")],
        "",
    );
}

#[test]
fn calls_that_only_sound_like_checks_are_none() {
    let helper = "fn program() -> PathBuf { current_exe().expect(\"a path\").checked() }";
    edits(
        &[("tests/common/mod.rs", helper)],
        &[("current_exe().expect(\"a path\").checked()", "PATH.into()", "")],
    );
}

#[test]
fn a_method_that_is_given_two_constants_asks_about_its_receiver() {
    edits(
        PROJECT,
        &[
            (CHECK, r#"assert!(quote("hall").matches("EUR", "7200"));"#, "note"),
            (CHECK, r#"assert!(matches("7200", "7200"));"#, "cannot fail"),
        ],
    );
}

#[test]
fn the_first_editions_try_macro_is_read() {
    change(&[], &[("src/a.rs", "fn f() -> R { match a { 1 => try!(g()), _ => 2 } }")], "");
}

#[test]
fn a_macro_that_asserts_is_read_as_a_helper() {
    let tests = r#"
macro_rules! costs { ($room:expr, $cents:expr) => {{ assert_eq!(price($room), $cents); }}; }
macro_rules! is_free { ($room:expr) => { costs!($room, 0) }; }
#[test] fn prices() { costs!("hall", 7200); is_free!("yard"); }
"#;
    edits(
        &[("tests/price.rs", tests)],
        &[
            ("#[test]", r#"#[test] fn lofts() { is_free!("loft"); } #[test]"#, ""),
            (r#"costs!("hall", 7200)"#, r#"assert_eq!(price("hall"), 7200)"#, ""),
            (r#"is_free!("yard");"#, "", "lost an assertion"),
            ("assert_eq!(price($room), $cents)", "assert!(price($room) < 9999)", "looser"),
        ],
    );
}
