use truegreen_render::html;

use crate::sample::{HOSTILE, dossier};

#[test]
fn no_name_opens_a_tag_or_ends_an_attribute() {
    let signs = |text: &str| html(&dossier(text, 9)).matches(['<', '>', '"']).count();
    for text in HOSTILE.into_iter().filter(|text| !text.is_empty()) {
        // Each line of evidence has an element of its own.
        let plain_twin = vec!["name"; text.lines().count()].join("\n");
        assert_eq!(signs(text), signs(&plain_twin), "{text:?}");
    }
}

#[test]
fn what_is_left_out_is_counted_and_no_rule_is_buried() {
    let mut dossier = dossier("name", 1_200);
    let tests = &mut dossier.particulars.as_mut().unwrap().steps[0].tests;
    tests.resize(20_002, tests[0].clone());
    let page = html(&dossier);
    for left_out in ["902 more findings", "900 more notes", "200 more tests", "2 more tests"] {
        assert!(page.contains(&format!("Not shown: {left_out}.")), "{left_out}");
    }
    assert!(page.find("policy_changed").unwrap() < page.find("1,194 more findings").unwrap());
}

#[test]
fn a_mutant_is_shown_even_where_its_line_is_not() {
    let page = html(&dossier("name", 1));
    assert_eq!(page.matches("<td>survived</td>").count(), 2);
    assert!(page.contains("<td></td><td>9</td>") && page.contains("2 mutants missed"));
}
