//! What the usual programs do with their arguments.

use std::path::Path;

use super::protected::Reach;
use super::{Refusal, is_among};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Truegreen,
    Shell,
    /// Runs a command that is among its arguments.
    Launcher,
    /// The same, on a terminal of its own making.
    Terminal,
    Interpreter,
    /// Writes no file, unless [`changed_files`] says so.
    FileCommand,
    Unknown,
}

const KINDS: [(Kind, &str); 5] = [
    (Kind::Shell, "sh bash zsh dash ksh fish eval"),
    (
        Kind::Launcher,
        "builtin bun bunx cargo command doas env exec mise nice nohup npm npx pdm pipx pnpm pnpx \
         poetry setsid stdbuf sudo time timeout uv uvx watch xargs yarn",
    ),
    (Kind::Terminal, "empty expect faketty screen script socat ssh tmux unbuffer winpty"),
    (Kind::Interpreter, "deno node perl python ruby"),
    (
        Kind::FileCommand,
        ": [ [[ awk basename cat cmp column cut date df diff dirname du echo egrep false fgrep file \
         find git grep head jq less ls nl od printf pwd readlink realpath rg sed sleep sort stat \
         tail test tr tree true type uname wc which whoami yq \
         apply_patch chattr chmod chown cp curl dd ed ex install ln mkdir mv nano patch rm rmdir \
         rsync shred sponge tee touch trash truncate unlink vi vim wget",
    ),
];

pub(super) fn name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

pub(super) fn kind(word: &str) -> Kind {
    if is_truegreen(word) {
        return Kind::Truegreen;
    }
    let plain = name(word).trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    KINDS.iter().find(|(_, names)| is_among(plain, names)).map_or(Kind::Unknown, |(kind, _)| *kind)
}

/// Also as `$(which truegreen)`, `truegreen@0.1` or `./truegreen-0.1.0.tgz`.
fn is_truegreen(word: &str) -> bool {
    let lookup = word.strip_prefix("$(").and_then(|inner| inner.strip_suffix(')'));
    let program = lookup.and_then(|lookup| lookup.rsplit(' ').next()).unwrap_or(word);
    name(program)
        .split(['@', '=', '-'])
        .next()
        .is_some_and(|name| is_among(name, "truegreen truegreen.git"))
}

/// Whether a command of ours can change the project, unless it is not an agent's to run.
pub(super) fn of_truegreen(arguments: &[String], has_terminal: bool) -> Result<bool, Refusal> {
    let has = |flag: &str| arguments.iter().any(|word| word.split('=').next() == Some(flag));
    // A launcher may be given the package before the program.
    let own = arguments.iter().skip_while(|word| is_truegreen(word) || *word == "--");
    let arguments: Vec<String> = own.cloned().collect();
    let for_person = || {
        let words = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
        Err(Refusal::NeedsPerson(format!("truegreen {words}")))
    };
    match operands(&arguments, &["-C"])[..] {
        _ if has("--help") || has("-h") => Ok(false),
        ["accept", ..] => for_person(),
        ["begin", ..] if has("--reset") => for_person(),
        ["uninstall", ..] if !has("--dry-run") => for_person(),
        ["baseline", "update", ..] if has_terminal => for_person(),
        ["flow", ..] if has("--yes") || has("-y") => for_person(),
        ["flow", "pr" | "build" | "cover" | "next" | "answer", ..] if has_terminal => {
            Err(Refusal::OnATerminal)
        }
        ["flow", "show", ..] => Ok(false),
        ["learn", "approve", ..] => for_person(),
        ["learn", "reject", ..] if has("--undo") => for_person(),
        ["learn"] | ["learn", "propose" | "list" | "reject" | "curate", ..] => Ok(false),
        ["hook", ..] => Err(Refusal::IsTheHosts),
        _ if has("--accept") => Err(Refusal::NeedsPerson("truegreen accept ID".to_owned())),
        [command, ..] => Ok(!is_among(command, "ask audit check doctor escalate explain status")),
        [] => Ok(false),
    }
}

/// The words that are neither an option nor the value of one that is among `valued`.
pub(super) fn operands<'a>(arguments: &'a [String], valued: &[&str]) -> Vec<&'a str> {
    let (mut found, mut words) = (Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        if valued.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            found.push(word);
        }
    }
    found
}

