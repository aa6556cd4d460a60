//! What was promised, as a line for each subject with its facts. Subjects and facts may be added, and never taken away.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::harness::is_refreshing;

#[derive(Default)]
pub(super) struct Promises(BTreeMap<String, BTreeSet<String>>);

/// Who writes the JSON that a schema describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writer {
    /// Readers rely on its exact types, and on the required keys being there.
    Truegreen,
    /// They rely on each type being taken, and on no further key being required.
    User,
}

impl Promises {
    pub(super) fn add(&mut self, subject: &str, facts: impl IntoIterator<Item = String>) {
        self.0.entry(subject.to_owned()).or_default().extend(facts);
    }

    fn parse(text: &str) -> Self {
        let mut promises = Self::default();
        for (subject, facts) in text.lines().map(|line| line.split_once(": ").unwrap_or((line, "")))
        {
            promises.add(subject, facts.split_terminator("; ").map(str::to_owned));
        }
        promises
    }

    /// Each of these that `offered` does not keep.
    fn broken_by(&self, offered: &Self) -> Vec<String> {
        let listed = |facts: Vec<&str>| facts.join("; ");
        let broken = self.0.iter().filter_map(|(subject, facts)| {
            let Some(now) = offered.0.get(subject) else {
                return Some(format!("`{subject}` was promised, and is gone"));
            };
            let [lost, new] = [facts.difference(now), now.difference(facts)]
                .map(|facts| listed(facts.map(String::as_str).collect()));
            (!lost.is_empty()).then(|| {
                format!("`{subject}` was promised as [{lost}], and has in its place [{new}]")
            })
        });
        broken.collect()
    }

    /// Holds these to the snapshot `name`. A refresh then adds what is new.
    #[track_caller]
    pub(super) fn keep(&self, name: &str) {
        let file = super::folder().join(format!("promises/{name}.txt"));
        let broken = Self::parse(&std::fs::read_to_string(&file).unwrap()).broken_by(self);
        assert!(broken.is_empty(), "{}:\n{}", file.display(), broken.join("\n"));
        if is_refreshing() {
            let lines = self.0.iter().map(|(subject, facts)| {
                let line =
                    format!("{subject}: {}", Vec::from_iter(facts.iter().cloned()).join("; "));
                format!("{}\n", line.trim_end_matches(": "))
            });
            std::fs::write(file, String::from_iter(lines)).unwrap();
        }
    }

    /// A subject for each key of `schema`, at any depth.
    pub(super) fn add_schema(&mut self, name: &str, schema: &Value, writer: Writer) {
        self.add_value(name, vec![schema], schema, writer, &[]);
    }

    /// `choices` are the schemas that the value may fit, and `within` the definitions around it.
    fn add_value(
        &mut self,
        path: &str,
        choices: Vec<&Value>,
        root: &Value,
        writer: Writer,
        within: &[&str],
    ) {
        let mut within = within.to_vec();
        let parts: Vec<&Value> =
            choices.into_iter().flat_map(|it| resolved(it, root, &mut within)).collect();
        let all =
            |key: &str| Vec::from_iter(parts.iter().flat_map(|part| items(&part[key])).map(word));
        let types = BTreeSet::from_iter(all("type"));
        let required = BTreeSet::from_iter(all("required"));
        match writer {
            Writer::Truegreen => {
                self.add(path, [format!("is {}", joined(&types, " or ", "anything"))])
            }
            Writer::User => self
                .add(path, types.iter().filter(|it| *it != "null").map(|it| format!("takes {it}"))),
        }
        if writer == Writer::User && types.contains("object") {
            self.add(path, [format!("requires {}", joined(&required, ", ", "nothing"))]);
        }
        self.add(
            path,
            [all("enum"), all("const")].concat().iter().map(|value| format!("={value}")),
        );

        let mut inner: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
        for part in &parts {
            let keys = part["properties"].as_object().into_iter().flatten();
            let keys = keys.map(|(key, value)| (format!(".{key}"), value));
            let others = [("[]", "items"), (".*", "additionalProperties")];
            let others = others.map(|(mark, key)| (mark.to_owned(), &part[key]));
            for (mark, value) in keys.chain(others.into_iter().filter(|(_, it)| it.is_object())) {
                inner.entry(mark).or_default().push(value);
            }
        }
        for (mark, choices) in inner {
            let path = format!("{path}{mark}");
            if writer == Writer::Truegreen && required.contains(&mark[1..]) {
                self.add(&path, ["required".to_owned()]);
            }
            self.add_value(&path, choices, root, writer, &within);
        }
    }
}

/// The schema, with all that it refers to or offers a choice of. A definition is not entered within itself.
fn resolved<'a>(schema: &'a Value, root: &'a Value, within: &mut Vec<&'a str>) -> Vec<&'a Value> {
    let reference = schema["$ref"].as_str().filter(|it| !within.contains(it));
    within.extend(reference);
    let target = reference.and_then(|it| root.pointer(&it[1..]));
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|key| items(&schema[key]));
    let below =
        Vec::from_iter(target.into_iter().chain(choices).flat_map(|it| resolved(it, root, within)));
    [vec![schema], below].concat()
}

/// Those of a list, or the one value.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub(super) fn word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn joined(words: &BTreeSet<String>, between: &str, none: &str) -> String {
    words.iter().cloned().reduce(|all, next| all + between + &next).unwrap_or(none.to_owned())
}

#[test]
fn an_addition_keeps_a_promise_and_a_removal_or_another_type_breaks_it() {
    let of = |keys: Value, required: Value, writer| {
        let mut promises = Promises::default();
        promises.add_schema(
            "x",
            &json!({"type": "object", "properties": keys, "required": required}),
            writer,
        );
        promises
    };
    let [text, more] = [json!({"type": "string"}), json!({"type": ["string", "integer"]})];
    let old = |writer| of(json!({"a": text, "b": {"enum": ["on", "off"]}}), json!(["a"]), writer);
    let wider = |required, writer| {
        of(json!({"a": more, "b": {"enum": ["on", "off", "auto"]}, "c": text}), required, writer)
    };

    assert_eq!(old(Writer::User).broken_by(&wider(json!(["a"]), Writer::User)), [""; 0]);
    assert_eq!(
        old(Writer::User).broken_by(&wider(json!(["a", "c"]), Writer::User)),
        ["`x` was promised as [requires a], and has in its place [requires a, c]"]
    );
    assert_eq!(
        old(Writer::Truegreen).broken_by(&wider(json!(["a", "c"]), Writer::Truegreen)),
        ["`x.a` was promised as [is string], and has in its place [is integer or string]"]
    );
    assert_eq!(
        old(Writer::Truegreen).broken_by(&of(
            json!({"b": {"enum": ["on"]}}),
            json!([]),
            Writer::Truegreen
        )),
        [
            "`x.a` was promised, and is gone",
            "`x.b` was promised as [=off], and has in its place []"
        ]
    );
}
