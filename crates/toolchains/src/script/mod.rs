//! A project's own test script, taken apart so that the runner in it can be given our flags.

pub(crate) mod make;
mod shell;

pub(crate) use shell::{Command, Word, parse};

use truegreen_core::path_text;

/// Words that the shell runs itself.
pub(crate) const BUILT_IN: [&str; 10] =
    ["", "command", "export", "set", "unset", "exit", "echo", "true", ":", "."];

/// `text` as one shell word that is never expanded.
pub fn quote(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=@%+,".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    let quoted = text.chars().map(|character| match path_text::raw_byte(character) {
        Some(byte) => format!(r#"'"$(printf '\{byte:o}')"'"#),
        None if character == '\'' => r"'\''".to_owned(),
        None => character.to_string(),
    });
    format!("'{}'", String::from_iter(quoted))
}

/// A relative path, or an id that starts with one, so written that no program takes it for a flag.
pub(crate) fn operand(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// A line that runs every command even after one fails, so that an old failure hides no new one.
/// It exits with the number that failed.
pub(crate) fn each_of(commands: &[String]) -> String {
    match commands {
        [only] => only.clone(),
        _ => {
            let counted =
                commands.iter().map(|command| format!("{command} || failed=$((failed + 1))\n"));
            format!("failed=0\n{}exit $failed", counted.collect::<String>())
        }
    }
}

/// A test runner's place in a script.
#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    /// The commands that come before it.
    pub setup: Vec<String>,
    /// Variables, wrappers and the runner itself, as written.
    pub program: Vec<String>,
    pub arguments: Vec<Word>,
}

impl Call {
    pub(crate) fn of(program: &str) -> Self {
        Self { program: vec![program.to_owned()], ..Self::default() }
    }

    /// `command`, with its arguments starting at the word `start`.
    pub(crate) fn from_command(command: &Command, start: usize) -> Self {
        let (program, arguments) = command.words.split_at(start);
        let program = program.iter().map(|word| word.raw.clone()).collect();
        Self { setup: Vec::new(), program, arguments: arguments.to_vec() }
    }

    /// With `flags` ahead of its own arguments, which may end in files or in words after `--`.
    pub(crate) fn with_flags(&self, flags: &str) -> Self {
        let mut call = self.clone();
        call.program.push(flags.to_owned());
        call
    }

    /// The script's line for this runner, with more arguments at its end.
    pub(crate) fn line(&self, added: &str) -> String {
        let arguments = self.arguments.iter().map(|word| word.raw.as_str());
        let words = self.program.iter().map(String::as_str).chain(arguments).chain([added]);
        let call = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        self.setup.iter().cloned().chain([call]).collect::<Vec<_>>().join(" && ")
    }

    pub(crate) fn has(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|word| flags.contains(&word.flag()))
    }

    /// The value of the first of these options, whether it follows `=` or a space.
    pub(crate) fn value_of(&self, options: &[&str]) -> Option<&str> {
        let mut words = self.arguments.iter().skip_while(|word| !options.contains(&word.flag()));
        match words.next()?.value.split_once('=') {
            Some((_, value)) => Some(value),
            None => Some(&words.next()?.value),
        }
    }

    /// Drops flags that take no value, or take it only after `=`.
    pub(crate) fn without(mut self, flags: &[&str]) -> Self {
        self.arguments.retain(|word| !flags.contains(&word.flag()));
        self
    }

    /// Keeps only the flags, and the values of those `options` that have theirs as a word of its own.
    pub(crate) fn drop_operands(&mut self, options: &[&str]) {
        self.drop_words(options, |word| !word.starts_with('-'));
    }

    /// Drops each word that `is_unwanted`, unless it is the value of one of `options`.
    pub(crate) fn drop_words(&mut self, options: &[&str], is_unwanted: impl Fn(&str) -> bool) {
        let mut is_value = false;
        self.arguments.retain(|word| {
            let is_kept = is_value || !is_unwanted(&word.value);
            is_value = options.contains(&word.value.as_str());
            is_kept
        });
    }

    /// Drops options together with their values.
    pub(crate) fn without_options(mut self, options: &[&str]) -> Self {
        let mut is_value = false;
        self.arguments.retain(|word| {
            let dropped = is_value || options.contains(&word.flag());
            is_value = !is_value && options.contains(&word.value.as_str());
            !dropped
        });
        self
    }
}

/// The part that a command plays in a test script.
pub(crate) enum Part<R> {
    /// Its arguments start at the given word.
    Runner(R, usize),
    /// Run as a step of its own, so that an old lint error cannot keep the tests from running.
    Linter,
    Other,
}

pub(crate) struct Script<R> {
    pub runners: Vec<(R, Call)>,
    pub linters: Vec<Command>,
    /// What follows the last runner.
    pub rest: Vec<String>,
}

impl<R> Script<R> {
    pub(crate) fn sort(commands: Vec<Command>, part_of: impl Fn(&Command) -> Part<R>) -> Self {
        let mut script = Self { runners: Vec::new(), linters: Vec::new(), rest: Vec::new() };
        let mut variables: Vec<String> = Vec::new();
        for command in commands.into_iter().filter(|command| !reaches_outside(command)) {
            match part_of(&command) {
                Part::Runner(runner, start) => {
                    let setup = variables.iter().cloned().chain(script.rest.drain(..)).collect();
                    script
                        .runners
                        .push((runner, Call { setup, ..Call::from_command(&command, start) }));
                }
                Part::Linter => script.linters.push(command),
                Part::Other if matches!(command.program(), "export" | "") => {
                    variables.push(command.text)
                }
                Part::Other
                    if matches!(command.program(), "echo" | "exit" | "true")
                        && !command.text.contains('>') => {}
                Part::Other => script.rest.push(command.text),
            }
        }
        if !script.rest.is_empty() {
            script.rest.splice(..0, variables);
        }
        script
    }
}

/// Installs into the project, asks a registry, or sends results away. A check does none of these.
fn reaches_outside(command: &Command) -> bool {
    let words = command.values();
    let is_manager = |word: &str| {
        let managers = [
            "npm",
            "pnpm",
            "yarn",
            "pip",
            "pip3",
            "uv",
            "poetry",
            "pipenv",
            "pdm",
            "go",
            "mod",
            "cargo",
            "bun",
            "deno",
            "playwright",
        ];
        managers.contains(&crate::layout::file_name(word))
    };
    let installs = words.windows(2).any(|pair| {
        let verbs =
            ["install", "ci", "i", "add", "sync", "get", "tidy", "download", "venv", "update"];
        (is_manager(pair[0]) && verbs.contains(&pair[1])) || pair == ["-m", "venv"]
    });
    let uploads =
        command.text.split([' ', '|']).any(|word| matches!(word, "codecov" | "coveralls"));
    let is_runner =
        words.iter().any(|word| matches!(*word, "jest" | "mocha" | "vitest" | "pytest"));
    // Its answer comes from the registry, and changes while the code does not.
    let audits = words.windows(2).any(|pair| {
        pair[1] == "audit" && matches!(pair[0].split('@').next(), Some("npm" | "pnpm" | "yarn"))
    });
    installs
        || audits
        || words == ["yarn"]
        || (uploads && !is_runner)
        || words.last().is_some_and(|word| word.ends_with("/activate"))
}
