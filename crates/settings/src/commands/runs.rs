//! Follows command lines through the scripts they call, down to the programs that run.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use truegreen_core::pattern;

use super::classify::{self, program_name};
use super::scripts::{self, Script, Scripts};
use super::shell;
use crate::path;
use crate::read::recipes;
use crate::side::Side;
use crate::table::{Role, Tool};
use crate::tools::COVERAGE_GATE;
use crate::value::{self, lists};

/// Scripts that call each other can multiply without bound.
const MOST_CALLS: usize = 2000;
const MOST_DEPTH: usize = 8;

/// One program that a script, job or hook runs.
pub(crate) struct Run {
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) tool: Option<&'static Tool>,
    /// `None` for a program that may be anything.
    pub(crate) role: Option<Role>,
    pub(super) context: Context,
}

impl Run {
    pub(super) fn line(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// Where a command line stands.
#[derive(Clone, Default)]
pub(crate) struct Context {
    /// The files that led here, outermost first.
    pub(super) files: Vec<String>,
    /// The script, job or hook, in words.
    pub(super) place: String,
    pub(super) folder: String,
    pub(super) variables: BTreeMap<String, String>,
    /// Why a failure here would go unnoticed.
    pub(super) muted: Option<String>,
    /// The scripts being followed, to stop at a cycle.
    calls: Vec<String>,
}

impl Context {
    pub(crate) fn new(file: &str, folder: &str, place: String) -> Self {
        Self { files: vec![file.to_owned()], folder: folder.to_owned(), place, ..Self::default() }
    }

    pub(super) fn muted_by(&self, reason: Option<&str>) -> Self {
        Self { muted: self.muted.clone().or(reason.map(str::to_owned)), ..self.clone() }
    }

    /// Fills in the variables that are known, in the syntax of make, just, a shell or a workflow.
    fn expand(&self, text: &str) -> String {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            let source = r"\$?\{\{ *(?:env\.)?(\w+) *\}\}|\$+[({](\w+)[)}]|\$+(\w+)";
            pattern(&source.replace(r"\w", "[A-Za-z0-9_]"))
        });
        let mut text = text.to_owned();
        for _ in 0..3 {
            if self.variables.is_empty() || !text.contains(['$', '{']) || text.len() > 1 << 16 {
                break;
            }
            let fill = |found: &Captures| {
                let name = found.iter().flatten().last().map_or("", |name| name.as_str());
                self.variables.get(name).map_or(&found[0], String::as_str).to_owned()
            };
            text = VARIABLE.replace_all(&text, fill).into_owned();
        }
        text
    }
}

pub(crate) struct Collector<'c> {
    pub(super) side: &'c Side<'c>,
    pub(crate) runs: Vec<Run>,
    /// Each script that was followed: its file and its name.
    pub(crate) called: Vec<(String, String)>,
    scripts: BTreeMap<String, Rc<Scripts>>,
}

impl<'c> Collector<'c> {
    pub(crate) fn new(side: &'c Side<'c>) -> Self {
        Self { side, runs: Vec::new(), called: Vec::new(), scripts: BTreeMap::new() }
    }

    pub(super) fn shell(&mut self, text: &str, stops_on_error: bool, context: &Context) {
        let mut context = context.clone();
        for command in shell::commands(&context.expand(text), stops_on_error) {
            let words =
                command.words.strip_prefix(&["export".to_owned()]).unwrap_or(&command.words);
            let assignments: Vec<(&str, &str)> =
                words.iter().map_while(|word| assignment(word)).collect();
            let words: Vec<String> =
                words[assignments.len()..].iter().map(|w| context.expand(w)).collect();
            let mut local = context.muted_by(command.muted);
            for (name, value) in assignments {
                self.variable(
                    name,
                    value,
                    if words.is_empty() { &mut context } else { &mut local },
                );
            }
            match &words[..] {
                [] => {}
                [cd, folder] if cd == "cd" => context.folder = path::join(&context.folder, folder),
                _ => self.command(&words, text, &local),
            }
        }
    }

    pub(super) fn variable(&mut self, name: &str, value: &str, context: &mut Context) {
        if let Some(minimum) = classify::coverage_minimum(&[format!("{name}={value}")], "") {
            self.coverage_gate(minimum, context);
        }
        context.variables.insert(name.to_owned(), value.to_owned());
    }

    fn coverage_gate(&mut self, minimum: f64, context: &Context) {
        let arguments = vec!["--minimum".to_owned(), minimum.to_string()];
        self.push("coverage", arguments, Some(&COVERAGE_GATE), Some(Role::Coverage), context);
    }

    pub(super) fn push(
        &mut self,
        program: &str,
        arguments: Vec<String>,
        tool: Option<&'static Tool>,
        role: Option<Role>,
        context: &Context,
    ) {
        let (program, context) = (program.to_owned(), context.clone());
        self.runs.push(Run { program, arguments, tool, role, context });
    }

