//! Just enough shell to see that a script is harmless in some way. What is in doubt is not.

/// Words that steer the rest of a script, or change what its commands mean.
const STEERING: &str = "if then elif else fi case esac for while until do done select function \
    exit return break continue exec eval source . trap set shopt shift alias enable hash cd pushd \
    popd export unset declare typeset local readonly read let builtin command kill";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn first_word(command: &str) -> &str {
    command.split_whitespace().next().unwrap_or_default()
}

pub(super) fn is_shell(path: &str, text: &str) -> bool {
    let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    path.ends_with(".sh") || shebang.split(['/', ' ']).any(|word| is_listed("sh bash dash", word))
}

/// Whether a step's line starts the script at `path`, by its name or through `truegreen gate`.
pub(crate) fn starts_gate(line: &str, path: &str) -> bool {
    commands(line).any(|command| {
        let words: Vec<&str> =
            command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
        let is_launcher = |word: &str| {
            (word.starts_with('-') && word != "-n")
                || word.contains('=')
                || is_listed("exec env sh bash node python python3 pwsh", word)
        };
        let program = words.into_iter().find(|word| !is_launcher(word));
        program.is_some_and(|word| word.trim_start_matches("./") == path) || calls(command, "gate")
    })
}

fn calls(command: &str, subcommand: &str) -> bool {
    let words: Vec<&str> = command.trim_start_matches("exec ").split_whitespace().collect();
    let is_ours =
        |word: &str| word.trim_matches(['"', '\'']).rsplit('/').next() == Some("truegreen");
    matches!(words[..], [program, given, ..] if is_ours(program) && given == subcommand)
        && !words.iter().any(|word| word.starts_with("-C") || word.starts_with("--repo"))
}

fn commands(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let parts = lines.flat_map(|line| line.split([';', '&', '|']));
    parts.map(str::trim).filter(|command| !command.is_empty())
}

/// Whether the script, once its arguments are read, only calls `check` or runs lines of `runs`.
pub(crate) fn has_only(text: &str, runs: &[&str]) -> bool {
    let mut work = commands(text).map(without_keywords).filter(|own| !is_preamble(own)).peekable();
    let is_known = |command: &str| {
        let words = || command.trim_start_matches("exec ").split_whitespace();
        let is_plain_call = calls(command, "check") && !has_substitution(command);
        is_plain_call || runs.iter().any(|run| run.split_whitespace().eq(words()))
    };
    work.peek().is_some() && work.all(is_known)
}

fn without_keywords(mut command: &str) -> &str {
    loop {
        let word = first_word(command);
        let is_pattern = word.ends_with(')') && !word.contains('(');
        if !is_pattern && !is_listed("if then elif else do while", word) {
            return command;
        }
        command = command[word.len()..].trim_start();
    }
}

fn has_substitution(command: &str) -> bool {
    ["$(", "`", "<("].iter().any(|opening| command.contains(opening))
}

/// Shell options, the way to the project's root, and the handling of arguments.
fn is_preamble(command: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || "_+".contains(c));
    match first_word(command) {
        "cd" => {
            command.contains("--show-toplevel") || command.trim_end_matches('"').ends_with(")/..")
        }
        _ if has_substitution(command) => false,
        "[" | "[[" | "test" | "((" => {
            ["$#", "$1", "$2", "${1", "${2"].iter().any(|own| command.contains(own))
        }
        word if is_listed("set shift case esac fi done break", word) || word.is_empty() => true,
        // A value with a space in it could also be a variable in front of a command.
        word => word.split_once('=').is_some_and(|(name, value)| {
            is_name(name) && (word == command || (value.starts_with('(') && command.ends_with(')')))
        }),
    }
}

/// Whether lines that are put between `before` and `after` can only give a script more to fail on.
pub(super) fn only_adds(before: &[&str], added: &[&str], after: Option<&str>) -> bool {
    let previous = before.last().copied().unwrap_or_default();
    let options =
        || before.iter().filter(|line| first_word(line) == "set" || line.starts_with("#!"));
    let has_flag = |sign: char| {
        let mut words = options().flat_map(|line| line.split_whitespace());
        words.any(|word| word.starts_with(sign) && (word.contains('e') || sign == '+'))
    };
    let has_ended_on_failure =
        has_flag('-') && !has_flag('+') && !previous.contains("&&") && !previous.starts_with('!');
    // The last command of a script or a block supplies its status, and would now be another.
    let is_last = after.is_none_or(|next| {
        is_listed("fi else elif done esac ;; } )", first_word(next))
            || is_listed("exit return", next)
    });
    !previous.ends_with(['\\', '|', '&', '!'])
        && !added
            .iter()
            .chain(&after)
            .any(|line| line.contains("$?") || line.contains("PIPESTATUS"))
        && (has_ended_on_failure || !is_last)
        && after.is_none_or(|next| !next.starts_with("#!"))
        && added.iter().all(|line| is_plain(line))
}

/// A whole line that runs programs, and leaves the shell as it was or stricter.
fn is_plain(line: &str) -> bool {
    let is_stricter = |word: &str| {
        let flags =
            word.strip_prefix('-').is_some_and(|flags| flags.chars().all(|c| "eEuxo".contains(c)));
        (flags && word != "-") || is_listed("pipefail errexit nounset", word)
    };
    if let Some(options) = line.strip_prefix("set ") {
        return options.split_whitespace().all(is_stricter);
    }
    let is_whole = ['"', '\'', '`'].iter().all(|quote| line.matches(*quote).count() % 2 == 0)
        && line.matches('(').count() == line.matches(')').count()
        && !line.ends_with(['\\', '|', '&'])
        && !["<<", "()", "#!"].iter().any(|mark| line.contains(mark));
    let is_subshell =
        line.starts_with('(') && line.ends_with(')') && line.matches('(').count() == 1;
    let runs_a_program = |command: &str| {
        let word = first_word(command);
        word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./[".contains(c))
            && !is_listed(STEERING, word)
    };
    is_whole && (is_subshell || commands(line).all(runs_a_program))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_passed_over_only_if_the_plan_does_all_that_it_does() {
        let from_init = include_str!("../../setup/gate.sh");
        for script in [from_init, "/opt/truegreen check", "# All of it.\nset -e\nmake  test"] {
            assert!(has_only(script, &["make test"]), "{script}");
        }
        for script in [
            "",
            "exit 0",
            "make test lint",
            "strict=1 make test",
            "cd web && make test",
            "test -f LICENSE\nmake test",
            "truegreen check -C vendor/lib",
            "truegreen check && ./lint.sh",
            "truegreen check | grep PROCEED",
            "set -e\nfound=$(./lint.sh)\ntruegreen check",
        ] {
            assert!(!has_only(script, &["make test"]), "{script}");
        }
    }

    #[test]
    fn a_step_that_only_names_the_script_does_not_start_it() {
        for (line, starts) in [
            ("bash quality/gate.sh full", true),
            ("make && CI=1 ./quality/gate.sh", true),
            ("truegreen gate --profile full", true),
            ("truegreen gate --repo vendor/lib", false),
            ("shellcheck quality/gate.sh", false),
        ] {
            assert_eq!(starts_gate(line, "quality/gate.sh"), starts, "{line}");
        }
    }
}
