//! The commands behind `make test`, for a Makefile that is simple enough to read without running.

use std::collections::HashMap;

use super::{Call, Command, Part, Script, parse, quote};
use crate::layout::{Folder, file_name};

/// Guards against variables and targets that refer to themselves.
const MOST_DEPTH: usize = 16;

/// Less, as a call that cannot be followed does not end the reading, and so calls could multiply.
const MOST_CALL_DEPTH: usize = 4;

const QUIET: [&str; 3] = ["-s", "--silent", "--no-print-directory"];

const LINTERS: [&str; 16] = [
    "black",
    "clippy",
    "flake8",
    "fmt",
    "gofmt",
    "goimports",
    "golangci-lint",
    "golint",
    "isort",
    "mypy",
    "pre-commit",
    "pylint",
    "pyright",
    "ruff",
    "staticcheck",
    "vet",
];

pub(crate) fn test_target(folder: &Folder<'_>) -> Option<&'static str> {
    Makefile::read(folder).test_target()
}

pub(crate) fn targets_among(folder: &Folder<'_>, names: &[&'static str]) -> Vec<&'static str> {
    let makefile = Makefile::read(folder);
    names.iter().copied().filter(|name| makefile.targets.contains_key(*name)).collect()
}

/// A program that a target is seen to call, and that is not on PATH.
pub(crate) fn lacks(folder: &Folder<'_>, target: &str) -> Option<String> {
    let mut commands = Vec::new();
    Makefile::read(folder).collect(target, 0, &mut commands);
    let called = commands.iter().filter_map(|command| command.words.get(command.assignments()));
    let mut programs = ["make"].into_iter().chain(called.map(|word| word.value.as_str()));
    let is_missing = |name: &&str| {
        !name.contains(['/', '$'])
            && !super::BUILT_IN.contains(name)
            && folder.machine.which(name).is_none()
    };
    programs.find(is_missing).map(str::to_owned)
}

pub(crate) fn names_a_known_runner(folder: &Folder<'_>) -> bool {
    let commands = Makefile::read(folder).test_commands().unwrap_or_default();
    commands.iter().any(|command| {
        command.values().iter().any(|word| matches!(file_name(word), "pytest" | "unittest"))
    })
}

/// The calls that `runner_in` recognises in the test target, and the commands that follow them.
/// Linters are detected by their own settings, and other ecosystems' runners by their own modules.
pub(crate) fn calls<R>(
    folder: &Folder<'_>,
    runner_in: impl Fn(&[&str]) -> Option<(R, usize)>,
) -> (Vec<(R, Call)>, Vec<String>) {
    let commands = Makefile::read(folder).test_commands().unwrap_or_default();
    let script = Script::sort(commands, |command| {
        let words = command.values();
        let is_other_runner = words.windows(2).any(|pair| {
            matches!(
                (pair[0], pair[1]),
                ("go" | "cargo" | "npm" | "pnpm" | "yarn", "test" | "nextest") | (_, "pytest")
            )
        });
        let is_linter = words.iter().take(4).any(|word| LINTERS.contains(&file_name(word)));
        let reports_coverage = matches!(
            words[..],
            ["coverage", ..]
                | [_, "-m" | "run", "coverage", ..]
                | [_, "run", _, "-m", "coverage", ..]
                | ["go", "tool", "cover", ..]
        );
        // The caches that it empties are the user's, and no result is taken from them.
        let cleans = words.starts_with(&["go", "clean"]);
        match runner_in(&words) {
            Some((runner, start)) => Part::Runner(runner, start),
            None if is_linter
                || is_other_runner
                || reports_coverage
                || cleans
                || command.program() == "pytest" =>
            {
                Part::Linter
            }
            None => Part::Other,
        }
    });
    let rest = if script.runners.is_empty() { Vec::new() } else { script.rest };
    (script.runners, rest)
}

