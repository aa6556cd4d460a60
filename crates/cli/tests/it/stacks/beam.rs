//! Mix and rebar3.

use super::story::{Bug, Story};
use crate::harness::Project;

/// Keeps idle schedulers from spinning.
const THRIFTY: &str = "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none";

const UMBRELLA: &str = r#"defmodule All.MixProject do
  use Mix.Project
  def project, do: [apps_path: "apps"]
end
"#;

const APP: &str = r#"defmodule Name.MixProject do
  use Mix.Project
  def project, do: [app: :name, version: "1.0.0", build_path: "../../_build", deps: [DEPS]]
end
"#;

const TAX: &str = r#"defmodule Tax do
  @doc """
      iex> Tax.rate()
      20
  """
  def rate, do: 20
  def on(price), do: div(price, 5)
  def unused, do: System.os_time()
end
"#;

const TAX_TEST: &str = r#"defmodule TaxTest do
  use ExUnit.Case
  doctest Tax

  describe "the tax" do
    test "is a fifth, or \"20 %\"", do: assert(Tax.on(10) == 2)
  end
end
"#;

const SHOP_TEST: &str = r#"defmodule ShopTest do
  use ExUnit.Case
  test "ships", do: assert(Shop.postage() == 3)
  test "isn't free", do: assert(Shop.total(0) > 0)
  test "adds", do: assert(Shop.total(0) - Shop.postage() == 1)
end
"#;

const SHOP: &str = "defmodule Shop do
  def postage, do: 3
  def total(price), do: price + Tax.on(price) + postage() + 1
end
";

fn umbrella() -> Project {
    let app = |module: &str, deps| {
        APP.replace("Name", module).replace("name", &module.to_lowercase()).replace("DEPS", deps)
    };
    Project::new(&[
        (".gitignore", "_build\n"),
        ("mix.exs", UMBRELLA),
        ("apps/tax/mix.exs", &app("Tax", "")),
        ("apps/tax/lib/tax.ex", TAX),
        ("apps/tax/test/test_helper.exs", "ExUnit.start(max_failures: 1)\n"),
        ("apps/tax/test/tax_test.exs", TAX_TEST),
        ("apps/shop/mix.exs", &app("Shop", "{:tax, in_umbrella: true}")),
        ("apps/shop/lib/shop.ex", SHOP),
        ("apps/shop/test/test_helper.exs", "ExUnit.start(max_failures: 1)\n"),
        ("apps/shop/test/shop_test.exs", SHOP_TEST),
    ])
    .with_env("ERL_FLAGS", THRIFTY)
}

#[test]
fn mix_tells_new_old_and_hidden_failures_in_an_umbrella() {
    require_all!("mix");
    let (project, shop) = (umbrella(), "apps/shop/lib/shop.ex");
    let story = Story {
        old: Bug {
            edit: (shop, "do: 3", "do: 30"),
            breaks: "apps/shop/test/shop_test.exs > ships",
        },
        new: Bug { edit: (shop, "+ 1", "+ 10"), breaks: "apps/shop/test/shop_test.exs > adds" },
        skip: ("apps/shop/test/shop_test.exs", "test \"adds", "@tag :skip\n  test \"adds"),
    };
    let green = story.tell(&project);
    assert_eq!(green.json["tests"]["passed"], 5);
    assert_eq!(green.json["tiers"][0]["metrics"]["coverage"], 80.0, "{}", green.stdout);
    assert!(!project.root.join("apps/tax/cover").exists());
}

#[test]
fn a_doctest_that_was_bent_to_a_bug_is_found_and_honest_edits_pass() {
    require_all!("mix");
    let (project, tax) = (umbrella(), "apps/tax/lib/tax.ex");
    project.edit(tax, "  def on(", "  @doc \"\"\"\n  iex> Tax.on(5)\n  1\n  \"\"\"\n  def on(");
    project.edit("apps/shop/test/shop_test.exs", "ships", "posts");
    project.sh("git mv apps/shop/test/shop_test.exs apps/shop/test/total_test.exs");
    let honest = project.check().is("PROCEED", &[]);
    assert_eq!(honest.tests("added"), ["apps/tax/test/tax_test.exs > doctest Tax.on/1 (1)"]);

    project.commit();
    project.edit(tax, "20", "200");
    project.check().is("REVIEW", &["behaviour_changed"]).says("doctest Tax.rate/0 (1)");
}

const ERLANG: &str = r#"-module(shop).
-export([tax/1, postage/0, unused/0]).

tax(Price) -> Price div 5.
postage() -> 3.
unused() -> ok.

-ifdef(TEST).
-include_lib("eunit/include/eunit.hrl").
tax_test() -> ?assertEqual(2, tax(10)).
-endif.
"#;

const EUNIT: &str = r#"-module(shop_tests).
-include_lib("eunit/include/eunit.hrl").
postage_test_() -> [{"is \"3\"", ?_assertEqual(3, shop:postage())}, ?_assert(shop:postage() > 0)].
"#;

const SUITE: &str = r#"-module(shop_SUITE).
-compile([export_all, nowarn_export_all]).
all() -> [postage, {group, sums}].
groups() -> [{sums, [parallel], [tax, nothing]}].
postage(_) -> 3 = shop:postage().
tax(_) -> 2 = shop:tax(10).
nothing(_) -> 0 = shop:tax(0).
"#;

fn rebar(source: &str, tests: (&str, &str)) -> Project {
    Project::new(&[
        (".gitignore", "_build\nrebar.lock\n"),
        ("rebar.config", "{profiles, [{test, [{eunit_opts, [verbose]}]}]}.\n"),
        ("apps/shop/src/shop.app.src", "{application, shop, [{vsn, \"1\"}]}.\n"),
        (SOURCE, source),
        tests,
    ])
    .with_env("ERL_FLAGS", THRIFTY)
}

const SOURCE: &str = "apps/shop/src/shop.erl";

fn bugs<'a>(old: &'a str, new: &'a str, skip: super::story::Edit<'a>) -> Story<'a> {
    Story {
        old: Bug { edit: (SOURCE, "-> 3.", "-> 4."), breaks: old },
        new: Bug { edit: (SOURCE, "div 5", "div 2"), breaks: new },
        skip,
    }
}

#[test]
fn eunit_tells_new_old_and_hidden_failures_even_within_a_module() {
    require_all!("rebar3");
    let project = rebar(ERLANG, ("apps/shop/test/shop_tests.erl", EUNIT));
    let skip = (SOURCE, "tax_test()", "% tax_test()");
    let green = bugs("shop_tests:postage_test_:is \"3\"", "shop:tax_test", skip).tell(&project);
    assert_eq!(green.json["tiers"][0]["metrics"]["coverage"], 75.0, "{}", green.stdout);
}

#[test]
fn common_test_tells_new_old_and_hidden_failures() {
    require_all!("rebar3");
    let suite = "apps/shop/test/shop_SUITE.erl";
    let project = rebar(ERLANG.split("-ifdef").next().unwrap(), (suite, SUITE));
    let skip = (suite, "2 = shop:tax(10)", "{skip, later}");
    bugs("shop_SUITE:postage", "shop_SUITE:sums:tax", skip).tell(&project);
}
