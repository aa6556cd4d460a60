use std::io::{self, Read};

use serde_json::json;
use truegreen_reports::{Contents, Kind, ReadError, kind_of, read_any, read_path};

use crate::samples::SAMPLES;

#[test]
fn each_format_is_known_by_its_content() {
    for sample in SAMPLES {
        assert_eq!(read_any(sample.text.as_bytes()).unwrap().summary().to_string(), sample.summary);
        assert_eq!(
            kind_of(sample.text.as_bytes()).unwrap() == Kind::Tests,
            sample.is_of_tests(),
            "{}",
            sample.summary
        );
    }
}

#[test]
fn marks_crlf_and_utf16_read_like_the_clean_file() {
    for sample in SAMPLES {
        let clean = read_any(sample.text.as_bytes()).unwrap();
        let saved = format!("\u{feff}{}\r\n", sample.text.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect();
        for bytes in [saved.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(read_any(&bytes[..]).unwrap(), clean);
        }
    }
}

#[test]
fn other_files_are_no_reports() {
    for text in [
        "ok  \texample.com/shop\t0.1s\n",
        "[INFO] BUILD SUCCESS",
        r#"{"name": "shop", "files": ["dist"]}"#,
        "<html><pre>\n1..1\nok 1\n</pre></html>",
        r#"<coverage version="1"><file path="a"/></coverage>"#,
        "mode: production",
        "\u{89}PNG\r\n\u{1a}\n\0\0",
    ] {
        assert!(matches!(read_any(text.as_bytes()), Err(ReadError::Unknown)), "{text}");
        assert!(kind_of(text.as_bytes()).is_err(), "{text}");
    }
    assert!(matches!(read_any(&b"\xEF\xBB\xBF \n"[..]), Err(ReadError::Empty)));
}

#[test]
fn only_the_head_is_read_to_know_a_reports_kind() {
    assert_eq!(kind_of(b"<testsuite>".chain(io::repeat(b' '))).unwrap(), Kind::Tests);
    assert!(matches!(kind_of(&b"<?xml version='1.0'?><testsu"[..]), Err(ReadError::CutOff)));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((4 << 30) + 1).unwrap();
    assert_eq!(read_path(file.path()).unwrap_err().to_string(), "is over the limit of 4 GiB");
}

#[test]
fn a_failure_after_a_huge_log_is_found() {
    let failed = "<testcase name='t'><failure/></testcase></testsuite>";
    for (before, after) in [
        ("<testsuite><system-out>", format!("</system-out>{failed}")),
        ("<testsuite><![CDATA[", format!("]]>{failed}")),
        ("<testsuite><property value='", format!("'/>{failed}")),
        (
            r#"{"results": {"tests": [{"name": "t", "trace": ""#,
            r#"", "status": "failed"}]}}"#.into(),
        ),
        ("1..1\n# ", "\nnot ok 1 t".into()),
    ] {
        let report =
            before.as_bytes().chain(io::repeat(b'x').take(2 << 20)).chain(after.as_bytes());
        let Contents::Tests(report) = read_any(report).unwrap().contents else {
            panic!("{before}")
        };
        assert_eq!(Vec::from_iter(report.failures().map(|test| &test.id)), ["t"], "{before}");
    }
}

#[test]
fn a_summary_is_one_flat_object() {
    let summary = read_any(&b"1..2\nok 1"[..]).unwrap().summary();
    let expected = json!({"format": "tap", "kind": "tests", "total": 1, "passed": 1, "failed": 0,
        "skipped": 0, "trouble": ["the plan is 2 tests, and 1 ran"]});
    assert_eq!(serde_json::to_value(summary).unwrap(), expected);
}

#[test]
fn a_format_that_shows_too_far_in_is_refused_by_that_limit() {
    let late = format!("<?xml version='1.0'?><!--{}--><testsuite/>", "x".repeat(256 << 10));
    assert!(read_any(late.as_bytes()).unwrap_err().to_string().contains("limit of 256 KiB"));
}
