use quick_xml::Reader;
use quick_xml::events::Event;
use truegreen_render::junit;

use crate::sample::{HOSTILE, dossier};

/// The name of each element, in order.
fn elements(xml: &str) -> String {
    let mut reader = Reader::from_str(xml);
    let mut names = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                names.push(format!("{:?}", tag.name()));
            }
            Event::Eof => return names.join(" "),
            _ => {}
        }
    }
}

#[test]
fn no_name_adds_an_element() {
    let usual = elements(&junit(&dossier("name", 1)));
    for text in HOSTILE {
        let xml = junit(&dossier(text, 1));
        assert_eq!(elements(&xml), usual, "{xml}");
        assert!(!xml.contains('\u{ffff}'));
    }
}

#[test]
fn a_broken_test_fails_once_and_an_accepted_finding_is_skipped() {
    let mut dossier = dossier("name", 1);
    let totals = r#"<testsuites name="truegreen" tests="3" failures="2" errors="0" skipped="1""#;
    let xml = junit(&dossier);
    assert!(xml.contains(totals) && !xml.contains("test_broke"), "{xml}");

    dossier.particulars = None;
    let xml = junit(&dossier);
    assert!(xml.contains(totals) && xml.contains(r#"<failure type="test_broke""#), "{xml}");
}

#[test]
fn a_verdict_of_no_steps_and_no_findings_still_has_a_case() {
    let mut dossier = dossier("name", 0);
    dossier.verdict.violations.clear();
    assert!(junit(&dossier).contains(r#"<testsuites name="truegreen" tests="1" failures="0""#));
}
