//! What an agent's message ends on.

/// A last sentence of these alone, such as "Want me to?", asks about the sentence before it.
const TAGS: &str = "approve do i it like me n no ok okay or reply save say shall should that to want would y yes you";
/// In a question, these leave a yes open to two readings.
const FORKS: [&str; 6] = ["or", "not", "dont", "instead", "skip", "discard"];
/// In a statement, these ask for an answer without a question mark.
const REQUESTS: [&str; 2] = ["yes", "go-ahead"];
/// The words of a remark that the user can also approve at a terminal.
const OF_THE_COMMAND: &str = "a also alternatively approve bash can id in it learn or own proposal run sh \
    terminal this truegreen with you your";

/// A sentence that asks for a yes or a no.
#[derive(Debug)]
pub struct Question(Vec<String>);

impl Question {
    /// `words` are in lower case. Hyphens are part of a word.
    pub fn has_any(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether it asks for a second thing, as in "deploy and save". It may list `names`, or what is kept.
    pub(super) fn joins_more_than(&self, names: &[&str]) -> bool {
        let goes_on = |word: &str| ["the", "a", "keep"].contains(&word) || names.contains(&word);
        self.0.windows(2).any(|pair| pair[1] == "then" || (pair[0] == "and" && !goes_on(&pair[1])))
    }
}

/// Every question in a message that ends on one. None, if a yes could be taken in another way.
pub fn closing_questions(message: &str) -> Vec<Question> {
    let mut sentences = sentences(message);
    let is_tag = |(words, is_question): &mut (Vec<String>, bool)| {
        words.iter().all(|word| TAGS.split(' ').any(|tag| tag == word))
            && (*is_question || words.iter().any(|word| word == "yes" || word == "y"))
    };
    while let Some((tag, _)) = sentences.pop_if(is_tag) {
        if let Some((words, is_question)) = sentences.last_mut() {
            words.extend(tag.into_iter().filter(|word| word != "or"));
            *is_question = true;
        }
    }
    let ends_on_one = sentences.last().is_some_and(|(_, is_question)| *is_question);

    let mut questions = Vec::new();
    for (words, is_question) in sentences {
        let sentence = Question(words);
        if !ends_on_one || sentence.has_any(if is_question { &FORKS } else { &REQUESTS }) {
            return Vec::new();
        }
        questions.extend(is_question.then_some(sentence));
    }
    questions
}

/// Agents repeat the command that approves one of these `ids` after their question. That asks nothing.
pub(super) fn without_command<'a>(message: &'a str, ids: &[String]) -> &'a str {
    let Some(end) = message.rfind('?') else { return message };
    let after = words(&message[end..]);
    let is_usual = |word: &String| OF_THE_COMMAND.split(' ').any(|usual| usual == word);
    let is_remark = after.iter().any(|word| ids.contains(word))
        && after.iter().all(|word| ids.contains(word) || is_usual(word));
    if is_remark { &message[..=end] } else { message }
}

/// The words of each, and whether it asks. A line of code counts as a statement with no words.
fn sentences(message: &str) -> Vec<(Vec<String>, bool)> {
    let (mut found, mut is_code) = (Vec::new(), false);
    for line in message.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_code ^= is_fence;
        if is_code || is_fence {
            found.push((Vec::new(), false));
            continue;
        }
        let mut sentence = Vec::new();
        for written in line.split_whitespace() {
            sentence.extend(words(written));
            let end = written.trim_end_matches(['*', '_', '"', '”', ')', '`']);
            if end.ends_with(['.', '!', '?', '？']) {
                found.push((std::mem::take(&mut sentence), !end.ends_with(['.', '!'])));
            }
        }
        found.extend((!sentence.is_empty()).then_some((sentence, false)));
    }
    found
}

/// In lower case, and without apostrophes.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '-').map(|word| word.trim_matches('-'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
