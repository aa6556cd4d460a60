use std::path::Path;

use tempfile::TempDir;

use super::*;

const PATH: &str = "specs/2026-05-14_001_char-freq.md";

const HEAD: &str = "# Character counts\n\n## Summary\nCounts each\ncharacter.\n\nMore.\n\n\
    ## Inputs\nA string.\n\n## Outputs\nA map.\n\n## Behavior\nCase matters.\n\n\
    ## Examples\n### Input\n```\n## Acceptance Criteria\n1. not one\n```\n\n";

fn complete() -> String {
    format!("{HEAD}## Acceptance Criteria\n1. Empty gives nothing.\n2. `aa` gives 2.\n")
}

fn listed(spec: &Spec) -> Vec<(u32, &str)> {
    spec.criteria.iter().map(|criterion| (criterion.number, criterion.text.as_str())).collect()
}

fn project(files: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for path in files {
        let file = folder.path().join(path);
        fs_err::create_dir_all(file.parent().unwrap()).unwrap();
        fs_err::write(file, complete()).unwrap();
    }
    folder
}

fn found(root: &Path, wanted: &str) -> String {
    match locate(root, wanted) {
        Ok(Located::Found(spec)) => spec.path.unwrap_or(format!("text: {}", spec.summary)),
        Ok(Located::Choice(paths)) => format!("choice: {}", paths.join(" ")),
        Ok(Located::Nothing) => "nothing".to_owned(),
        Err(error) => error.message,
    }
}

#[test]
fn a_complete_spec_gives_its_name_summary_and_criteria() {
    let spec = Spec::parse(PATH, &complete()).unwrap();
    assert_eq!(
        (spec.name.as_str(), spec.summary.as_str()),
        ("char-freq", "Counts each character.")
    );
    assert_eq!(listed(&spec), [(1, "Empty gives nothing."), (2, "`aa` gives 2.")]);
    assert_eq!(spec.gaps(), [""; 0]);
    assert_eq!(Spec::parse("spec.md", &complete()).unwrap().name, "character-counts");
}

#[test]
fn criteria_are_read_however_they_are_listed() {
    for list in [
        "1) one\n2) two",
        "1. one\n1. two",
        "All of these:\n\n- one\n- two\n\nThat is all.",
        "* [ ] one\n* [x] two\n* [ ]",
        "- **AC1:** one\n- **AC-2** — two",
        "AC1: one\nAC2: two",
        "• one\n• two",
        "(1) one\n(2) two",
        "    1. one\n    2. two",
        "### Usual\n1. one\n### Rare\n1. two",
        "### 1. Usual\n1. one\n### 2. Rare\n1. two",
        "### AC1\none\n### AC2: two",
        "| # | Criterion |\n|---|---|\n| 1 | one |\n| AC2 | two |",
        "one\n\ntwo",
        "1. one\n<!-- 2. dropped -->\n2. two\n\n## Notes\n- no criterion",
    ] {
        let spec = Spec::parse(PATH, &format!("{HEAD}## Acceptance Criteria\n{list}")).unwrap();
        assert_eq!(listed(&spec), [(1, "one"), (2, "two")], "{list}");
    }
}

#[test]
fn a_criterion_keeps_its_own_number_and_what_is_nested_in_it() {
    let list = "2. one\nwrapped\n   - nested\n5. 3.5 is two";
    let spec = Spec::described(&format!("## Acceptance criteria\n{list}"));
    assert_eq!(listed(&spec), [(2, "one wrapped - nested"), (5, "3.5 is two")]);
    let gherkin = "```gherkin\nFeature: f\nScenario: a\n  Given b\nScenario: c\n```";
    let spec = Spec::described(&format!("## Acceptance criteria\n{gherkin}"));
    assert_eq!(listed(&spec), [(1, "Scenario: a Given b"), (2, "Scenario: c")]);
}

#[test]
fn sections_are_found_however_they_are_headed() {
    let styles: [fn(usize, &str) -> String; 7] = [
        |_, title| format!("# {}\n", title.to_uppercase()),
        |place, title| format!("### {place}. **{title}** (draft) ###\n"),
        |_, title| format!("{}\n---\n", title.replace("Behavior", "Behaviour")),
        |_, title| format!("**{title}**\n"),
        |_, title| format!("**{title}:** "),
        |_, title| format!("{title}:\n"),
        |_, title| format!("##{title}\n"),
    ];
    for style in styles {
        let section = |(place, title)| format!("{}- said {place}\n\n", style(place, title));
        let text: String = (1..).zip(SECTIONS).map(section).collect();
        let spec = Spec::parse(PATH, &format!("---\nby: me\n---\n\n{text}")).unwrap();
        assert_eq!(spec.gaps(), [""; 0], "{text}");
        assert_eq!(
            (spec.summary.as_str(), listed(&spec)),
            ("said 1", vec![(1, "said 6")]),
            "{text}"
        );
    }
}

