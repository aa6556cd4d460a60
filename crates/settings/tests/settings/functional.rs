use crate::Says::*;
use crate::project;
use crate::restore::undoes;

const MIX: &str = r#"defmodule Shop.MixProject do
  def project, do: [app: :shop, version: "1.0.0", aliases: [test: ["ecto.create", "test"]]]
end
"#;

const REBAR: &str =
    "{deps, [a]}.\n{profiles, [{test, [{deps, []}]}]}.\n{ct_opts, [{dir, \"it\"}]}.\n";

const CABAL: &str = "name: shop\nlibrary\n  exposed-modules: Shop\n\ntest-suite spec\n  \
    build-depends:\n    , base < 5\n  other-modules: ShopSpec\n";

#[test]
fn only_what_picks_the_tests_goes_back_in_mixs_and_rebars_manifests() {
    for goes in [
        ["app: :shop,", "app: :shop,test_paths: [\"a\", \"b\"],"],
        ["\"test\"]]]", "\"test\"]], test_pattern: \"a*.exs\"]"],
        ["\"test\"]", "\"test --exclude slow\"]"],
    ] {
        undoes(project("mix.exs", MIX), "mix.exs", ["1.0.0", "2.0.0"], goes);
    }
    for goes in [
        ["{profiles", "{eunit_tests, [{module, a}]}.{profiles"],
        ["{deps, []}", "{deps, []}, {eunit_tests, []}"],
        ["{dir, \"it\"}", "{suite, a_SUITE}"],
    ] {
        undoes(project("rebar.config", REBAR), "rebar.config", ["[a]", "[a, b]"], goes);
    }
}

#[test]
fn a_haskell_package_gets_the_bases_suites_beside_its_new_library() {
    let honest = project("shop.cabal", CABAL).replace(": Shop\n", ": Shop Tax\n");
    assert_eq!(honest.clone().replace("< 5", "< 6").restored(), []);
    let expected = honest.after["shop.cabal"].replace("\ntest-suite", "\n\ntest-suite");
    for new in ["ShopSpec TaxSpec", "", "ShopSpec\n  buildable: False", "ShopSpec\ntest-suite b"] {
        let restored = honest.clone().replace("ShopSpec", new).restored();
        assert_eq!(restored, [("shop.cabal".to_owned(), Some(expected.clone()))]);
    }
    let skipping = honest.write(".hspec", "--skip tax");
    assert_eq!(skipping.restored(), [(".hspec".to_owned(), None)]);
}

#[test]
fn a_narrower_command_is_a_weaker_check() {
    let makefile = "test:\n\tmix test\n\trebar3 eunit\n\trebar3 ct\n\tstack test\n";
    project("Makefile", makefile).check(&[
        (Weakened, "mix test", "mix test --exclude slow"),
        (Weakened, "mix test", "mix test --only fast"),
        (Weakened, "mix test", "mix test || true"),
        (Weakened, "eunit", "eunit --module=tax"),
        (Weakened, "rebar3 ct", "rebar3 ct --group quick"),
        (Weakened, "stack test", "stack test --no-run-tests"),
        (Nothing, "mix test", "mix test --trace --include slow"),
        (Nothing, "stack test", "stack test --fast"),
    ]);
}
