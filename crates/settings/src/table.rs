//! The vocabulary in which `tools` describes each tool's settings.

use truegreen_core::Rule;

use crate::path;
use crate::side::Side;
use crate::value::Value;

/// What a tool checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Test,
    Lint,
    Types,
    Coverage,
    Format,
    Gate,
}

impl Role {
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Test => Class::Runner,
            Self::Format => Class::Note,
            _ => Class::Policy,
        }
    }
}

/// How much a looser setting counts, heaviest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Runner,
    Policy,
    /// Small or doubtful: a low finding.
    Minor,
    Note,
}

/// Rewrites a tool's section, given the tree and the folder that it is in.
type Prepare = fn(Value, &Side, &str) -> Value;

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    /// The leading words of the commands that run it.
    pub(crate) programs: &'static [&'static str],
    /// Where it looks for settings. The first source found is the only one read.
    pub(crate) sources: &'static [Source],
    pub(crate) keys: &'static [Key],
    /// The extensions of the files that it checks.
    pub(crate) extensions: &'static str,
    /// Words by which a test file shows that it is this runner's, where no manifest need name it.
    pub(crate) marks: &'static [&'static str],
    /// For a runner that runs a project's tests whether or not a manifest names it.
    pub(crate) is_implied: bool,
    /// For a runner that runs every file that it is pointed at, whatever its name.
    pub(crate) runs_any_file: bool,
    /// Whether a folder without settings gets those of the folder above.
    pub(crate) inherits: bool,
    /// The key that names other files to take settings from.
    pub(crate) extends: Option<&'static str>,
    /// Brings the tool's several spellings to the one that `keys` uses.
    pub(crate) prepare: Option<Prepare>,
    /// For a tool that takes each switch as a flag too: the settings that `--name` stands for,
    /// given that name and whether it is on.
    pub(crate) switches: Option<fn(&str, bool) -> Value>,
    /// A tool and the key of its settings that holds further flags for this one.
    pub(crate) flags_from: Option<(&'static Tool, &'static str)>,
    /// Environment variables that hold further flags.
    pub(crate) variables: &'static str,
    /// For a runner whose settings a replay puts back: the keys that stay as in the new tree,
    /// because they say where source lives or how it is compiled.
    pub(crate) replay_keeps: Option<&'static str>,
}

impl Tool {
    pub(crate) const fn new(name: &'static str, role: Role) -> Self {
        Self {
            name,
            role,
            programs: &[],
            sources: &[],
            keys: &[],
            extensions: "",
            marks: &[],
            is_implied: false,
            runs_any_file: false,
            inherits: true,
            extends: None,
            prepare: None,
            switches: None,
            flags_from: None,
            variables: "",
            replay_keeps: None,
        }
    }

    /// The folder that `file` configures, if it is one of this tool's sources.
    pub(crate) fn home<'p>(&self, file: &'p str) -> Option<&'p str> {
        self.sources.iter().find_map(|source| {
            let depth = source.file.split('/').count();
            let cut = file.rmatch_indices('/').nth(depth - 1).map(|(index, _)| index);
            let (folder, rest) = cut.map_or(("", file), |cut| (&file[..cut], &file[cut + 1..]));
            path::matches(source.file, rest).then_some(folder)
        })
    }

    pub(crate) fn rule(&self) -> Rule {
        if self.role == Role::Test { Rule::CheckWeakened } else { Rule::PolicyChanged }
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    /// A pattern (see [`path::matches`]), with its endings in the order that the tool tries them.
    pub(crate) file: &'static str,
    /// The path of the tool's settings inside the file. `prefix*` gathers INI sections.
    pub(crate) at: &'static str,
    /// Whether the file is the tool's alone, so that it counts even without that section.
    pub(crate) is_own: bool,
}

pub(crate) const fn own(file: &'static str, at: &'static str) -> Source {
    Source { file, at, is_own: true }
}

pub(crate) const fn shared(file: &'static str, at: &'static str) -> Source {
    Source { file, at, is_own: false }
}

/// Which way a setting is looser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A number that is looser when lower.
    Floor,
    /// A number that is looser when higher. A negative one is no limit.
    Ceiling,
    /// A switch that is looser when off.
    Strict,
    /// A switch that is looser when on.
    Lax,
    /// A severity, from off to error.
    Level,
    /// A list that is looser with fewer names.
    Keeps,
    /// A list that is looser with more names.
    Waives,
    /// An expression that selects a part: any new one may leave something out.
    Filter,
    /// Parts to run in place of the whole. One more beside the others runs more.
    Picks,
    /// Looser when it gains a value that fits this pattern (see [`crate::value::matches`]).
    OneOf(&'static str),
    /// Patterns for what is checked, judged by what they match.
    Includes(Dialect),
    /// Patterns for what is not checked, judged likewise.
    Excludes(Dialect),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Paths and globs from the settings' folder.
    Anchored,
    /// Globs that may start at any depth.
    Floating,
    Regex,
    /// Go's package patterns.
    Packages,
    /// Rule codes, where a prefix stands for its whole family.
    Codes,
}

pub(crate) struct Key {
    /// Its spellings, separated by spaces: a path (see [`crate::value::select`]), a `-flag`, or `@`
    /// for a command's operands. After `+`, a spelling adds to the others' list and does not
    /// replace it. After `!`, a flag means "off". Of several values for a switch or a number the
    /// last counts, so settings that are independent of each other need a key each.
    pub(crate) names: &'static str,
    pub(crate) kind: Kind,
    /// The value when none is given, separated by spaces.
    pub(crate) default: &'static str,
    /// The key whose value stands in when none is given, as `strict` does for what it implies.
    pub(crate) follows: Option<&'static str>,
    /// Where it differs from the tool's.
    pub(crate) class: Option<Class>,
}

pub(crate) const fn key(kind: Kind, names: &'static str) -> Key {
    Key { names, kind, default: "", follows: None, class: None }
}

/// One of a key's `names`, without its marks.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub(crate) text: &'static str,
    pub(crate) adds: bool,
    pub(crate) turns_off: bool,
}

impl Key {
    pub(crate) fn spellings(&self) -> impl Iterator<Item = Spelling> {
        self.names.split_whitespace().map(|name| Spelling {
            text: name.trim_start_matches(['+', '!']),
            adds: name.starts_with('+'),
            turns_off: name.starts_with('!'),
        })
    }

    pub(crate) const fn or(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    pub(crate) const fn following(self, other: &'static str) -> Self {
        Self { follows: Some(other), ..self }
    }

    pub(crate) const fn policy(self) -> Self {
        Self { class: Some(Class::Policy), ..self }
    }

    pub(crate) const fn minor(self) -> Self {
        Self { class: Some(Class::Minor), ..self }
    }

    pub(crate) const fn note(self) -> Self {
        Self { class: Some(Class::Note), ..self }
    }
}
