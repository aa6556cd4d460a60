//! Tells a test that failed for want of the behaviour from one that never got as far as checking it.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Scope, TestResult};

/// Why a failure proves nothing about the behaviour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FalseRed {
    Compile,
    Import,
    Collection,
    UndefinedName,
    BadCall,
}

/// Patterns for the first line of a failure, which names the error and quotes no value before that.
const HEADLINES: [(FalseRed, &str); 5] = [
    (
        FalseRed::Compile,
        r"^(?:SyntaxError|IndentationError|TabError|ParseError)\b|^Error: (?:Transform|Parse) fail",
    ),
    (
        FalseRed::Import,
        r"^(?:ImportError|ModuleNotFoundError|LoadError)\b
        |^\w*Error.*(?:Cannot find (?:module|package)|Failed to (?:load url|resolve import))
        |^[\w.]*(?:TypeLoadException|NoClassDefFoundError|ClassNotFoundException)\b
        |^[\w.]*Exception ?: Could not load file or assembly",
    ),
    (
        FalseRed::Collection,
        r"^(?:recursive dependency involving )?fixture '.*' (?:not found|detected)",
    ),
    (
        FalseRed::UndefinedName,
        r"^(?:NameError|UnboundLocalError|ReferenceError|NoMethodError)\b
        |^AttributeError: .*(?:has no attribute|does not have the attribute)
        |^TypeError: .* is not a (?:function|constructor)
        |^AssertionError: .*but (?:got )?'.*(?:ReferenceError|is not (?:defined|a function|a constructor))
        |^[\w.]*(?:MissingMethodException|NoSuchMethodError|NoSuchFieldError)\b
        |^Error: Call to undefined ",
    ),
    (
        FalseRed::BadCall,
        r"^TypeError: .*(?:(?:positional|keyword|keyword-only) argument|values for argument|takes no arguments)",
    ),
];

/// Errors of those names that come from a wrong result, or from data, and not from the source.
const OF_VALUES: &str = r"^AttributeError: 'NoneType'|^SyntaxError: .*\bJSON\b";

/// A doctest is compiled when it runs, so its compiler's errors are its own failure.
const IN_THE_BODY: &str = r"(?m)^Couldn't compile the test\.|^error\[E\d{4}\]: ";

impl FalseRed {
    /// `None` for a true red: a failed assertion, a stub that says so, or a wrong result.
    pub(super) fn of(failure: &TestResult) -> Option<Self> {
        fn pattern(source: &str) -> Regex {
            let joined: String = source.lines().map(str::trim_start).collect();
            truegreen_core::pattern(&joined)
        }
        static SIGNS: LazyLock<[(FalseRed, Regex); 5]> =
            LazyLock::new(|| HEADLINES.map(|(kind, source)| (kind, pattern(source))));
        static VALUES: LazyLock<Regex> = LazyLock::new(|| pattern(OF_VALUES));
        static BODY: LazyLock<Regex> = LazyLock::new(|| pattern(IN_THE_BODY));

        let message = failure.message();
        // Python puts the place of a syntax error, indented, before its name.
        let headline = message.lines().find(|line| !line.starts_with(' ')).unwrap_or_default();
        let named =
            |line| SIGNS.iter().find(|(_, sign)| sign.is_match(line)).map(|(kind, _)| *kind);
        match failure.scope {
            Scope::Build => Some(Self::Compile),
            Scope::Suite => message.lines().find_map(named).or(Some(Self::Collection)),
            _ if BODY.is_match(message) => Some(Self::Compile),
            _ => named(headline).filter(|_| !VALUES.is_match(headline)),
        }
    }

    /// Follows the test's name in a sentence.
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Compile => "does not compile",
            Self::Import => "fails on an import",
            Self::Collection => "fails before any test body runs",
            Self::UndefinedName => "fails on a name that is not defined",
            Self::BadCall => "fails on a call that does not fit the function's signature",
        }
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::TestStatus;

    use super::FalseRed::*;
    use super::*;

    #[track_caller]
    fn all_are(expected: Option<FalseRed>, messages: &[&str]) {
        for message in messages {
            let test = TestResult::new("s", vec!["t".into()], "::", TestStatus::Failed);
            assert_eq!(FalseRed::of(&test.saying(message)), expected, "{message}");
        }
    }

    #[test]
    fn an_assertion_a_stub_and_a_wrong_result_are_true_reds() {
        all_are(
            None,
            &[
                "assert 0 == 5\n +  where 0 = add(2, 3)",
                "NotImplementedError",
                "AssertionError: assert 'ImportError' == 'NameError: x is not defined'",
                "Failed: DID NOT RAISE <class 'NameError'>",
                "AttributeError: 'NoneType' object has no attribute 'total'",
                "TypeError: unsupported operand type(s) for +: 'int' and 'str'",
                "Error: not implemented\n    at add (src/add.ts:2:9)",
                "AssertionError: expected [Function] to throw error including 'x is not defined' but got 'not implemented'",
                "TypeError: Cannot read properties of undefined (reading 'total')",
                "SyntaxError: Unexpected end of JSON input",
                "thread 'tests::adds' panicked at src/lib.rs:2:5:\nnot yet implemented",
                "panic: not implemented [recovered]",
                "add_test.go:9: got 0, want 5",
                "System.NotImplementedException : The method or operation is not implemented.",
                "",
            ],
        );
    }

    #[test]
    fn a_test_that_cannot_reach_the_code_is_a_false_red() {
        all_are(
            Some(Import),
            &[
                "ImportError: cannot import name 'add' from 'shop'",
                "ModuleNotFoundError: No module named 'shop'",
                "Error: Cannot find module './add.js' imported from a.test.js",
                "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'left-pad'",
                "java.lang.NoClassDefFoundError: shop/Cart",
                "System.IO.FileNotFoundException : Could not load file or assembly 'Shop'",
            ],
        );
        all_are(
            Some(UndefinedName),
            &[
                "NameError: name 'add' is not defined",
                "AttributeError: module 'shop' has no attribute 'add'",
                "AttributeError: 'Cart' object has no attribute 'total'",
                "ReferenceError: add is not defined",
                "TypeError: (0 , __vi_import_0__.add) is not a function",
                "AssertionError: expected [Function] to throw error including 'empty' but got 'add is not defined'",
                "AssertionError: expected [Function] to not throw an error but 'ReferenceError: add is not defined' was thrown",
            ],
        );
        all_are(
            Some(Compile),
            &[
                "  File \"shop.py\", line 1\n    def (\nSyntaxError: invalid syntax",
                "error[E0425]: cannot find function `add`\n\nCouldn't compile the test.",
            ],
        );
        all_are(Some(Collection), &["fixture 'cart' not found"]);
        all_are(Some(BadCall), &["TypeError: add() got an unexpected keyword argument 'cut'"]);
    }

    #[test]
    fn no_failure_outside_a_test_is_a_true_red() {
        let of = |scope, message| FalseRed::of(&TestResult::of_suite("s", scope, message));
        assert_eq!(of(Scope::Build, "undefined: Add"), Some(Compile));
        assert_eq!(of(Scope::Suite, "NotImplementedError"), Some(Collection));
        assert_eq!(of(Scope::Suite, "File \"a.py\", line 4\nSyntaxError: no"), Some(Compile));
        assert_eq!(of(Scope::Suite, "ImportError: no add"), Some(Import));
    }
}
