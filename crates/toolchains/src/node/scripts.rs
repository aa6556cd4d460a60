//! Follows a package script through its hooks, and through the scripts that it calls.

use globset::Glob;
use regex::Regex;

use super::Package;
use super::runners::WRAPPERS;
use crate::script::{Call, Command, Word, parse};

const MOST_DEPTH: usize = 8;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// What may stand between a package manager and the name of one of the package's own scripts.
const BEFORE_THE_NAME: [&str; 6] =
    ["run", "run-script", "-s", "--silent", "--sequential", "--aggregate-output"];
/// Programs whose `-w` is `--watch`.
const WATCHERS: [&str; 7] = ["ava", "postcss", "rollup", "sass", "tailwindcss", "tsc", "webpack"];

/// The commands that running `name` comes to. `None` if there is no such script, or if any part
/// of it is more than a list of commands.
pub(super) fn expand(package: &Package<'_>, name: &str) -> Option<Vec<Command>> {
    expand_call(package, name, &[], &[], 0)
}

/// Whether a script, or one that it calls, has these words.
pub(super) fn mentions(package: &Package<'_>, name: &str, words: &str) -> bool {
    let is_in = |commands: Vec<Command>| commands.iter().any(|it| it.text.contains(words));
    let is_in_its_own = || package.script(name).is_some_and(|line| line.contains(words));
    expand(package, name).map_or_else(is_in_its_own, is_in)
}

/// Keeps a command that is run as it is from watching for ever. Returns whether it would have.
pub(super) fn stop_watching(command: &mut Command) -> bool {
    let words = command.values();
    let has_short_flag = words.iter().any(|word| WATCHERS.contains(word));
    let is_switch = |word: &&Word| match word.value.as_str() {
        "-w" => has_short_flag,
        flag => matches!(flag, "--watch" | "--watch=true" | "--watch=always" | "--watchAll"),
    };
    let switch = command.words.iter().find(is_switch);
    let mut text = match switch {
        Some(switch) => format!("{} ", command.text).replacen(&format!(" {} ", switch.raw), " ", 1),
        None => command.text.clone(),
    };
    // Karma's builder watches unless it is told otherwise.
    if !text.contains("watch") {
        text = text.replacen(
            "ng test",
            "ng test --watch=false",
            usize::from(command.program() == "ng"),
        );
    }
    let would_watch = text.trim_end() != command.text;
    command.text = text.trim_end().to_owned();
    would_watch
}

/// Whether the test script hands any work to the workspace's members.
pub(super) fn delegates(package: &Package<'_>) -> bool {
    expand(package, "test").unwrap_or_default().iter().any(calls_members)
}

/// Whether a script does nothing but call the members' scripts of the same name.
pub(super) fn only_delegates(package: &Package<'_>, name: &str) -> bool {
    let is_passed_on =
        |command: &Command| calls_members(command) && command.values().contains(&name);
    expand(package, name).is_some_and(|commands| commands.iter().all(is_passed_on))
}

fn calls_members(command: &Command) -> bool {
    let marks = [
        "--workspaces",
        "-ws",
        "--ws",
        "--workspace",
        "-w",
        "-r",
        "--recursive",
        "--filter",
        "workspaces",
        "workspace",
        "turbo",
        "lerna",
        "nx",
    ];
    ["npm", "pnpm", "yarn", "bun", "npx", "turbo", "lerna", "nx"].contains(&command.program())
        && command.words.iter().any(|word| marks.contains(&word.flag()))
}

