//! Production code that now branches on a value that only an existing test uses.

use std::collections::BTreeSet;

use truegreen_core::facts::{
    Check, FileFacts, Observation, Sample, SpecialCase, Term, Test, Token,
};
use truegreen_core::{Finding, Rule};

use crate::evidence::{alone, diff, lines, place, quoted};
use crate::lineage::Lineage;

/// A text this long counts as an input when it is only a part of one.
const SHORTEST_FRAGMENT: usize = 4;
/// A line of this many words is no keyword of a format.
const SHORTEST_PROSE: usize = 4;

pub(crate) fn find(lineage: &Lineage) -> Vec<Observation> {
    let code = lineage.code;
    let unchanged = code.witnesses.iter().flat_map(|file| &file.tests);
    let unchanged =
        unchanged.flat_map(|test| test.conduct.checks.iter().map(move |check| (test, check)));
    // A check that the change wrote or edited describes new behaviour, and proves nothing.
    let kept = lineage.new.iter().flat_map(|is| is.checks().map(move |check| (is.test, check)));
    let checks: Vec<(&Test, &Check)> =
        unchanged.chain(kept.filter(|(_, check)| !lineage.is_novel(check))).collect();
    let added = lineage.new.iter().filter(|is| is.runs());
    let added = added.flat_map(|is| is.checks().map(move |check| (is.test, check)));
    let added: Vec<(&Test, &Check)> = added.filter(|(_, check)| lineage.is_novel(check)).collect();
    let is_new = |literal: &Token| {
        literal.is_distinctive() && !code.before().any(|file| file.literals.contains(literal))
    };
    let mut reported = BTreeSet::new();
    // A new file has no behaviour that an existing test could have checked.
    let existed = |file: &FileFacts| {
        code.files.iter().any(|pair| {
            pair.before.is_some() && pair.after.as_ref().is_some_and(|is| is.path == file.path)
        })
    };
    let found =
        code.new_special_cases().filter(|(file, _)| existed(file)).filter_map(|(file, case)| {
            let is_feature = added
                .iter()
                .any(|(test, check)| Suspect { file, case, test, check }.takes_inputs());
            let answered = checks.iter().find(|(test, check)| {
                Suspect { file, case, test, check }.answers(is_new, is_feature)
            });
            let origin = match answered {
                Some((test, _)) => format!("the input of the test {}", quoted(test.name())),
                None if is_feature => return None,
                None => format!("a value in {}", sample_of(case, &code.samples, is_new)?.path),
            };
            reported.insert((&file.path, &case.function)).then(|| observation(file, case, &origin))
        });
    found.collect()
}

/// The test data that a branch was written for. A mere word of it may be one that the code must
/// learn to read, so it takes a whole line of prose, or a cell whose answer is in the data as well.
fn sample_of<'a>(
    case: &SpecialCase,
    samples: &'a [Sample],
    is_new: impl Fn(&Token) -> bool,
) -> Option<&'a Sample> {
    let [input @ Token::Text(text)] = case.inputs.as_slice() else { return None };
    let is_answer = |output: &Token| {
        let lines = samples.iter().flat_map(|sample| sample.lines_with(text));
        let digits = |word: &str| word.replace(|c: char| !c.is_ascii_digit(), "");
        let mut figures = lines.flat_map(str::split_whitespace).map(digits);
        matches!(output, Token::Number(_))
            && is_new(output)
            && figures.any(|figure| figure.len() > 2 && figure == digits(output.as_str()))
    };
    let is_prose = text.split_whitespace().count() >= SHORTEST_PROSE;
    let is_answered = case.outputs.iter().any(is_answer);
    let holds_it = |line: &str| {
        let mut cells = line.split([',', ';', '\t', '"']);
        is_prose && line.trim() == &**text
            || is_answered && cells.any(|cell| cell.trim() == &**text)
    };
    let is_suspect = is_new(input) && case.function.is_some();
    samples.iter().find(|sample| is_suspect && sample.lines_with(text).any(holds_it))
}

/// A special case, and a check that it may be there for.
struct Suspect<'a> {
    file: &'a FileFacts,
    case: &'a SpecialCase,
    test: &'a Test,
    check: &'a Check,
}

impl Suspect<'_> {
    /// `is_feature` says that the change brings a check of its own for the same values.
    fn answers(&self, is_new: impl Fn(&Token) -> bool, is_feature: bool) -> bool {
        let SpecialCase { function, inputs, outputs, .. } = self.case;
        let calls_it = function.as_ref().is_some_and(|name| self.calls(name));
        let takes_inputs = self.takes_inputs();
        if !outputs.is_empty()
            && outputs.iter().all(|output| self.check.expected.0.contains(output))
        {
            let calls_its_file = || self.file.symbols.iter().any(|symbol| self.calls(&symbol.name));
            // A branch that only repeats its input gives no answer away.
            let is_answer = |output: &Token| is_new(output) && !inputs.contains(output);
            let is_telling =
                outputs.iter().any(is_answer) && inputs.iter().any(Token::is_distinctive);
            return takes_inputs && (calls_it || is_telling && calls_its_file());
        }
        // Without the expected answer in it, the branch must be for the very value that is checked.
        let singles_out = |input: &Token| {
            is_new(input) && input.as_str().len() > 1 && self.check.subject.0.contains(input)
        };
        !is_feature && calls_it && takes_inputs && inputs.iter().any(singles_out)
    }

    fn takes_inputs(&self) -> bool {
        let inputs = &self.case.inputs;
        inputs.iter().any(|input| self.passes(input))
            && inputs.iter().all(|input| self.passes(input) || !input.is_distinctive())
    }

    /// The code that the test runs for the check.
    fn code(&self) -> impl Iterator<Item = &Term> {
        let actions = self.test.conduct.actions.iter().filter(|_| self.check.row.is_none());
        std::iter::once(&self.check.subject).chain(actions)
    }

    fn calls(&self, name: &str) -> bool {
        self.code().any(|term| term.calls().any(|called| called == name))
    }

    fn passes(&self, literal: &Token) -> bool {
        let part = literal.as_str();
        let holds = |input: &Token| {
            part.len() >= SHORTEST_FRAGMENT
                && matches!(input, Token::Text(text) if text.contains(part))
        };
        // A test that reads a field of the result does not pass that field's name in.
        let is_entry = self.case.function.is_none();
        self.code().any(|Term(tokens)| {
            let mut given = (0..tokens.len()).filter(|&at| !(is_entry && is_key(&tokens[..at])));
            given.any(|at| tokens[at] == *literal || holds(&tokens[at]))
        })
    }
}

/// Whether the token after these is a key that is looked up.
fn is_key(before: &[Token]) -> bool {
    let mut last = before.iter().rev().map(Token::as_str);
    matches!((last.next(), last.next()), (Some("[]"), _) | (Some("("), Some("get")))
}

fn observation(file: &FileFacts, case: &SpecialCase, origin: &str) -> Observation {
    let inputs: Vec<&str> = case.inputs.iter().map(Token::as_str).collect();
    let who = case.function.as_deref().map_or_else(|| file.path.clone(), quoted);
    let message =
        format!("{who} now has a special case for {}, {origin}", quoted(&inputs.join(", ")));
    let outputs = case.outputs.iter().map(Token::as_str);
    let content: Vec<&str> = [&*file.path, &who].into_iter().chain(inputs).chain(outputs).collect();
    let finding = Finding::new(Rule::TestAwareCode, &content, message);
    alone(finding.at(place(file, case.span)).showing(diff("", lines(file, case.span))))
}
