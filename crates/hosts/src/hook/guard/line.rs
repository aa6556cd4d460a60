//! Follows a shell line from command to command, and into the programs that start others.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::programs::{self, Changes, Kind, kind, name};
use super::protected::{Protected, Reach, resolved};
use super::shell::{self, MOST_DEPTH};
use super::{Refusal, git, is_among};

type Outcome = Result<(), Refusal>;

/// An `eval` that calls itself makes millions of commands of one short line.
const MOST_INNER_COMMANDS: usize = 2_000;

const KEYWORDS: &str = "! { } if then elif else fi while until do done esac";

/// Names in a script that mean a made-up terminal, and a change to a file.
const OF_A_TERMINAL: &str = "pty PTY Pty pexpect openpty forkpty ptyprocess";
const OF_WRITING: &str = "w w+ wb a r+ write write_text write_bytes writeFile writeFileSync \
    appendFileSync unlink unlinkSync remove rmtree rmSync rename renameSync truncate";

pub(super) struct Line<'a> {
    protected: &'a Protected,
    folder: PathBuf,
    /// Those that the line itself sets.
    variables: BTreeMap<String, String>,
    depth: usize,
    /// How many commands that others start have been followed.
    followed: usize,
    pub has_terminal: bool,
    pub may_write: bool,
}

impl<'a> Line<'a> {
    pub(super) fn new(protected: &'a Protected) -> Self {
        Self {
            protected,
            folder: protected.working_folder.clone(),
            variables: BTreeMap::new(),
            depth: 0,
            followed: 0,
            has_terminal: false,
            may_write: false,
        }
    }

    pub(super) fn run(&mut self, text: &str) -> Outcome {
        let mut piped = String::new();
        for command in shell::commands(text) {
            for file in &command.outputs {
                self.changes(file, Reach::Itself)?;
            }
            let input = if command.is_piped { piped + &command.input } else { command.input };
            let words: Vec<String> = command.words.iter().map(|word| self.expanded(word)).collect();
            self.start(&words, &input)?;
            piped = match words.split_first() {
                Some((program, text)) if is_among(program, "echo printf") => text.join(" "),
                Some((program, _)) if program == "cat" => input,
                _ => String::new(),
            };
        }
        Ok(())
    }

    /// One simple command. `input` is what it reads, as far as the line tells.
    pub(super) fn start(&mut self, words: &[String], input: &str) -> Outcome {
        let is_prefix = |word: &String| {
            let setting = assignment(word).map(|(name, value)| (name.to_owned(), value.to_owned()));
            let is_setting = setting.is_some();
            self.variables.extend(setting);
            is_setting || is_among(word, KEYWORDS) || word == "export"
        };
        let prefixes = words.iter().map(is_prefix).take_while(|is_prefix| *is_prefix).count();
        let Some((program, arguments)) = words[prefixes..].split_first() else { return Ok(()) };
        self.followed += usize::from(self.depth > 1);
        if self.depth > MOST_DEPTH || (self.depth > 1 && self.followed > MOST_INNER_COMMANDS) {
            return Ok(());
        }
        self.depth += 1;
        let outcome = self.start_program(program, arguments, input);
        self.depth -= 1;
        outcome
    }

    fn start_program(&mut self, program: &str, arguments: &[String], input: &str) -> Outcome {
        if is_among(program, "cd pushd") {
            self.enter(programs::operands(arguments, &[]).first().unwrap_or(&"~"));
            return Ok(());
        }
        let kind = kind(program);
        self.may_write |= !matches!(kind, Kind::Truegreen | Kind::FileCommand);
        match kind {
            Kind::Truegreen => {
                self.may_write |= programs::of_truegreen(arguments, self.has_terminal)?
            }
            Kind::Shell => {
                let has_script = |word: &String| word.starts_with('-') && word.ends_with('c');
                match arguments.iter().position(has_script) {
                    _ if program == "eval" => self.run(&arguments.join(" "))?,
                    Some(at) => self.run(arguments.get(at + 1).map_or("", String::as_str))?,
                    None => self.run(input)?,
                }
            }
            Kind::Launcher if name(program) == "cargo" => {
                let mut halves = arguments.splitn(2, |word| word == "--");
                let has = |half: &[String], word: &str| half.iter().any(|own| own == word);
                if halves.next().is_some_and(|own| has(own, "run") && has(own, "truegreen")) {
                    programs::of_truegreen(halves.next().unwrap_or_default(), self.has_terminal)?;
                }
            }
            Kind::Launcher => self.launch(arguments, input)?,
            Kind::Terminal => self.on_a_terminal(&format!("{}\n{input}", arguments.join(" ")))?,
            Kind::Interpreter => {
                self.change_files(program, arguments, input)?;
                self.interpret(&format!("{}\n{input}", arguments.join(" ")))?;
                if let [option, module, ..] = arguments
                    && option == "-m"
                    && module == "truegreen"
                {
                    self.launch(arguments, input)?;
                }
            }
            Kind::FileCommand => {
                self.keep_git_hooks(program, arguments)?;
                self.change_files(program, arguments, input)?;
            }
            Kind::Unknown => {}
        }
        Ok(())
    }

