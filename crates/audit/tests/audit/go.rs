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