    fn command(&mut self, words: &[String], whole: &str, context: &Context) {
        if self.follow(words, context) {
            return;
        }
        let known = classify::known(words);
        for found in &known {
            let inherited =
                found.tool.variables.split(' ').filter_map(|name| context.variables.get(name));
            let own = found.arguments.iter().skip_while(|word| lists("run watch", word)).cloned();
            let arguments = inherited.flat_map(|flags| value::words(flags)).chain(own).collect();
            self.push(found.program, arguments, Some(found.tool), Some(found.tool.role), context);
        }
        if let Some(outer) = known.last() {
            // `c8 npm test` wraps a script.
            let wrapped = outer.arguments.iter().position(|word| lists("npm pnpm yarn", word));
            if let Some(start) = wrapped {
                self.follow(&outer.arguments[start..], context);
            }
        } else if let Some(minimum) = classify::coverage_minimum(words, whole) {
            self.coverage_gate(minimum, context);
        } else if !classify::is_chore(words) {
            let is_folder = |word| !self.side.under(&path::join(&context.folder, word)).is_empty();
            // A number is the value of some flag.
            let is_name = |word: &&String| {
                !word.starts_with('-') && !word.contains(' ') && word.parse::<u64>().is_err()
            };
            let named = words.iter().filter(is_name).take(3);
            let named = named.filter(|word| lists("test lint", word) || !is_folder(word));
            let program = named.map(String::as_str).collect::<Vec<_>>().join(" ");
            let role = classify::role_by_name(&program).filter(|role| *role != Role::Gate);
            self.push(&program, Vec::new(), None, role, context);
        }
    }

    /// Follows a call to a script of the project. False if the command is no such call.
    fn follow(&mut self, words: &[String], context: &Context) -> bool {
        let operands =
            || words[1..].iter().map(String::as_str).filter(|word| !word.starts_with('-'));
        let here = |name: &str| path::join(&context.folder, name);
        match program_name(&words[0]) {
            "npm" | "pnpm" | "yarn" | "bun" => {
                let is_elsewhere = |word: &String| {
                    let flag = word.split('=').next().unwrap_or_default();
                    lists(
                        "-r --recursive --filter -F -w --workspace --workspaces -ws -C --prefix --cwd",
                        flag,
                    )
                };
                let Some(name) = operands().find(|word| !lists("run run-script", word)) else {
                    return false;
                };
                let rest = words.iter().skip_while(|word| *word != name).skip(1);
                let extra: Vec<&str> =
                    rest.map(String::as_str).filter(|word| *word != "--").collect();
                let is_built_in = words[1] == "ci" || words[..2] == ["bun", "test"];
                if is_built_in || words.iter().any(is_elsewhere) {
                    return false;
                }
                let file = here("package.json");
                let names = scripts::meant_by(name, &self.scripts(&file));
                names.iter().filter(|name| self.call(&file, name, &extra, context)).count() > 0
            }
            "run-s" | "run-p" | "npm-run-all" | "concurrently" => {
                let file = here("package.json");
                for wanted in operands() {
                    let pattern = wanted.trim_start_matches("npm:").replace("**", "*");
                    let scripts = self.scripts(&file);
                    for name in scripts.keys().filter(|name| value::matches(&pattern, name)) {
                        self.call(&file, name, &[], context);
                    }
                    if wanted.contains(' ') {
                        self.shell(wanted, false, context);
                    }
                }
                true
            }
            runner @ ("make" | "just") => {
                let mut files = recipes::FILES
                    .iter()
                    .filter(|f| (recipes::program(f) == "just") == (runner == "just"));
                let Some(file) =
                    files.find_map(|name| Some(here(name)).filter(|f| self.side.contains(f)))
                else {
                    return false;
                };
                let ignores =
                    words.iter().any(|word| lists("-i --ignore-errors -n --dry-run", word));
                let mut context = context.muted_by(ignores.then_some("make ignores its errors"));
                let overrides = operands().filter_map(assignment);
                context
                    .variables
                    .extend(overrides.map(|(name, value)| (name.into(), value.into())));
                operands().filter(|target| self.call(&file, target, &[], &context)).count() > 0
            }
            "sh" | "bash" if words.get(1).is_some_and(|flag| flag == "-c") => {
                words.get(2).inspect(|line| self.shell(line, false, context)).is_some()
            }
            program => {
                let target =
                    if lists("sh bash", program) { operands().next() } else { Some(&*words[0]) };
                let file = here(target.unwrap_or_default());
                scripts::is_shell_script(&file) && self.call(&file, path::name(&file), &[], context)
            }
        }
    }

    fn scripts(&mut self, file: &str) -> Rc<Scripts> {
        let read = || Rc::new(scripts::read(self.side, file).unwrap_or_default());
        Rc::clone(self.scripts.entry(file.to_owned()).or_insert_with(read))
    }

    /// Runs a named script, with `extra` arguments for its last line. False if there is none.
    pub(crate) fn call(
        &mut self,
        file: &str,
        name: &str,
        extra: &[&str],
        caller: &Context,
    ) -> bool {
        let scripts = self.scripts(file);
        let Some(Script { lines, has_prefixes, muted, variables }) = scripts.get(name) else {
            return false;
        };
        let call = format!("{file} {name}");
        if caller.calls.contains(&call)
            || caller.calls.len() > MOST_DEPTH
            || self.called.len() > MOST_CALLS
        {
            return true;
        }
        self.called.push((file.to_owned(), name.to_owned()));
        let mut context = caller.muted_by(*muted);
        context.calls.push(call);
        context.files.push(file.to_owned());
        for (name, value) in variables {
            context.variables.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let extra = shlex::try_join(extra.iter().copied()).unwrap_or_default();
        for (index, line) in lines.iter().enumerate() {
            let bare =
                if *has_prefixes { line.trim_start_matches(['@', '-', '+', ' ']) } else { line };
            let is_ignored = line[..line.len() - bare.len()].contains('-');
            let context =
                context.muted_by(is_ignored.then_some("a leading `-` ignores its failure"));
            let extra = if index + 1 == lines.len() { extra.as_str() } else { "" };
            self.shell(&format!("{bare} {extra}"), false, &context);
        }
        true
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    word.split_once('=').filter(|(name, _)| !name.is_empty() && is_name(name))
}