/// The same, for an ecosystem with one runner. `arguments_at` gives the word after it.
pub(crate) fn calls_of(
    folder: &Folder<'_>,
    arguments_at: impl Fn(&[&str]) -> Option<usize>,
) -> (Vec<Call>, Vec<String>) {
    let (found, rest) = calls(folder, |words| Some(((), arguments_at(words)?)));
    (found.into_iter().map(|((), call)| call).collect(), rest)
}

#[derive(Default)]
struct Makefile {
    /// `None` for a variable that only running make could tell.
    variables: HashMap<String, Option<String>>,
    exported: Vec<String>,
    targets: HashMap<String, Target>,
}

#[derive(Default)]
struct Target {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
    is_conditional: bool,
}

impl Makefile {
    fn read(folder: &Folder<'_>) -> Self {
        let name =
            ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| folder.has(name));
        let text = name
            .map(|name| folder.text(name))
            .unwrap_or_default()
            .replace("\r\n", "\n")
            .replace("\\\n", " ");
        let mut makefile = Self::default();
        let mut current: Vec<String> = Vec::new();
        let mut conditions = 0_u32;
        for line in text.lines() {
            if let Some(recipe) = line.strip_prefix('\t') {
                for name in &current {
                    let target = makefile.targets.entry(name.clone()).or_default();
                    target.recipe.push(recipe.trim().to_owned());
                    target.is_conditional |= conditions > 0;
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            match line.split([' ', '(']).next() {
                Some("" | "else") => {}
                Some("ifeq" | "ifneq" | "ifdef" | "ifndef") => conditions += 1,
                Some("endif") => conditions = conditions.saturating_sub(1),
                _ => current = makefile.declare(line, conditions > 0),
            }
        }
        makefile
    }

    /// Takes in a variable or a rule, and returns the rule's targets.
    fn declare(&mut self, line: &str, is_conditional: bool) -> Vec<String> {
        let (is_exported, line) =
            line.strip_prefix("export ").map_or((false, line), |rest| (true, rest));
        if let Some((left, value)) = line.split_once('=') {
            let name = left.trim_end_matches([':', '?', '+', '!']).trim();
            // A variable that one target sets is taken to hold for all.
            let (is_exported, name) = match name.split_once(':') {
                Some((target, _)) if !matches!(target.trim(), "test" | "check") => {
                    return Vec::new();
                }
                Some((_, name)) => name
                    .trim()
                    .strip_prefix("export ")
                    .map_or((false, name.trim()), |name| (true, name)),
                None => (is_exported, name),
            };
            let earlier = self.variables.get(name).cloned();
            let value = match (left.chars().last(), earlier) {
                (Some('!'), _) => None,
                _ if is_conditional => None,
                (Some('?'), Some(earlier)) => earlier,
                (Some('+'), Some(earlier)) => {
                    earlier.map(|earlier| format!("{earlier} {}", value.trim()))
                }
                _ => Some(value.trim().to_owned()),
            };
            self.variables.insert(name.to_owned(), value);
            self.exported.extend(is_exported.then(|| name.to_owned()));
        } else if is_exported {
            self.exported.extend(line.split_whitespace().map(str::to_owned));
        } else if let Some((names, rest)) = line.split_once(':') {
            let (prerequisites, inline) =
                rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            let names: Vec<String> = names.split_whitespace().map(str::to_owned).collect();
            for name in &names {
                let target = self.targets.entry(name.clone()).or_default();
                target.prerequisites.extend(prerequisites.split_whitespace().map(str::to_owned));
                target
                    .recipe
                    .extend(Some(inline.trim().to_owned()).filter(|line| !line.is_empty()));
            }
            return names;
        }
        Vec::new()
    }

    fn test_target(&self) -> Option<&'static str> {
        ["test", "tests", "check"].into_iter().find(|name| self.targets.contains_key(*name))
    }