    /// Each launcher has options of its own, so the command starts at the first program that we know.
    fn launch(&mut self, arguments: &[String], input: &str) -> Outcome {
        let is_valued =
            |at: usize| at > 0 && is_among(&arguments[at - 1], "--from --with --spec --package -p");
        for (at, word) in arguments.iter().enumerate() {
            if is_among(word, "-c -S --call") && at + 2 == arguments.len() {
                return self.run(&arguments[at + 1]);
            } else if kind(word) != Kind::Unknown && !is_valued(at) {
                return self.start(&arguments[at..], input);
            }
        }
        Ok(())
    }

    /// Such programs take a command in many syntaxes, so all but its words is passed over.
    fn on_a_terminal(&mut self, text: &str) -> Outcome {
        for part in text.split([';', '\n', '&', '|', ')', ']']) {
            let words = part
                .split(|between: char| between.is_whitespace() || "\"'`,:([{}".contains(between));
            let words = words.filter(|word| !word.is_empty()).map(str::to_owned);
            let command: Vec<String> =
                words.skip_while(|word| kind(word) != Kind::Truegreen).collect();
            if let [_, arguments @ ..] = &command[..] {
                programs::of_truegreen(arguments, true)?;
            }
        }
        Ok(())
    }

    /// Without a terminal, our commands refuse a script by themselves.
    fn interpret(&mut self, script: &str) -> Outcome {
        let is_between = |character: char| !character.is_alphanumeric() && character != '_';
        if script.split(is_between).any(|name| is_among(name, OF_A_TERMINAL)) {
            self.on_a_terminal(script)?;
        }
        let literals = || script.split(['"', '\'']).skip(1).step_by(2);
        let called = script.split('(').filter_map(|before| before.rsplit(is_between).next());
        let is_printing = |name: &&str| name.len() > 2 && *name != "write";
        let modes = literals().filter(|literal| literal.len() <= 2);
        if called.filter(is_printing).chain(modes).any(|name| is_among(name, OF_WRITING)) {
            let mut paths =
                literals().filter(|literal| literal.contains('/') && !literal.contains('\n'));
            paths.try_for_each(|path| self.changes(path, Reach::Itself))?;
        }
        Ok(())
    }

    fn keep_git_hooks(&self, program: &str, arguments: &[String]) -> Outcome {
        let skipped = git::skipped_hook(arguments).filter(|_| name(program) == "git");
        let Some(hook) = skipped else { return Ok(()) };
        let entered = arguments.chunks_exact(2).take_while(|pair| pair[0] == "-C");
        let folder = entered.fold(self.folder.clone(), |to, pair| to.join(self.expanded(&pair[1])));
        match (self.protected.has_git_hook)(&folder, hook) {
            true => Err(Refusal::SkipsGitHook(hook)),
            false => Ok(()),
        }
    }

    fn change_files(&mut self, program: &str, arguments: &[String], input: &str) -> Outcome {
        let Changes { files, has_more } = programs::changed_files(name(program), arguments, input);
        self.may_write |= has_more;
        files.iter().try_for_each(|(file, reach)| self.changes(file, *reach))
    }

    pub(super) fn changes(&mut self, file: &str, reach: Reach) -> Outcome {
        let file = self.expanded(file);
        let path = resolved(&self.folder.join(&file));
        let root = &self.protected.root;
        let is_unknown = path.to_string_lossy().contains(['$', '*']);
        self.may_write |= is_unknown || path.starts_with(root) || root.starts_with(&path);
        self.protected.refusal(&path, reach).map_or(Ok(()), Err)
    }

    pub(super) fn enter(&mut self, folder: &str) {
        let entered = resolved(&self.folder.join(self.expanded(folder)));
        // We follow no subshell or `cd -`, so a later write may be inside the project after all.
        self.may_write |= !entered.starts_with(&self.protected.root);
        self.folder = entered;
    }

    /// With `~` or a variable at its start replaced, where the value is known.
    fn expanded(&self, word: &str) -> String {
        let (first, rest) = word.find('/').map_or((word, ""), |end| word.split_at(end));
        let name = match first {
            "~" => "HOME",
            "$PWD" | "${PWD}" | "$(pwd)" => return format!("{}{rest}", self.folder.display()),
            "$(git rev-parse --show-toplevel)" => {
                return format!("{}{rest}", self.protected.root.display());
            }
            _ => first.strip_prefix('$').unwrap_or_default().trim_matches(['{', '}']),
        };
        match self.variables.get(name).or_else(|| self.protected.variables.get(name)) {
            Some(value) if value.starts_with('~') => {
                let home = self.protected.variables.get("HOME").map_or("~", String::as_str);
                format!("{home}{}{rest}", &value[1..])
            }
            Some(value) => format!("{value}{rest}"),
            None => word.to_owned(),
        }
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    word.split_once('=').filter(|(name, _)| !name.is_empty() && is_name(name))
}
