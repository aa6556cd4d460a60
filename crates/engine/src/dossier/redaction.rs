//! Takes credentials out of a dossier, since its files are made to be passed on.

use truegreen_core::dossier::{DiffLine, Dossier};
use truegreen_secrets::{REDACTED, find, redact};

pub(super) fn redacted(mut dossier: Dossier) -> Dossier {
    let clean = |text: &mut String| *text = redact(text, &[]);
    let verdict = &mut dossier.verdict;
    let violations = verdict.violations.iter_mut().map(|violation| &mut violation.detail);
    for detail in violations.chain(verdict.notes.iter_mut().map(|note| &mut note.detail)) {
        clean(&mut detail.message);
        detail.evidence.iter_mut().chain(&mut detail.reproduce).for_each(clean);
    }
    verdict.tiers.iter_mut().flat_map(|tier| &mut tier.steps).for_each(|it| clean(&mut it.run));
    if let Some(particulars) = &mut dossier.particulars {
        let tests = particulars.steps.iter_mut().flat_map(|step| &mut step.tests);
        tests.map(|test| &mut test.message).filter(|it| !it.is_empty()).for_each(clean);
        particulars.mutants.iter_mut().flat_map(|tried| &mut tried.after).for_each(clean);
        particulars
            .files
            .iter_mut()
            .flat_map(|file| &mut file.hunks)
            .for_each(|it| clean_lines(it));
    }
    dossier
}

/// A key can span lines, each of which keeps its place.
fn clean_lines(lines: &mut [DiffLine]) {
    let mut text = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
    for secret in find(&text).into_iter().rev() {
        let line_count = text[secret.span.clone()].split('\n').count();
        text.replace_range(secret.span, &vec![REDACTED; line_count].join("\n"));
    }
    for (line, clean) in lines.iter_mut().zip(text.split('\n')) {
        clean.clone_into(&mut line.text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_of_several_lines_goes_and_the_lines_after_it_stay_in_place() {
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
        let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
        let line = |text: &str| DiffLine {
            before: None,
            after: Some(1),
            text: text.to_owned(),
            is_covered: None,
        };
        let mut lines = ["first", &begin, body, &end, "last"].map(line);
        clean_lines(&mut lines);
        assert_eq!([0, 2, 4].map(|index| &*lines[index].text), ["first", REDACTED, "last"]);
    }
}
