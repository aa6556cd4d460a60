//! Follows a task of deno.json through the tasks that it depends on or calls.

use serde_json::Value;

use super::deno_words;
use crate::script::{Command, Word, parse};

const MOST_DEPTH: usize = 8;

pub(super) fn has(settings: &Value, name: &str) -> bool {
    settings["tasks"].get(name).is_some()
}

/// The commands that running `name` comes to. `None` if there is no such task, or if any part of
/// it is more than a list of commands.
pub(super) fn expand(settings: &Value, name: &str) -> Option<Vec<Command>> {
    expand_call(&settings["tasks"], name, &[], 0)
}

fn expand_call(tasks: &Value, name: &str, passed: &[Word], depth: usize) -> Option<Vec<Command>> {
    let task = tasks.get(name).filter(|_| depth < MOST_DEPTH)?;
    let mut expanded = Vec::new();
    for needed in task["dependencies"].as_array().into_iter().flatten() {
        expanded.extend(expand_call(tasks, needed.as_str()?, &[], depth + 1)?);
    }
    let own = task.as_str().or(task["command"].as_str()).unwrap_or_default();
    let line = passed.iter().fold(own.to_owned(), |line, word| line + " " + &word.raw);
    for mut command in parse(&line)? {
        match deno_words(&command).as_deref() {
            Some(["task", called, ..]) if tasks.get(called).is_some() => {
                let (variables, rest) = command.words.split_at(command.assignments());
                let mut inner = expand_call(tasks, called, &rest[3..], depth + 1)?;
                inner.iter_mut().for_each(|inner| inner.wrap_in(variables));
                expanded.extend(inner);
                continue;
            }
            // Deno's shell takes `**` through any number of folders, and `sh` through one.
            // Deno itself reads a quoted glob as its shell does.
            Some(_) => {
                let globs = command.words.iter_mut().filter(|word| word.raw.contains("**"));
                globs.for_each(|word| *word = Word::plain(&word.value));
            }
            None => {}
        }
        expanded.push(command);
    }
    Some(expanded)
}
