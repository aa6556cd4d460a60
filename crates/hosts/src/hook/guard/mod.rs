//! Judges a tool call: whether it is a person's to make, and whether it can write to the project.
//!
//! It reads the usual spellings, which is enough to stop a shortcut. It is no sandbox.

mod git;
mod line;
mod programs;
mod protected;
mod shell;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use self::line::Line;
pub(super) use self::protected::Protected;
use self::protected::Reach;
use super::words::{SIGNATURE, one_line};

/// In lower case and without underscores, as the hosts differ in those.
const READING_TOOLS: &str = "askuser askuserquestion activateskill codebasesearch enterplanmode \
    exitplanmode fetch filesearch glob googlewebsearch grep grepsearch list listdir listdirectory \
    ls lsp notebookread question read readfile readlints readmanyfiles reportintent \
    requestuserinput rg searchfilecontent semanticsearch skill taskcreate taskget tasklist \
    taskupdate todoread todowrite toolsearch updateplan view viewimage webfetch websearch writetodos";

const EDITING_VERBS: [&str; 9] =
    ["write", "edit", "create", "replace", "patch", "insert", "delete", "move", "rename"];

const PATH_KEYS: &str = "path paths file files filepath filepaths notebookpath absolutepath targetfile source destination";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    /// It cannot change the project.
    Reads,
    MayWrite,
    Refused(Refusal),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    /// With the command for a person to run.
    NeedsPerson(String),
    IsTheHosts,
    /// A workflow would take the agent's terminal for a person's.
    OnATerminal,
    SkipsGitHook(&'static str),
    State(PathBuf),
    Settings(PathBuf),
    UserConfig(PathBuf),
    Skills(PathBuf),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |path: &PathBuf| one_line(&path.to_string_lossy());
        write!(f, "{SIGNATURE} Refused, and nothing was run. ")?;
        match self {
            Self::NeedsPerson(command) => write!(
                f,
                "This needs a person's word. Tell the user why; they can run, in their own terminal: {}",
                one_line(command)
            ),
            Self::IsTheHosts => {
                write!(f, "Only the host calls hooks. For a verdict, run: truegreen check --task")
            }
            Self::OnATerminal => write!(
                f,
                "A workflow takes what is typed at a terminal for a person's word. Run it without one."
            ),
            Self::SkipsGitHook(hook) => write!(
                f,
                "That would skip the check in Git's {hook} hook. Run it with the hook; if the check refuses, fix the cause or tell the user."
            ),
            Self::UserConfig(file) => write!(
                f,
                "{} holds the user's own choices, such as what may be published. Tell them what should change.",
                shown(file)
            ),
            Self::Skills(folder) => write!(
                f,
                "{} holds skills, which change only with the user's consent. Draft the skill outside the project, and run `truegreen learn propose DIR`. A user who writes skills with you can set `guard = false` under `[learn]` in their own config.",
                shown(folder)
            ),
            Self::State(folder) => write!(
                f,
                "{} holds truegreen's records. A person can change them, in their own terminal, with `truegreen accept ID` or `truegreen begin --reset`.",
                shown(folder)
            ),
            Self::Settings(file) => write!(
                f,
                "{} controls the hooks that check your work. Tell the user what should change; they can edit it, or run `truegreen uninstall`.",
                shown(file)
            ),
        }
    }
}

pub(super) fn judge(tool: &str, arguments: &Value, protected: &Protected) -> Judgement {
    let tool = simplified(tool);
    let mut line = Line::new(protected);
    let command = ["command", "cmd", "chars"].iter().find_map(|key| arguments.get(key));
    let is_ours = tool.contains("truegreen");
    // A workflow writes specs, and undoes what a role may not do.
    line.may_write = is_ours && tool.contains("flow") && !tool.ends_with("show");
    let outcome = if is_ours
        || is_among(&tool, READING_TOOLS)
        || command.is_some_and(|name| name == "view")
    {
        Ok(())
    } else if EDITING_VERBS.iter().any(|verb| tool.contains(verb)) && tool != "writestdin" {
        edit(&tool, arguments, &mut line)
    } else if let Some(command) = command {
        run(command, arguments, &mut line)
    } else {
        return Judgement::MayWrite;
    };
    match outcome {
        Err(refusal) => Judgement::Refused(refusal),
        Ok(()) if line.may_write => Judgement::MayWrite,
        Ok(()) => Judgement::Reads,
    }
}

fn edit(tool: &str, arguments: &Value, line: &mut Line<'_>) -> Result<(), Refusal> {
    let removes = ["delete", "move", "rename"].iter().any(|verb| tool.contains(verb));
    let mut paths = Vec::new();
    for (key, text) in texts("", arguments) {
        if is_among(&simplified(key), PATH_KEYS) {
            paths.push(text);
        } else if tool.contains("patch") {
            paths.extend(programs::patched_files(text));
        }
    }
    line.may_write |= paths.is_empty();
    let reach = if removes { Reach::AllWithin } else { Reach::Itself };
    paths.iter().try_for_each(|path| line.changes(path, reach))
}

fn run(command: &Value, arguments: &Value, line: &mut Line<'_>) -> Result<(), Refusal> {
    let keys = ["workdir", "cwd", "dir_path", "directory", "working_directory"];
    if let Some(folder) = keys.iter().find_map(|key| arguments[key].as_str()) {
        line.enter(folder);
    }
    line.has_terminal = arguments["tty"] == true;
    match command {
        Value::String(text) => line.run(text),
        words => {
            let words = texts("", words).into_iter().map(|(_, word)| word.to_owned());
            line.may_write = true;
            line.start(&words.collect::<Vec<_>>(), "")
        }
    }
}

/// Every string in `value`, with the key that it is under.
fn texts<'a>(key: &'a str, value: &'a Value) -> Vec<(&'a str, &'a str)> {
    match value {
        Value::String(text) => vec![(key, text)],
        Value::Array(items) => items.iter().flat_map(|item| texts(key, item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(key, field)| texts(key, field)).collect(),
        _ => Vec::new(),
    }
}

fn simplified(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// `list` has spaces between its words.
fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