    fn test_commands(&self) -> Option<Vec<Command>> {
        let mut commands = Vec::new();
        for name in &self.exported {
            let value = self.expand(&format!("$({name})"), 0)?;
            // Double quotes leave the shell to fill in what make took from the environment.
            let value = if value.contains('$') { format!("\"{value}\"") } else { quote(&value) };
            commands.extend(parse(&format!("export {name}={value}"))?);
        }
        self.collect(self.test_target()?, 0, &mut commands)?;
        Some(commands)
    }

    fn collect(&self, name: &str, depth: usize, commands: &mut Vec<Command>) -> Option<()> {
        let Some(target) = self.targets.get(name) else { return Some(()) };
        // A target that is a file is made only when out of date, which takes make itself.
        if name.contains(['.', '/']) {
            let installs =
                ["venv", "node_modules", "install"].iter().any(|word| name.contains(word));
            commands.extend(
                parse(&format!("make {}", quote(name))).filter(|_| !installs).unwrap_or_default(),
            );
            return Some(());
        }
        (depth < MOST_DEPTH && !target.is_conditional).then_some(())?;
        for prerequisite in self.expand(&target.prerequisites.join(" "), 0)?.split_whitespace() {
            self.collect(prerequisite, depth + 1, commands)?;
        }
        for line in &target.recipe {
            let line = self.expand(line, 0)?;
            let bare = line.trim_start_matches(['@', '-', '+', ' ']);
            let may_fail = line[..line.len() - bare.len()].contains('-');
            let line = if may_fail { format!("{bare} || true") } else { bare.to_owned() };
            for command in parse(&line)? {
                commands.extend(self.called_by(&command, depth).unwrap_or_else(|| vec![command]));
            }
        }
        Some(())
    }

    /// What `$(MAKE) unit` runs, where that is only further targets of this file.
    fn called_by(&self, command: &Command, depth: usize) -> Option<Vec<Command>> {
        let words = command.values();
        let ["make", names @ ..] = &words[..] else { return None };
        (depth < MOST_CALL_DEPTH && command.text == words.join(" ")).then_some(())?;
        let mut commands = Vec::new();
        let mut names = names.iter().filter(|word| !QUIET.contains(word)).peekable();
        names.peek()?;
        for name in names {
            self.targets.get(*name)?;
            self.collect(name, depth + 1, &mut commands)?;
        }
        Some(commands)
    }

    fn expand(&self, text: &str, depth: usize) -> Option<String> {
        (depth < MOST_DEPTH).then_some(())?;
        let Some((before, rest)) = text.split_once('$') else { return Some(text.to_owned()) };
        let (value, after) = match rest.strip_prefix('$') {
            Some(after) => ("$".to_owned(), after),
            None => {
                let (name, after) = rest.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
                let value = match (name, self.variables.get(name)) {
                    (_, Some(value)) => self.expand(value.as_ref()?, depth + 1)?,
                    ("CURDIR" | "shell pwd", _) => "${PWD}".to_owned(),
                    ("MAKE", _) => "make".to_owned(),
                    _ if name.contains([' ', ':', '$']) => return None,
                    _ => format!("${{{name}}}"),
                };
                (value, after)
            }
        };
        Some(format!("{before}{value}{}", self.expand(after, depth)?))
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::plan;

    #[test]
    fn targets_that_make_is_called_for_are_followed() {
        let with_recipe = |recipe: &str| {
            let makefile =
                format!("test:\n\t{recipe}\nunit:\n\tgo test -race .\nweb:\n\tgo test ./web\n");
            plan(&[("go.mod", "module a"), ("a_test.go", ""), ("Makefile", &makefile)])
        };
        assert_eq!(
            with_recipe("go clean -testcache && $(MAKE) unit && make -s web"),
            ["go test: go test -race .", "go test-2: go test ./web"]
        );
        for unfollowed in ["$(MAKE) -C other unit", "$(MAKE) unit TAGS=db", "$(MAKE) test"] {
            assert_eq!(with_recipe(unfollowed), ["go test: go test ./..."]);
        }
    }
}
