//! Runs the manual's commands. A comment before each `sh` or `console` block says how:
//!
//! - `<!-- run: SCENE -->` runs it in a project of `testdata/manual/scenes.sh`.
//! - `<!-- run: SCENE, exits 0 1 -->` gives each command's exit code, where they are not all 0.
//! - `<!-- not run: REASON -->` says why it cannot be.
//!
//! In a `console` block, the lines after `$ COMMAND` are what it prints. `…` stands for any text.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::{commands, events, manual, page};
use crate::fake_github::FakeGitHub;
use crate::harness::{Project, Ran, repository};

struct Block {
    /// Empty for an indented block.
    language: String,
    /// The comment just before it, without its marks.
    marker: String,
    text: String,
}

fn blocks(file: &Path) -> Vec<Block> {
    let (mut blocks, mut marker, mut is_inside) = (Vec::new(), String::new(), false);
    for event in events(&page(file)) {
        match event {
            Event::Html(html) => {
                marker = html.trim().trim_matches(['<', '!', '-', '>', ' ']).to_owned()
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = if let CodeBlockKind::Fenced(name) = kind {
                    name.into_string()
                } else {
                    String::new()
                };
                blocks.push(Block {
                    language,
                    marker: std::mem::take(&mut marker),
                    text: String::new(),
                });
                is_inside = true;
            }
            Event::End(TagEnd::CodeBlock) => is_inside = false,
            Event::Text(text) if is_inside => blocks.last_mut().unwrap().text += &text,
            _ => {}
        }
    }
    blocks
}

impl Block {
    fn is_shell(&self) -> bool {
        matches!(&*self.language, "sh" | "console")
    }

    /// Each with what it is shown to print, if the block shows that.
    fn commands(&self) -> Vec<(String, Option<String>)> {
        if self.language == "sh" {
            return self.text.lines().map(|line| (line.to_owned(), None)).collect();
        }
        let parts = self.text.strip_prefix("$ ").expect("it starts with a command").split("\n$ ");
        let parts = parts.map(|part| part.split_once('\n').unwrap_or((part, "")));
        parts.map(|(command, shown)| (command.to_owned(), Some(shown.to_owned()))).collect()
    }

    /// Runs all its commands in one shell, and returns what went otherwise than the page says.
    fn faults_in(&self, project: &Project, exits: &str) -> Vec<String> {
        let commands = self.commands();
        let lines = commands.iter().enumerate().map(|(number, (command, _))| {
            format!("{{ {command}\n}} > \"$OUTSIDE/{number}.out\" 2> \"$OUTSIDE/{number}.err\"; echo $?\n")
        });
        let script = format!(". \"$OUTSIDE/variables\"\n{}", String::from_iter(lines));
        let codes = Ran::from(project.command("sh").args(["-c", &script]).output().unwrap());
        let mut exits = exits.split_whitespace();
        assert_eq!(codes.stdout.lines().count(), commands.len(), "{}{}", self.text, codes.stderr);
        let faults = commands.iter().zip(codes.stdout.lines()).enumerate().filter_map(
            |(number, ((command, shown), code))| {
                let [printed, told] =
                    ["out", "err"].map(|it| project.read(&format!("../{number}.{it}")));
                let is_as_shown =
                    shown.as_ref().is_none_or(|shown| fits(&masked(shown), &masked(&printed)));
                let is_right = exits.next().unwrap_or("0") == code && is_as_shown;
                (!is_right)
                    .then(|| format!("`{command}` exits {code}, and prints:\n{printed}{told}"))
            },
        );
        faults.collect()
    }
}

