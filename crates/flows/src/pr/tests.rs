use super::options::{Options, feature_name};
use super::secrets::{Suspicion, judge};

#[test]
fn a_name_and_a_spec_are_read_from_any_order_of_words() {
    let cases = [
        ("", None, None),
        ("my feature", Some("my feature"), None),
        (
            "Spec path: specs/a b.md Feature name: char-freq",
            Some("char-freq"),
            Some("specs/a b.md"),
        ),
        ("feature name:x,\r\nSPEC PATH : \"s.md\"\r\n", Some("x"), Some("s.md")),
        ("x Spec path: s.md", Some("x"), Some("s.md")),
        ("Spec path: Feature name: x", Some("x"), None),
        ("specs/s.md", None, Some("specs/s.md")),
    ];
    for (words, name, spec) in cases {
        let options = Options::from_words(words);
        assert_eq!((options.name.as_deref(), options.spec.as_deref()), (name, spec), "{words}");
    }
}

#[test]
fn a_name_is_kept_if_git_and_a_shell_can_take_it() {
    let cases = [
        ("JIRA-12_v1.2", "JIRA-12_v1.2"),
        ("feat/cart/größe", "cart/größe"),
        ("My New Feature", "my-new-feature"),
        ("--force; $(x) ../a", "force-x-a"),
        ("a.lock", "a-lock"),
    ];
    for (given, name) in cases {
        assert_eq!(feature_name(given).unwrap(), name);
    }
    assert!(feature_name(" ?! ").is_err());
}

#[test]
fn only_a_secret_that_the_change_adds_keeps_a_file_back() {
    let key = format!("key = \"ghp_{}\"\n", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    let password = "password = \"kD8s2-Lq0zPw\"\n";
    let is_likely = |path, old: &str, new: &str| {
        matches!(judge(path, old, new.as_bytes(), "our-own-token"), Some(Suspicion::Likely(_)))
    };
    assert!(is_likely(".env", "", "A=1"));
    assert!(!is_likely(".env.example", "", "A=1"));
    assert!(is_likely("tests/test_shop.py", "", &key));
    assert!(!is_likely("shop.py", &key, &format!("{key}more = 1\n")));
    assert!(is_likely("shop.py", "", password));
    assert!(!is_likely("tests/test_shop.py", "", password));

    let utf16 = "\u{feff}our-own-token".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [b"\0\x01our-own-token".to_vec(), utf16] {
        assert_eq!(judge("tests/a", "", &content, "our-own-token"), Some(Suspicion::OurToken));
    }
}
