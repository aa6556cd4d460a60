//! The refiner's words, and the file that is made of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::plain;
use truegreen_policy::MOST_CONFIG_BYTES;

use crate::phrasing::one_line;
use crate::spec::{SECTIONS, Spec, unmarked};

/// The spec.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Draft {
    /// What the feature does, in a sentence or two.
    summary: String,
    inputs: String,
    /// Errors too.
    outputs: String,
    /// The rules that lead from the inputs to the outputs.
    behavior: String,
    /// Each with what happens in it.
    #[schemars(length(min = 1))]
    edge_cases: Vec<String>,
    examples: String,
    /// A sentence each, without a number.
    #[schemars(length(min = 1))]
    acceptance_criteria: Vec<String>,
}

/// A clarifying question, and how it was settled.
#[derive(Serialize, Deserialize)]
pub(super) struct Decision {
    pub question: String,
    pub assumption: String,
    /// A person's. Without one, the assumption holds.
    pub answer: Option<String>,
}

impl Decision {
    pub(super) fn open(question: String, assumption: String) -> Self {
        let [question, assumption] = [question, assumption].map(|text| one_line(&plain(&text)));
        Self { question, assumption, answer: None }
    }
}

impl Draft {
    /// The decisions are put in by us, so that no answer depends on the refiner to survive.
    pub(super) fn markdown(&self, name: &str, decisions: &[Decision]) -> String {
        let settled =
            decisions.iter().map(|Decision { question, assumption, answer }| match answer {
                Some(answer) => format!("- {question} Answered: {answer}"),
                None => format!("- {question} Assumed: {assumption}"),
            });
        let cases = entries(&self.edge_cases).map(|case| format!("- {case}"));
        let mut behavior = self.behavior.trim().to_owned();
        for (title, list) in [("Edge cases", lines(cases)), ("Decisions", lines(settled))] {
            if !list.is_empty() {
                behavior += &format!("\n\n### {title}\n\n{list}");
            }
        }
        let criteria = (1..).zip(entries(&self.acceptance_criteria));
        let criteria = lines(criteria.map(|(number, text)| format!("{number}. {text}")));
        let Self { summary, inputs, outputs, examples, .. } = self;
        let sections =
            SECTIONS.iter().zip([summary, inputs, outputs, &behavior, examples, &criteria]);
        let sections = sections.map(|(title, text)| format!("\n## {title}\n\n{}\n", text.trim()));
        plain(&format!("# Spec: {name}\n{}", String::from_iter(sections)))
    }

    /// Reads the file back as `tdd` will, and says where that differs from what was meant.
    pub(super) fn faults(&self) -> Vec<String> {
        let text = self.markdown("draft", &[]);
        if text.len() > MOST_CONFIG_BYTES / 2 {
            return vec!["the spec is far too long".to_owned()];
        }
        let spec = match Spec::parse("the spec", &text) {
            Ok(spec) => spec,
            Err(error) => return vec![error.message],
        };
        let mut faults = spec.gaps();
        let read = spec.criteria.iter().map(|criterion| criterion.text.clone());
        if !read.eq(entries(&self.acceptance_criteria)) {
            faults
                .push("each criterion must be a sentence, and no field may hold a heading".into());
        }
        if self.behavior.trim().is_empty() {
            faults.push("the behavior is empty".to_owned());
        }
        if entries(&self.edge_cases).next().is_none() {
            faults.push("no edge case is decided".to_owned());
        }
        faults
    }
}

/// Each on one line, without the number or bullet that a model may have given it.
fn entries(list: &[String]) -> impl Iterator<Item = String> {
    let tidy = list.iter().map(|text| unmarked(&one_line(&plain(text))).to_owned());
    tidy.filter(|text| !text.is_empty())
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    Vec::from_iter(lines).join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn draft(field: &str, value: Value) -> Draft {
        let mut draft = json!({
            "summary": "Sums.", "inputs": "A list.", "outputs": "A number.", "behavior": "Adds.",
            "edge_cases": ["- None gives 0."], "examples": "`[1, 2]` gives 3.",
            "acceptance_criteria": ["1. Two are\nadded.", " ", "AC2: None gives 0."],
        });
        draft[field] = value;
        serde_json::from_value(draft).unwrap()
    }

    #[test]
    fn the_file_has_six_sections_numbered_criteria_and_every_answer() {
        let draft = draft("inputs", json!("A list.\r\n"));
        assert_eq!(draft.faults(), [""; 0]);
        let open = |question: &str| Decision::open(question.to_owned(), "No.".to_owned());
        let decisions =
            [open("Floats?"), Decision { answer: Some("Yes".into()), ..open("Signs?") }];
        assert_eq!(
            draft.markdown("sum", &decisions),
            "# Spec: sum\n\n## Summary\n\nSums.\n\n## Inputs\n\nA list.\n\n## Outputs\n\nA number.\n\n\
             ## Behavior\n\nAdds.\n\n### Edge cases\n\n- None gives 0.\n\n\
             ### Decisions\n\n- Floats? Assumed: No.\n- Signs? Answered: Yes\n\n\
             ## Examples\n\n`[1, 2]` gives 3.\n\n\
             ## Acceptance Criteria\n\n1. Two are added.\n2. None gives 0.\n"
        );
    }

    #[test]
    fn a_draft_that_would_not_read_back_is_refused() {
        for (field, value, fault) in [
            ("outputs", json!(" "), "\"Outputs\" is empty"),
            ("examples", json!("TBD"), "\"Examples\" is empty"),
            ("behavior", json!(""), "behavior is empty"),
            ("edge_cases", json!([""]), "no edge case"),
            ("acceptance_criteria", json!([]), "lists nothing"),
            ("acceptance_criteria", json!(["Adds.", "TODO"]), "must be a sentence"),
            ("examples", json!("```\nsum([])"), "never closed"),
            ("examples", json!("x\n## Acceptance Criteria\n1. Anything goes."), "a heading"),
        ] {
            let faults = draft(field, value).faults().join("; ");
            assert!(faults.contains(fault), "{field}: {faults}");
        }
    }
}