/// Without what depends on the machine's load: notes on time, and the digits of a duration such as `0.4s`.
fn masked(text: &str) -> String {
    let is_on_time = |line: &str| {
        ["note    test duration", "note    build time"].iter().any(|it| line.starts_with(it))
    };
    let text = String::from_iter(text.split_inclusive('\n').filter(|line| !is_on_time(line)));
    let is_duration = |word: &str| {
        word.contains('.') && word.strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok())
    };
    let words = text.trim_end().split_inclusive([' ', '\n', '=']);
    words
        .map(|word| {
            if is_duration(word.trim_end()) {
                word.replace(char::is_numeric, "")
            } else {
                word.to_owned()
            }
        })
        .collect()
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((head, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(head) else { return false };
    (0..=printed.len()).filter_map(|at| printed.get(at..)).any(|tail| fits(rest, tail))
}

/// The fake GitHub, where a scene has one, lasts as long as its project.
fn scene(name: &str) -> Option<(Project, Option<FakeGitHub>)> {
    let project = Project::folder(&[]).with_truegreen_on_path();
    let [state, config] = ["state", "home/.config"].map(|it| project.outside(it));
    let project = project.with_env("TRUEGREEN_HOME", state).with_env("XDG_CONFIG_HOME", config);
    project.write("../variables", "");
    let project = project.with_env("SCENES", repository().join("testdata/manual"));
    project.sh(&format!(". \"$SCENES/scenes.sh\"; {}", name.replace('-', "_")));
    match name.ends_with("on-github") {
        true => FakeGitHub::hosting(project).map(|(project, github)| (project, Some(github))),
        false => Some((project, None)),
    }
}

fn faults_of(file: &Path) -> Vec<String> {
    let mut faults = Vec::new();
    for block in blocks(file) {
        if let Some(how) = block.marker.strip_prefix("run: ").filter(|_| block.is_shell()) {
            let (name, exits) = how.split_once(", exits ").unwrap_or((how, ""));
            faults.extend(
                scene(name).iter().flat_map(|(project, _)| block.faults_in(project, exits)),
            );
        }
    }
    faults.iter().map(|fault| format!("{}: {fault}", file.display())).collect()
}

#[test]
fn the_commands_work_and_print_what_is_shown() {
    require!("pytest", "ruff");
    let faults = Vec::from_iter(manual().iter().flat_map(|file| faults_of(file)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_command_is_run_or_says_why_not() {
    for file in manual() {
        for Block { language, marker, text } in blocks(&file) {
            let has_command = text.lines().any(|line| {
                line.starts_with("$ ")
                    || line.starts_with("truegreen ") && !line.starts_with("truegreen  ")
            });
            let is_marked = marker.starts_with("run: ")
                || marker.strip_prefix("not run: ").is_some_and(|why| why.contains(' '));
            let is_shell = ["sh", "console", "bash", "shell"].contains(&&*language);
            assert!(!language.is_empty(), "{}: name the language of\n{text}", file.display());
            assert_eq!(
                is_shell,
                is_marked,
                "{}: only `sh` and `console` blocks have a marker, and all do:\n{text}",
                file.display()
            );
            assert!(
                is_shell || !has_command,
                "{}: this should be `console`:\n{text}",
                file.display()
            );
        }
    }
}

/// The words of a line such as `truegreen flow tdd --agent NAME` that truegreen does not know.
fn unknown_in(line: &str) -> Vec<&str> {
    let find = |name: &str| commands().iter().find(|command| command["command"] == name);
    let (root, mut name, mut unknown) = (&commands()[0], "truegreen".to_owned(), Vec::new());
    for word in line.split_whitespace().skip(1).take_while(|word| !["#", ">", "|"].contains(word)) {
        let command = find(&name).unwrap();
        let arguments =
            [command, root].into_iter().flat_map(|it| it["arguments"].as_array().unwrap());
        let is_known =
            arguments.flat_map(|it| it["flags"].as_array().unwrap()).any(|flag| flag == word);
        let is_name = word.chars().all(|it| it.is_ascii_lowercase());
        if find(&format!("{name} {word}")).is_some() {
            name = format!("{name} {word}");
        } else if word.starts_with("--") && word != "--help" && !is_known
            || is_name && command["commands"][0].is_object()
        {
            unknown.push(word);
        }
    }
    unknown
}

#[test]
fn commands_in_the_prose_and_those_that_are_not_run_exist() {
    assert_eq!(unknown_in("truegreen flow tdd tip --agents x --json"), ["--agents"]);
    for file in manual() {
        let text = page(&file);
        let quoted = events(&text).filter_map(|event| {
            if let Event::Code(code) = event { Some(code.into_string()) } else { None }
        });
        let shown =
            blocks(&file).into_iter().filter(Block::is_shell).flat_map(|block| block.commands());
        for line in
            quoted.chain(shown.map(|(line, _)| line)).filter(|it| it.starts_with("truegreen "))
        {
            assert_eq!(unknown_in(&line), [""; 0], "{}: {line}", file.display());
        }
    }
}

#[test]
fn every_config_is_valid() {
    let project = Project::new(&[("services/api/app.py", ""), ("web/index.html", "")]);
    for file in manual() {
        for block in blocks(&file).iter().filter(|block| block.language == "toml") {
            let (own, user) = if block.text.contains("[cover]") {
                ("", &*block.text)
            } else {
                (&*block.text, "")
            };
            project.write("truegreen.toml", own);
            project.write("../home/.config/truegreen/config.toml", user);
            let ran = project.json("learn list");
            assert_eq!(ran.code, 0, "{}: {}", file.display(), ran.stdout);
        }
    }
}
