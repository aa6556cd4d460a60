//! Finds the JSON in what an agent said, and holds it to the schema.

use serde_json::{Deserializer, Value};
use truegreen_core::excerpt;

use crate::Reply;

pub const MOST_REPLY_BYTES: usize = 4 << 20;
const MOST_COMPLAINTS: usize = 5;

/// The reply, or what is wrong with it in words for the agent.
pub(crate) fn read(text: &str, schema: &Value) -> Result<Reply, String> {
    if text.len() > MOST_REPLY_BYTES {
        return Err("it is longer than the limit of 4 MiB".to_owned());
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Err("it is empty".to_owned());
    }
    let validator = jsonschema::validator_for(schema).map_err(|error| error.to_string())?;
    let mut found = candidates(text)?;
    // An agent may quote the schema, which fits any schema that requires nothing.
    found.retain(|value| value != schema);
    found.dedup();
    let (mut fitting, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|value| validator.is_valid(value));
    match (fitting.pop(), others.last()) {
        (Some(value), _) if fitting.is_empty() => Ok(Reply(value)),
        (Some(_), _) => Err("it holds more than one JSON object".to_owned()),
        (None, None) => Err("it holds no JSON object".to_owned()),
        (None, Some(value)) => {
            let complaints = validator.iter_errors(value).take(MOST_COMPLAINTS).map(|error| {
                let said = excerpt(&error.to_string(), 1);
                match error.instance_path().as_str() {
                    "" => said,
                    place => format!("at {place}, {said}"),
                }
            });
            Err(complaints.collect::<Vec<_>>().join("; "))
        }
    }
}

/// The whole text; else its fenced blocks; else the objects among its words.
pub(crate) fn candidates(text: &str) -> Result<Vec<Value>, String> {
    if let Ok(whole) = serde_json::from_str(text) {
        return Ok(vec![whole]);
    }
    let blocks = text.split("\n```").flat_map(|part| part.split_once('\n'));
    let fenced = blocks.filter(|(label, _)| label.trim_matches(['`', ' ', '\r']) == "json");
    let fenced: Vec<Value> = fenced.flat_map(|(_, body)| serde_json::from_str(body)).collect();
    if fenced.is_empty() { among_words(text) } else { Ok(fenced) }
}

fn among_words(text: &str) -> Result<Vec<Value>, String> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('{') {
        let (before, from) = rest.split_at(start);
        let mut values = Deserializer::from_str(from).into_iter::<Value>();
        let mut length = 1;
        match values.next() {
            // Within a sentence, `{}` is more likely code than an answer.
            Some(Ok(value)) => {
                length = values.byte_offset();
                let is_alone = before.rsplit('\n').next().is_some_and(|it| it.trim().is_empty())
                    && from[length..].chars().take_while(|it| *it != '\n').all(char::is_whitespace);
                let has_keys = value.as_object().is_some_and(|object| !object.is_empty());
                found.extend((has_keys || is_alone).then_some(value));
            }
            // Going on would take a part of the broken object for the whole.
            Some(Err(error)) if from[1..].trim_start().starts_with('"') => {
                return Err(format!("its JSON does not parse: {error}"));
            }
            _ => {}
        }
        rest = &from[length..];
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Assignment, Done, Role};

    fn findings(text: &str) -> Result<Value, String> {
        let list = json!({"type": "array", "items": {"type": "object"}});
        let schema =
            json!({"type": "object", "properties": {"findings": list}, "required": ["findings"]});
        read(text, &schema).map(|reply| reply.0)
    }

    #[test]
    fn json_is_found_however_it_is_wrapped() {
        for text in [
            r#"{"findings": []}"#,
            "\u{feff}{\"findings\": []}\r\n",
            "```json\n{\"findings\": []}\n```",
            "Here it is:\r\n```json\r\n{\"findings\": []}\r\n```\r\nAnything else?",
            "```\n{\"findings\": []}\n```",
            r#"I read `fn f() { g() }` and {"other": 1}. So: {"findings": []}"#,
            "`{\"broken` is in the code.\n```json\n{\"findings\": []}\n```",
            "{\"findings\": []}\nAgain: {\"findings\": []}",
        ] {
            assert_eq!(findings(text), Ok(json!({"findings": []})), "{text}");
        }
    }

    #[test]
    fn what_is_wrong_is_named() {
        for (text, objection) in [
            (" \n", "empty"),
            ("All is well.", "no JSON object"),
            ("{}", "\"findings\" is a required property"),
            (r#"{"findings": [1]}"#, "at /findings/0"),
            (r#"[{"findings": []}]"#, "not of type"),
            (r#"{"cut": [{"findings": []}, "#, "does not parse"),
            (r#"{"findings": [{}]} or {"findings": []}"#, "more than one"),
            (&"x".repeat(MOST_REPLY_BYTES + 1), "4 MiB"),
            (&"{\"a\":".repeat(10_000), "does not parse"),
        ] {
            assert!(findings(text).unwrap_err().contains(objection), "{:?}", findings(text));
        }
    }

    #[test]
    fn neither_code_nor_the_quoted_schema_passes_for_a_writers_reply() {
        let schema = Assignment::new::<Done>(Role::Implementer, String::new()).schema;
        assert!(read("Done.\n{}", &schema).is_ok());
        assert!(read("I wrote `fn f() {}` and it works.", &schema).is_err());
        assert!(read(&format!("Reply like this:\n```json\n{schema}\n```"), &schema).is_err());
    }
}
