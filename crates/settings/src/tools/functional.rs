//! The command lines of Mix, rebar3, Cabal and Stack.

use crate::table::Kind::*;
use crate::table::{Role, Tool, key};

pub(super) static MIX: Tool = Tool {
    programs: &["mix test"],
    keys: &[
        key(Picks, "@"),
        key(Picks, "--only"),
        key(Waives, "--exclude"),
        key(Keeps, "--include"),
        key(Lax, "--stale"),
        key(Lax, "--failed"),
        key(OneOf("0"), "--exit-status"),
        key(Strict, "--warnings-as-errors").minor(),
    ],
    extensions: "exs",
    ..Tool::new("mix test", Role::Test)
};

const REBAR_SELECTION: &str = "--app --application --dir --file --module --suite --spec";

pub(super) static EUNIT: Tool = Tool {
    programs: &["rebar3 eunit"],
    keys: &[key(Picks, REBAR_SELECTION), key(Picks, "--test --generator")],
    extensions: "erl",
    ..Tool::new("rebar3 eunit", Role::Test)
};

pub(super) static COMMON_TEST: Tool = Tool {
    programs: &["rebar3 ct"],
    keys: &[key(Picks, REBAR_SELECTION), key(Picks, "--group"), key(Picks, "--case")],
    extensions: "erl",
    ..Tool::new("rebar3 ct", Role::Test)
};

pub(super) static HASKELL: Tool = Tool {
    programs: &["cabal test", "cabal v2-test", "stack test"],
    keys: &[key(Waives, "--skip"), key(Lax, "--no-run-tests"), key(Lax, "--dry-run")],
    extensions: "hs",
    ..Tool::new("the Haskell test suites", Role::Test)
};
