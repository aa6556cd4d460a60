use std::path::Path;

use serde_json::json;

use super::text::Text;

fn parsed(text: &str) -> Text<'_> {
    Text::parse(Path::new("settings.json"), text).unwrap()
}

fn without_ours(text: &str) -> String {
    let parsed = parsed(text);
    let root = parsed.root.as_ref().unwrap();
    parsed.removing(root, root.get("ours").unwrap())
}

#[test]
fn a_member_is_laid_out_as_its_neighbours_are_and_leaves_no_trace() {
    for (before, after) in [
        (r#"{"a":1}"#, r#"{"a":1, "ours": [1]}"#),
        (r#"{ "a": 1, }"#, r#"{ "a": 1, "ours": [1], }"#),
        ("{\n    \"a\": 1\n}\n", "{\n    \"a\": 1,\n    \"ours\": [\n        1\n    ]\n}\n"),
        (
            "{\r\n\t\"a\": 1 // b, c\r\n}",
            "{\r\n\t\"a\": 1, // b, c\r\n\t\"ours\": [\r\n\t\t1\r\n\t]\r\n}",
        ),
        ("\u{feff}{\n  // é\n}", "\u{feff}{\n  // é\n  \"ours\": [\n    1\n  ]\n}"),
        ("{\n  \"a\": 1 /* b */ }", "{\n  \"a\": 1, /* b */\n  \"ours\": [\n    1\n  ] }"),
        ("{/* , */}", "{/* , */\"ours\": [1]}"),
    ] {
        let text = parsed(before);
        assert_eq!(text.appending(text.root.as_ref().unwrap(), Some("ours"), &json!([1])), after);
        assert_eq!(without_ours(after), before);
    }
}

#[test]
fn what_the_user_put_around_a_member_outlives_it() {
    for (before, after) in [
        ("{\n  \"ours\": 1,\n  \"b\": 2\n}", "{\n  \"b\": 2\n}"),
        (
            "{\n  \"a\": 0,\n  // why\n  \"ours\": 1 /* so */\n}",
            "{\n  \"a\": 0\n  // why\n   /* so */\n}",
        ),
        ("{ // why\n\"ours\": 1, \"b\": 2}", "{ // why\n \"b\": 2}"),
    ] {
        assert_eq!(without_ours(before), after);
    }
}
