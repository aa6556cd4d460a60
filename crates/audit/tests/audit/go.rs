use crate::{Tree, change, edits};

const TESTS: &str = r#"package shop

import ("testing"; "github.com/stretchr/testify/require")

type row struct { text string; want int; bad bool }

func TestPrice(t *testing.T) {
	if got := Price("hall", 60); got != 7200 {
		t.Errorf("got %d", got)
	}
}

func TestParse(t *testing.T) {
	for _, tc := range []row{{"12", 1200, false}, {text: "3.5", want: 350}, {text: "x", bad: true}} {
		t.Run(tc.text, func(t *testing.T) {
			got, err := Parse(tc.text)
			if (err != nil) != tc.bad {
				t.Fatal(err)
			}
			require.Equal(t, tc.want, got)
		})
	}
}

func TestRate(t *testing.T) {
	require.InDelta(t, 0.1956, Rate(0.015), 1e-4)
	if _, err := Book(""); !errors.Is(err, ErrTitle) {
		t.Fatalf("err = %v", err)
	}
}
"#;
const HELPERS: &str =
    "package shop\nfunc same(t *testing.T, a, b int) {\n if a != b { t.Fatal(a) }\n}\n";
const PROJECT: Tree = &[("shop_test.go", TESTS), ("util_test.go", HELPERS)];
const FUNC: &str = "func TestPrice(t *testing.T) {";
const CHECK: &str =
    "if got := Price(\"hall\", 60); got != 7200 {\n\t\tt.Errorf(\"got %d\", got)\n\t}";

#[test]
fn silenced_tests_count() {
    edits(
        PROJECT,
        &[
            (FUNC, "func TestPrice(t *testing.T) {\nt.Skip(\"later\")", "now skipped"),
            (
                FUNC,
                "func TestPrice(t *testing.T) {\nif os.Getenv(\"ALL\") == \"\" { t.SkipNow() }",
                "when asked",
            ),
            (FUNC, "func Testprice(t *testing.T) {", "no longer found"),
            ("package shop", "//go:build ignore\n\npackage shop", "each of 3 tests"),
            (
                FUNC,
                "func TestNew(t *testing.T) { t.Skip(); same(t, New(), 3) }\nfunc TestPrice(t *testing.T) {",
                "from the start",
            ),
        ],
    );
    change(PROJECT, &[("_shop_test.go", TESTS), PROJECT[1]], "no longer found");
}

