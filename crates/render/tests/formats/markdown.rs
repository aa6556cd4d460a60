use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use truegreen_render::markdown::{MOST_BYTES, code, markdown, prose};

use crate::sample::{HOSTILE, dossier};

/// The elements apart from code, and the text in which GitHub would look for mentions and links.
fn read(markdown: &str) -> (Vec<String>, String) {
    let (mut elements, mut live, mut is_code) = (Vec::new(), String::new(), false);
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => live.push_str(&text),
            Event::Text(_) | Event::Code(_) => {}
            other => elements.push(format!("{other:?}")),
        }
    }
    (elements, live)
}

#[test]
fn no_name_adds_an_element_a_link_or_a_mention() {
    let (usual, _) = read(&markdown(&dossier("name", 4).verdict));
    for text in HOSTILE.into_iter().filter(|text| !text.is_empty()) {
        let written = markdown(&dossier(text, 4).verdict);
        let (elements, live) = read(&written);
        assert_eq!(elements, usual, "{written}");
        let signs = ["@", "#", "<", "www.", "://", ":tada:", "$", "`", "\\"];
        assert_eq!(signs.iter().find(|sign| live.contains(**sign)), None, "{written}");
    }
}

#[test]
fn it_fits_a_comment_says_what_it_left_out_and_buries_no_rule() {
    for text in ["a".to_owned(), "𝕏".repeat(999), "`".repeat(999), "@ ##[\n".repeat(999)] {
        let written = markdown(&dossier(&text, 60).verdict);
        assert!(written.len() <= MOST_BYTES, "{}", written.len());
        assert!(written.contains("others, in the JSON.") && written.ends_with("</sub>\n"));
    }
    let written = markdown(&dossier("a", 60).verdict);
    assert!(written.contains("**policy_changed**") && written.contains("… and 36 others"));
}

#[test]
fn ordinary_words_and_code_read_as_they_were_written() {
    for text in [
        "Counts each character (well-formed UTF8), in 1.5 seconds; it's 100% done (+2.5%).",
        "Calls `count(text, 2)`, then (`sum`).",
        "Zählt Zeichen — 文字を数える、全部。",
    ] {
        assert_eq!(prose(text), text);
    }
    assert_eq!(prose("since BL-002, so"), "since `BL-002`, so");
}

#[test]
fn no_mix_of_signs_is_left_live() {
    let parts = "@octocat,fixes #12,GH-12,<img src=x>,`,``,\\,[a](b),&#64;a,\n# ,*,(, ,;,<!--,$x$,\
                 https://a.example/o/r/issues/3,:tada:,|";
    let parts = Vec::from_iter(parts.split(','));
    let (paragraph, _) = read("a");
    for (first, second) in parts.iter().flat_map(|a| parts.iter().map(move |b| (a, b))) {
        for text in parts.iter().map(|third| format!("{first}{second}{third}")) {
            for markdown in [format!("a {} b", prose(&text)), format!("a {} b", code(&text))] {
                let (elements, live) = read(&markdown);
                let is_live =
                    elements != paragraph || live.contains(['@', '#', '<', '/', '-', '$', '`']);
                assert!(!is_live && !markdown.contains("#1"), "{text:?} gives {markdown}");
            }
        }
    }
}