fn expand_call(
    package: &Package<'_>,
    name: &str,
    prefix: &[Word],
    arguments: &[Word],
    depth: usize,
) -> Option<Vec<Command>> {
    (depth < MOST_DEPTH).then_some(())?;
    let raw =
        |words: &[Word]| words.iter().map(|word| word.raw.as_str()).collect::<Vec<_>>().join(" ");
    let main = format!("{} {}", package.script(name)?, raw(arguments));
    let hook = |when: &str| package.script(&format!("{when}{name}")).map(str::to_owned);

    let mut expanded = Vec::new();
    for line in [hook("pre"), Some(main), hook("post")].into_iter().flatten() {
        for mut command in parse(&line)? {
            command.wrap_in(prefix);
            // A wrapper such as `nyc` or `cross-env` is handed on, like variables, to the script that it starts.
            let manager =
                command.words.iter().position(|word| MANAGERS.contains(&word.value.as_str()));
            let start = manager
                .filter(|_| WRAPPERS.contains(&command.program()))
                .unwrap_or(command.assignments());
            let (prefix, words) = command.words.split_at(start);
            match called_scripts(package, words) {
                Some((names, arguments)) => {
                    for called in names {
                        expanded.extend(expand_call(
                            package,
                            called,
                            prefix,
                            arguments,
                            depth + 1,
                        )?);
                    }
                }
                None => expanded.push(command),
            }
        }
    }
    Some(expanded)
}

/// The package's own scripts that a command runs, and the arguments that it passes on.
fn called_scripts<'a>(
    package: &'a Package<'_>,
    words: &'a [Word],
) -> Option<(Vec<&'a str>, &'a [Word])> {
    let (program, mut rest) = words.split_first()?;
    match program.value.as_str() {
        // These are Bun's own, whatever scripts there are.
        "bun" if matches!(rest.first()?.value.as_str(), "test" | "build") => None,
        manager if MANAGERS.contains(&manager) => {
            while BEFORE_THE_NAME.contains(&rest.first()?.value.as_str()) {
                rest = &rest[1..];
            }
            let (name, rest) = rest.split_first()?;
            let names = match name.value.strip_prefix('/').and_then(|it| it.strip_suffix('/')) {
                // pnpm runs every script that a regular expression matches.
                Some(pattern) if manager == "pnpm" => {
                    let pattern = Regex::new(pattern).ok()?;
                    package.scripts().filter(|name| pattern.is_match(name)).collect()
                }
                _ => vec![name.value.as_str()],
            };
            package.script(names.first()?)?;
            let flags = rest
                .iter()
                .take_while(|word| matches!(word.value.as_str(), "-s" | "--silent"))
                .count();
            let arguments = match &rest[flags..] {
                [dashes, passed @ ..] if dashes.value == "--" => passed,
                // npm keeps flags before `--` for itself, such as those that pick workspaces.
                [_, ..] if program.value == "npm" => return None,
                passed => passed,
            };
            Some((names, arguments))
        }
        "run-s" | "run-p" | "npm-run-all" => {
            let mut names = Vec::new();
            for pattern in rest.iter().filter(|word| !word.value.starts_with('-')) {
                let pattern =
                    Glob::new(pattern.value.trim_end_matches(" {@}")).ok()?.compile_matcher();
                let known = names.len();
                names.extend(package.scripts().filter(|name| pattern.is_match(name)));
                (names.len() > known).then_some(())?;
            }
            Some((names, &[]))
        }
        "concurrently" => Some((run_concurrently(package, rest)?, &[])),
        _ => None,
    }
}

/// The scripts of `concurrently "npm:lint:*(!fix)"`, unless one of them is to end the others.
fn run_concurrently<'a>(package: &'a Package<'_>, words: &[Word]) -> Option<Vec<&'a str>> {
    let looks = ["-n", "--names", "-c", "--prefixColors", "--prefix-colors", "-p", "--prefix"];
    let call = Call { arguments: words.to_vec(), ..Call::default() };
    let call = call.without_options(&looks).without(&["-g", "--group", "-r", "--raw"]);
    let mut names = Vec::new();
    for word in &call.arguments {
        let (_, wanted) = word.value.split_once(':').filter(|(by, _)| MANAGERS.contains(by))?;
        let omitting = wanted.strip_suffix(')').and_then(|wanted| wanted.split_once("(!"));
        let (wanted, omitted) = omitting.map_or((wanted, None), |(all, but)| (all, Some(but)));
        let glob = Glob::new(wanted).ok()?.compile_matcher();
        let omitted = omitted.map(Regex::new).transpose().ok()?;
        let is_kept = |name: &&str| !omitted.as_ref().is_some_and(|it| it.is_match(name));
        let known = names.len();
        names.extend(package.scripts().filter(|name| glob.is_match(name)).filter(is_kept));
        (names.len() > known).then_some(())?;
    }
    Some(names)
}