/// What a file command changes.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub files: Vec<(String, Reach)>,
    /// Whether it may also change files that it does not name.
    pub has_more: bool,
}

pub(super) fn changed_files(program: &str, arguments: &[String], input: &str) -> Changes {
    let has = |options: &str| arguments.iter().any(|word| is_among(word, options));
    let value_of = |options: &str| {
        let pairs = arguments.windows(2).filter(|pair| is_among(&pair[0], options));
        pairs.map(|pair| pair[1].as_str()).collect::<Vec<_>>()
    };
    let all = operands(arguments, &[]);
    let (files, reach, has_more) = match program {
        "rm" | "rmdir" | "trash" | "chmod" | "chown" | "chattr" => (all, Reach::AllWithin, false),
        "mkdir" | "shred" | "sponge" | "tee" | "touch" | "truncate" | "unlink" => {
            (all, Reach::Itself, false)
        }
        "ed" | "ex" | "nano" | "patch" | "vi" | "vim" => (all, Reach::Itself, true),
        "awk" | "perl" | "ruby" | "sed" | "yq" if edits_in_place(arguments) => {
            (all, Reach::Itself, true)
        }
        "cp" | "install" | "ln" | "mv" | "rsync" => {
            return copied(program, operands(arguments, &["-t"]), value_of("-t").pop());
        }
        "dd" => {
            (all.iter().filter_map(|word| word.strip_prefix("of=")).collect(), Reach::Itself, false)
        }
        "curl" | "wget" => (value_of("-o -O --output --output-document"), Reach::Itself, true),
        "sort" | "tree" => (value_of("-o"), Reach::Itself, false),
        "awk" => (
            Vec::new(),
            Reach::Itself,
            all.iter().any(|word| word.contains(['>', '|']) || word.contains("system")),
        ),
        "find" if has("-delete -exec -execdir") => {
            let starts =
                arguments.iter().map(String::as_str).take_while(|word| !word.starts_with('-'));
            let removes = has("-delete rm mv unlink truncate -i");
            (starts.filter(|_| removes).collect(), Reach::AllWithin, true)
        }
        "git" => match &operands(arguments, &["-C", "-c"])[..] {
            ["checkout" | "clean" | "mv" | "restore" | "rm", paths @ ..]
                if !has("--cached --staged -n") =>
            {
                (paths.to_vec(), Reach::AllWithin, true)
            }
            [verb, ..] => (Vec::new(), Reach::Itself, !is_among(verb, READING_GIT)),
            [] => return Changes::default(),
        },
        "apply_patch" => {
            let texts = arguments.iter().map(String::as_str).chain([input]);
            (texts.flat_map(patched_files).collect(), Reach::Itself, true)
        }
        _ => return Changes::default(),
    };
    Changes { files: files.into_iter().map(|file| (file.to_owned(), reach)).collect(), has_more }
}

const READING_GIT: &str = "blame branch cat-file describe diff grep log ls-files ls-tree merge-base \
    reflog remote rev-list rev-parse shortlog show status";

fn edits_in_place(arguments: &[String]) -> bool {
    arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|option| {
        let letters = option.split('.').next().unwrap_or(option);
        option.starts_with("-in-place")
            || option == "-inplace"
            || (letters.len() <= 4 && letters.contains('i'))
    })
}

/// The last operand is the copy, or the folder in which the copies go.
fn copied(program: &str, mut sources: Vec<&str>, folder: Option<&str>) -> Changes {
    let Some(target) = folder.or_else(|| sources.pop()) else { return Changes::default() };
    let mut files = vec![(target.to_owned(), Reach::Itself)];
    for source in sources {
        let copy = Path::new(target).join(name(source.trim_end_matches('/')));
        files.push((copy.to_string_lossy().into_owned(), Reach::AllWithin));
        files.extend((program == "mv").then(|| (source.to_owned(), Reach::AllWithin)));
    }
    Changes { files, has_more: false }
}

/// The files that a patch names, in the format of `apply_patch`.
pub(super) fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| {
        let (action, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
        matches!(action, "Add File" | "Update File" | "Delete File" | "Move to")
            .then(|| path.trim())
    })
}
