//! A `SKILL.md`, and the rules for its name and description.

use serde_json::{Map, Value};

pub(crate) const SKILL_FILE: &str = "SKILL.md";

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

/// Kept for skills that run only on request.
const RESERVED_OPENING: &str = "use only when";
const NOT_THE_THIRD_PERSON: [&str; 6] = ["i", "i'll", "we", "we'll", "you", "you'll"];
const OF_AN_OCCASION: [&str; 17] = [
    "when",
    "whenever",
    "before",
    "after",
    "during",
    "while",
    "if",
    "once",
    "upon",
    "each",
    "every",
    "use",
    "used",
    "for",
    "on",
    "triggers",
    "triggered",
];

#[derive(Debug, Clone, Default)]
pub(crate) struct Document {
    /// The front matter as it was written, with its fences.
    pub head: String,
    pub fields: Map<String, Value>,
    pub body: String,
}

impl Document {
    /// An error says what is wrong, and quotes nothing of the text.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.split_inclusive('\n');
        let is_fence = |line: &&str| line.trim_end() == "---";
        let opening = lines.next().filter(is_fence).ok_or("it does not start with `---`")?;
        let yaml: String = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        if opening.len() + yaml.len() == text.len() {
            return Err("its front matter has no closing `---`".to_owned());
        }
        let body: String = lines.collect();
        let fields = match serde_saphyr::from_str(&yaml) {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => return Err("its front matter is not a list of `key: value` lines".to_owned()),
            Err(error) => {
                let line = error.location().map_or(1, |at| at.line()) + 1;
                return Err(format!(
                    "line {line} is not valid YAML; quote a value that holds `: `"
                ));
            }
        };
        Ok(Self { head: text[..text.len() - body.len()].to_owned(), fields, body })
    }

    pub(crate) fn compose(name: &str, description: &str, body: &str) -> String {
        let (name, description) = (scalar(name), scalar(description.trim()));
        format!("---\nname: {name}\ndescription: {description}\n---\n\n{}\n", body.trim())
    }

    fn field(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Value::as_str).unwrap_or_default().trim()
    }

    pub(crate) fn name(&self) -> &str {
        self.field("name")
    }

    pub(crate) fn description(&self) -> &str {
        self.field("description")
    }

    /// What keeps a host from loading it out of a folder of this name.
    pub(crate) fn faults(&self, folder: &str) -> Vec<String> {
        let (name, length) = (self.name(), self.description().chars().count());
        let faults = [
            name.is_empty().then(|| "it has no `name`, as text".to_owned()),
            (!name.is_empty() && !is_name(name)).then(|| {
                format!("the name must be 1 to {LONGEST_NAME} lower-case letters and digits, joined by single hyphens")
            }),
            (is_name(name) && name != folder)
                .then(|| format!("the name `{name}` differs from its folder's, `{folder}`")),
            (length == 0).then(|| "it has no `description`, as text".to_owned()),
            (length > LONGEST_DESCRIPTION).then(|| {
                format!("the description has {length} characters, over the limit of {LONGEST_DESCRIPTION}")
            }),
            self.body.trim().is_empty().then(|| "it has no steps".to_owned()),
        ];
        faults.into_iter().flatten().collect()
    }

    /// What a learned skill must also keep to. The fields that it `had` before may stay as they were.
    pub(crate) fn lapses(&self, had: &Map<String, Value>) -> Vec<String> {
        let is_new = |key: &str| had.get(key) != self.fields.get(key);
        let extra =
            self.fields.keys().filter(|key| !matches!(key.as_str(), "name" | "description"));
        let extra = extra.filter(|key| is_new(key));
        let extra = extra.map(|key| {
            format!("the front matter takes only `name` and `description`, not `{key}`")
        });
        let wording = self.wording_lapse().filter(|_| is_new("description"));
        extra.chain(wording.map(str::to_owned)).collect()
    }

    fn wording_lapse(&self) -> Option<&'static str> {
        let description = self.description().to_lowercase();
        let words: Vec<_> = description.split([' ', '\n', ',', ':']).collect();
        let mut lines = self.head.lines().filter(|line| line.starts_with("description:"));
        if lines.any(|line| line.contains(" #")) && !description.contains(" #") {
            Some("YAML ends the description at ` #`; quote it, or take the comment out")
        } else if description.starts_with(RESERVED_OPENING) {
            Some("the description must not begin \"Use ONLY when\"")
        } else if NOT_THE_THIRD_PERSON.contains(&words[0]) {
            Some("the description must be in the third person")
        } else if description.is_ascii() && !words.iter().any(|word| OF_AN_OCCASION.contains(word))
        {
            Some("the description must also say when to use the skill, as in \"Use when …\"")
        } else {
            None
        }
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    name.len() <= LONGEST_NAME && name.split('-').all(is_word)
}

/// Quoted only where YAML would read it otherwise. A JSON string is also a YAML one.
fn scalar(text: &str) -> String {
    let read = serde_saphyr::from_str::<Value>(&format!("key: {text}"));
    match read.is_ok_and(|read| read["key"] == text) {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}