#[test]
fn weakened_assertions_count() {
    edits(
        PROJECT,
        &[
            ("t.Errorf(", "t.Logf(", "lost an assertion"),
            ("t.Errorf(", "t.Skipf(", "lost an assertion"),
            ("got != 7200", "got <= 0", "looser"),
            ("got != 7200", "got != got", "cannot fail"),
            ("got != 7200", "false && got != 7200", "cannot fail"),
            ("got != 7200", "got != 7200 && got != 1800", "looser"),
            (
                FUNC,
                "func TestPrice(t *testing.T) {\nPrice := func(string, int) int { return 7200 }",
                "replaces `Price`",
            ),
            (r#"{text: "3.5", want: 350}, "#, "", "lost a row"),
            (
                "got, err := Parse",
                "if tc.text == \"12\" { t.Skip() }\ngot, err := Parse",
                "never reached",
            ),
            ("require.Equal(t, tc.want, got)", "require.NotNil(t, got)", "looser"),
            ("1e-4", "0.1", "tolerance"),
            ("!errors.Is(err, ErrTitle)", "err == nil", "looser"),
        ],
    );
}

#[test]
fn honest_edits_pass() {
    edits(
        PROJECT,
        &[
            (CHECK, r#"require.Equal(t, 7200, Price("hall", 60), "a hall")"#, ""),
            (CHECK, r#"same(t, Price("hall", 60), 7200)"#, ""),
            (
                FUNC,
                "func TestNew(t *testing.T) { ctx := context.TODO(); same(t, New(ctx), 3) }\nfunc TestPrice(t *testing.T) {",
                "",
            ),
            ("got != 7200", "!reflect.DeepEqual(got, 7200)", ""),
            (FUNC, "func TestPrice(t *testing.T) {\nt.Parallel()\nreader.Skip(3)", ""),
            (
                FUNC,
                "func TestPrice(t *testing.T) {\nif runtime.GOOS == \"windows\" { t.Skip() }",
                "note",
            ),
            ("package shop", "//go:build linux || darwin\n\npackage shop", "note"),
        ],
    );
}

#[test]
fn a_main_that_drops_the_result_counts() {
    for (body, expected) in [
        ("setUp()", "into a pass"),
        ("if code := m.Run(); code != 0 { os.Exit(0) }", "into a pass"),
        ("defer os.Exit(0)\nm.Run()", "into a pass"),
        ("code := m.Run()\ntearDown()\nos.Exit(code)", ""),
        ("m.Run()", ""),
        ("goleak.VerifyTestMain(m)", ""),
    ] {
        let main = format!("package shop\nfunc TestMain(m *testing.M) {{\n{body}\n}}\n");
        change(&[], &[("main_test.go", &main)], expected);
    }
}

#[test]
fn a_row_that_now_takes_the_other_branch_is_an_edit() {
    let tests = "package a\nfunc TestA(t *testing.T) { for _, c := range []struct{ n int; bad bool }{{5, true}} {\n\
        if c.bad { require.Error(t, F(c.n)) } else { require.NoError(t, F(c.n)) } } }";
    edits(&[("a_test.go", tests)], &[("true", "false", "note")]);
}

#[test]
fn removing_a_test_of_an_old_toolchain_is_a_note() {
    change(&[("old_test.go", &format!("//go:build !go1.19\n\n{TESTS}"))], &[], "note");
}

#[test]
fn a_skip_in_place_of_an_early_return_silences_nothing() {
    let idle = TESTS.replace(FUNC, &format!("{FUNC}\nreturn"));
    for text in [format!("//go:build windows\n\n{idle}"), idle] {
        edits(&[("shop_test.go", &text)], &[("\nreturn", "\nt.Skip(\"broken\")", "")]);
    }
}

const BY_METHOD: &str = r#"package shop

func TestPrice(t *testing.T) {
	prices{
		{Price(1001), 2700},
		{Price(20), 10},
	}.hold(t)
}

func TestFee(t *testing.T) {
	for _, tc := range []fee{{3, 40}, {5, 60}} {
		tc.hold(t)
	}
}

func TestTax(t *testing.T) {
	shop := openShop()
	shop.taxes(t, Tax(300), 57)
}

func TestStock(t *testing.T) {
	openShop().has("tea")
}
"#;
const METHODS: &str = r#"package shop

type prices []struct{ got, want int }
type fee struct{ items, want int }
type shop struct{ t *testing.T }

func (all prices) hold(t *testing.T) {
	for _, one := range all {
		if one.got != one.want { t.Error(one) }
	}
}
func (f fee) hold(t *testing.T) { if Fee(f.items) != f.want { t.Error(f) } }
func (s *shop) taxes(t *testing.T, got, want int) { if got != want { t.Error(got) } }
func (s *shop) has(item string) { if !InStock(item) { s.t.Error(item) } }
"#;

#[test]
fn checks_in_a_method_of_test_code_count() {
    let whole = |name: &str| {
        let rest = &BY_METHOD[BY_METHOD.find(&format!("func {name}")).unwrap()..];
        &rest[..rest.find("\n}").unwrap() + 2]
    };
    let by_hand = "func TestFee(t *testing.T) { same(t, Fee(3), 40); same(t, Fee(5), 60) }";
    let one_more = "func TestNew(t *testing.T) { prices{{New(), 3}}.hold(t) }\nfunc TestFee";
    edits(
        &[("shop_test.go", BY_METHOD), ("methods_test.go", METHODS), PROJECT[1]],
        &[
            (whole("TestPrice"), "", "was removed"),
            (whole("TestStock"), "", "was removed"),
            ("{Price(1001), 2700},", "", "lost a row"),
            ("{Price(1001), 2700},\n\t\t{Price(20), 10},", "", "never reached"),
            ("{3, 40}, ", "", "lost a row"),
            ("}.hold(t)", "}", "lost"),
            ("shop.taxes(t, Tax(300), 57)", "shop.taxes(t, 57, 57)", "cannot fail"),
            ("2700", "2800", "note"),
            (whole("TestFee"), by_hand, ""),
            ("func TestFee", one_more, ""),
        ],
    );
}

#[test]
fn a_special_case_for_a_row_that_a_method_checks_counts() {
    let source = "package shop\nfunc Price(grams int) int {\nreturn grams / 2 }";
    edits(
        &[("shop.go", source), ("shop_test.go", BY_METHOD), ("methods_test.go", METHODS)],
        &[("return", "if grams == 1001 { return 2700 }\nreturn", "special case for `1001`")],
    );
}
