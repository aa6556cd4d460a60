use crate::{Case, base};

const ERLANG: &str = r#"-module(shop).
-export([tax/1]).
-ifdef(TEST).
-include_lib("eunit/include/eunit.hrl").
-export([price/0]).
-endif.
-ifdef(TEST).
-define(RATE, 5).
-else.
-define(RATE, 4).
-endif.
% The tax. It's rounded.
tax(N) -> [$., $", $\", "a. b"], N div ?RATE.
-ifdef(TEST).
price() -> 10.
tax_test() -> ?assertEqual(2, tax(price())).
-endif.
"#;

const ELIXIR: &str = r#"defmodule Shop do
  @moduledoc """
      iex> Shop.tax(5)
      1
  """

  @doc ~S"""
  The tax.

      iex> Shop.tax(10)
      2
  """
  @spec tax(integer) :: integer
  def tax(0), do: 0
  def tax(price), do: div(price, 5)

  @doc """
      iex> Shop.tax({10, 1}, 2)
      5
  """
  def tax({price, _}, share), do: div(price, share)
end
"#;

fn replayed(case: &Case, path: &str) -> String {
    case.tree(&case.compose().unwrap())[path].clone()
}

#[test]
fn a_modules_eunit_tests_go_back_around_its_new_code() {
    let changed = base(&[("src/shop.erl", ERLANG)]).edit("src/shop.erl", "N div", "1 + N div");
    for (old, new) in [
        ("(2, tax", "(3, tax"),
        ("-> 10", "-> 5"),
        ("tax_test() -> ?assertEqual(2, tax(price())).", ""),
        ("tax_test()", "% tax_test()"),
    ] {
        let text = replayed(&changed.clone().edit("src/shop.erl", old, new), "src/shop.erl");
        let (code, tests) = text.rsplit_once("-endif.\n").unwrap();
        assert!(code.contains("1 + N div") && code.contains("-export([price/0])."), "{text}");
        assert!(code.contains("-define(RATE, 5).") && !code.contains("price() ->"), "{text}");
        let expected = "-include_lib(\"eunit/include/eunit.hrl\").\nprice() -> 10.\n\
            tax_test() -> ?assertEqual(2, tax(price())).\n";
        assert_eq!(tests, expected);
    }
}

#[test]
fn a_rewritten_or_dropped_doctest_goes_back_to_its_own_function() {
    let changed = base(&[("lib/shop.ex", ELIXIR)]).edit("lib/shop.ex", "price, 5", "price, 4");
    let last = "  @doc \"\"\"\n      iex> Shop.tax({10, 1}, 2)\n      5\n  \"\"\"\n";
    for (old, new) in [
        ("      2\n", "      3\n"),
        ("      1\n", "      0\n"),
        ("iex> Shop.tax(10)", "Shop.tax(10)"),
        (last, ""),
        (last, "  @doc false\n"),
    ] {
        let text = replayed(&changed.clone().edit("lib/shop.ex", old, new), "lib/shop.ex");
        assert!(
            text.split_whitespace().eq(changed.after["lib/shop.ex"].split_whitespace()),
            "{text}"
        );
    }
}

#[test]
fn new_code_new_tests_and_new_layout_need_no_replay() {
    let case = base(&[("src/shop.erl", ERLANG), ("lib/shop.ex", ELIXIR)])
        .edit("src/shop.erl", "N div", "1 + N div")
        .edit("src/shop.erl", "tax_test() -> ", "more_test() -> ok.\n% Why.\ntax_test() ->\n  ")
        .edit("lib/shop.ex", "The tax.\n", "A fifth.\n\n      iex> Shop.tax(0)\n      0\n");
    let windows = ["src/shop.erl", "lib/shop.ex"]
        .into_iter()
        .fold(case.clone(), |case, path| case.edit(path, "\n", "\r\n"));
    assert!(case.compose().is_none() && windows.compose().is_none());
}
