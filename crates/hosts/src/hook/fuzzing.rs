//! The private parsers, for the fuzz targets. Nothing is run, and no file is opened.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::guard::{Judgement, Protected, judge};
use super::payload::{Payload, is_planning_in};
use super::place::Place;
use crate::{Event, Host};

/// What a host sends, and what it keeps as a transcript.
pub fn payload(bytes: &[u8]) {
    is_planning_in(bytes);
    let events = [Event::Start, Event::Prompt, Event::Tool, Event::Stop];
    if let Some(payload) = events.into_iter().find_map(|event| Payload::read(bytes, event).ok()) {
        payload.is_unfinished();
        payload.is_planning(Host::Claude);
        let (tool, arguments) = payload.tool();
        judged(tool, &arguments);
    }
}

/// Nothing that follows a refused command gets it through.
pub fn shell_line(line: &str) {
    judged("Bash", &json!({"command": line}));
    let after_a_refusal = json!({"command": format!("truegreen accept 3fa9\n{line}")});
    assert!(matches!(judged("Bash", &after_a_refusal), Judgement::Refused(_)));
}

fn judged(tool: &str, arguments: &Value) -> Judgement {
    let root = PathBuf::from("/nowhere/shop");
    let place = Place { launched_in: root.clone(), working_folder: root.clone(), root };
    let variables = [("HOME".to_owned(), "/nowhere".to_owned())].into();
    let protected = Protected {
        has_git_hook: |_, _| true,
        guards_skills: |_| true,
        ..Protected::new(&place, variables, Some("/nowhere/state".into()))
    };
    judge(tool, arguments, &protected)
}