#[test]
fn a_spec_reads_alike_however_it_was_saved() {
    let (folder, text) = (project(&[PATH]), complete());
    let clean = Spec::read(folder.path(), PATH).unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', " \r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace("# ", "#\u{a0}").trim_end().into(),
        utf16,
    ] {
        fs_err::write(folder.path().join(PATH), bytes).unwrap();
        assert_eq!(Spec::read(folder.path(), PATH).unwrap(), clean);
    }
}

#[test]
fn an_unusable_file_is_refused_with_its_cause() {
    let folder = project(&[PATH]);
    for (bytes, cause) in [
        (b"# Title\n \n".to_vec(), "is empty"),
        (b"a\0b".to_vec(), "not UTF-8"),
        (b"caf\xE9".to_vec(), "not UTF-8"),
        (vec![b'a'; (4 << 20) + 1], "4 MiB"),
        (format!("{HEAD}## Acceptance Criteria\n- TBD\n").into_bytes(), "lists nothing"),
        (b"Counts.\n```\nx\n## Acceptance Criteria\n1. one".to_vec(), ".md:2: a code block"),
    ] {
        fs_err::write(folder.path().join(PATH), bytes).unwrap();
        let error = Spec::read(folder.path(), PATH).unwrap_err().message;
        assert!(error.contains(PATH) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_loose_spec_is_read_and_its_gaps_are_named() {
    let spec =
        Spec::parse("spec.md", "Sum a list.\n\n## Inputs\nTODO\n## Output\nA number.").unwrap();
    assert_eq!((spec.name.as_str(), spec.criteria.len()), ("sum-a-list", 0));
    let gaps = spec.gaps();
    assert_eq!(
        gaps[..2],
        ["the section \"Summary\" is missing", "the section \"Inputs\" is empty"]
    );
    assert_eq!(gaps.len(), 5);
}

#[test]
fn a_name_stands_before_a_colon_but_not_before_every_colon() {
    for (text, name, request) in [
        ("char-freq: count: all", Some("char-freq"), "count: all"),
        (" Char Freq : count", Some("char-freq"), "count"),
        ("sum:add them", Some("sum"), "add them"),
        ("sum:", Some("sum"), ""),
        ("build an API that does this: sums", None, "build an API that does this: sums"),
        ("fetch https://example.org", None, "fetch https://example.org"),
        ("parse 12:30", None, "parse 12:30"),
        ("../../etc: x", None, "../../etc: x"),
        ("..: x", None, "..: x"),
    ] {
        assert_eq!(split_name(text), (name.map(str::to_owned), request));
    }
}

#[test]
fn a_new_spec_is_numbered_after_the_highest() {
    let today = jiff::civil::date(2026, 5, 15);
    assert_eq!(next_path(project(&[]).path(), today, "a"), "specs/2026-05-15_001_a.md");
    let folder = project(&[PATH, "specs/2025-01-01_009_old.md", "specs/notes.md"]);
    assert_eq!(next_path(folder.path(), today, "a"), "specs/2026-05-15_010_a.md");
}

#[test]
fn a_spec_is_found_by_path_or_name_and_never_guessed() {
    let other = "specs/2026-05-15_002_char-freq-api.md";
    let folder = project(&[PATH, other, "specs/README.md", "spec.md", "docs/my plan.md"]);
    let both = format!("choice: {other} {PATH}");
    for (wanted, expected) in [
        (PATH, PATH),
        (&format!("@./{PATH}"), PATH),
        (&format!("{}/{PATH}", folder.path().display()), PATH),
        ("2026-05-14_001_char-freq.md", PATH),
        ("docs/my plan.md", "docs/my plan.md"),
        ("char-freq", PATH),
        ("Char Freq", PATH),
        ("char-freq.md", PATH),
        ("api", other),
        ("char", &both),
        ("chr-freq", &both),
        ("", &both),
        ("specs/char-freq.md", "there is no spec at specs/char-freq.md"),
        ("count the char freq", "text: count the char freq"),
        ("char-freq: count them", "text: count them"),
    ] {
        assert_eq!(found(folder.path(), wanted), expected, "{wanted}");
    }
}

#[test]
fn without_words_the_only_spec_is_taken() {
    assert_eq!(found(project(&[PATH, "spec.md"]).path(), ""), PATH);
    assert_eq!(found(project(&["SPEC.md"]).path(), ""), "SPEC.md");
    assert_eq!(found(project(&[]).path(), " "), "nothing");
    assert_eq!(found(project(&[]).path(), "fizzbuzz"), "text: fizzbuzz");
}

#[test]
fn a_description_keeps_the_words_that_name_it() {
    let spec = Spec::described("fix tail: zero gives nothing");
    assert_eq!((&*spec.name, &*spec.text), ("fix-tail", "fix tail: zero gives nothing\n"));
}
