//! Scripted agents: one story, played under either driver.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::harness::{Project, Ran};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// `--agent-command`
    Command,
    /// `flow answer`, as the agent in a conversation would.
    Caller,
}

pub(crate) const DRIVERS: [Driver; 2] = [Driver::Command, Driver::Caller];

/// Runs the role's next script. Past its last, that one runs again.
const AGENT: &str = r#"
story="$OUTSIDE/story"
echo "$TRUEGREEN_ROLE" >> "$story/turns"
turn=$(grep -cx "$TRUEGREEN_ROLE" "$story/turns")
export PROMPT="$story/$TRUEGREEN_ROLE.$turn.prompt"
cat > "$PROMPT"
while [ "$turn" -gt 0 ] && [ ! -e "$story/$TRUEGREEN_ROLE.$turn" ]; do turn=$((turn - 1)); done
[ "$turn" -gt 0 ] || { echo "the story has no $TRUEGREEN_ROLE" >&2; exit 9; }
exec sh -e "$story/$TRUEGREEN_ROLE.$turn" < "$PROMPT"
"#;

/// What each role does, turn by turn, and what the person answers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Story {
    turns: Vec<(String, String)>,
    answers: Vec<String>,
}

/// Shell lines that write these files, for [`Story::runs`].
pub(crate) fn writing(files: &[(&str, &str)]) -> String {
    let lines = files.iter().map(|(path, text)| {
        let [path, text] = [path, text].map(|it| quoted(it));
        format!("mkdir -p \"$(dirname {path})\"; printf %s {text} > {path}\n")
    });
    lines.collect()
}

/// A shell line that prints this.
pub(crate) fn saying(reply: impl ToString) -> String {
    format!("printf '%s\\n' {}\n", quoted(&reply.to_string()))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Story {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// The role's next turn: a shell script, run in its folder, which prints the reply. The prompt
    /// is its input, and the file `$PROMPT`.
    pub(crate) fn runs(mut self, role: &str, script: impl Into<String>) -> Self {
        self.turns.push((role.to_owned(), script.into()));
        self
    }

    /// A turn that only replies: with JSON, or with any text.
    pub(crate) fn says(self, role: &str, reply: impl ToString) -> Self {
        self.runs(role, saying(reply))
    }

    /// A turn that writes files, and replies `{}`.
    pub(crate) fn writes(self, role: &str, files: &[(&str, &str)]) -> Self {
        self.runs(role, writing(files) + &saying("{}"))
    }

    /// The person's answer to the next plain question.
    pub(crate) fn answers(mut self, text: &str) -> Self {
        self.answers.push(text.to_owned());
        self
    }

    /// Writes the scripts beside the project, and returns the line for `--agent-command`.
    pub(crate) fn install(&self, project: &Project) -> String {
        let folder = folder(project);
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder).unwrap();
        for (index, (role, script)) in self.turns.iter().enumerate() {
            let turn = self.turns[..=index].iter().filter(|(other, _)| other == role).count();
            std::fs::write(folder.join(format!("{role}.{turn}")), script).unwrap();
        }
        std::fs::write(folder.join("agent"), AGENT).unwrap();
        format!("sh {}", quoted(folder.join("agent").to_str().unwrap()))
    }

    /// `truegreen flow ARGUMENTS --json`, ready to start under a driver.
    pub(crate) fn command(&self, project: &Project, driver: Driver, arguments: &[&str]) -> Command {
        let agent = self.install(project);
        let mut command = project.truegreen("flow");
        command.args(arguments).arg("--json");
        if driver == Driver::Command {
            command.args(["--agent-command", &agent]);
        }
        command
    }

    /// Starts `truegreen flow ARGUMENTS`, and returns its last report.
    #[track_caller]
    pub(crate) fn play(&self, project: &Project, driver: Driver, arguments: &[&str]) -> Ran {
        self.go_on(project, self.command(project, driver, arguments).output().unwrap().into())
    }

    /// Answers for as long as the run waits for something that the story has.
    #[track_caller]
    pub(crate) fn go_on(&self, project: &Project, mut ran: Ran) -> Ran {
        let mut answers = self.answers.iter();
        for _ in 0..100 {
            ran = if ran.json["assignment"].is_object() {
                assert_eq!(ran.code, 4, "{}", ran.stdout);
                play_the_caller(project, &ran.json["assignment"])
            } else if ran.json["question"]["needs_consent"] == false
                && let Some(text) = answers.next()
            {
                answer(project, &[text])
            } else {
                return ran;
            };
        }
        panic!("the run does not end: {}", ran.stdout);
    }
}

/// `truegreen flow answer --json ARGUMENTS`
pub(crate) fn answer(project: &Project, arguments: &[&str]) -> Ran {
    project.truegreen("flow answer --json").args(arguments).output().unwrap().into()
}

/// Plays one assignment. A script that fails stands for a subagent that could not be had.
pub(crate) fn play_the_caller(project: &Project, assignment: &Value) -> Ran {
    let text = |key: &str| assignment[key].as_str().unwrap();
    let mut agent = project.command("sh");
    agent.arg(folder(project).join("agent")).env("TRUEGREEN_ROLE", text("role"));
    agent.current_dir(text("folder")).stdin(Stdio::piped());
    let mut agent = agent.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    agent.stdin.take().unwrap().write_all(text("prompt").as_bytes()).unwrap();
    let said = Ran::from(agent.wait_with_output().unwrap());
    match said.code {
        0 => answer(project, &["--", &said.stdout]),
        code => answer(project, &["--unavailable", &format!("exit {code}: {}", said.stderr)]),
    }
}

fn folder(project: &Project) -> PathBuf {
    project.outside("story")
}

/// The roles that were asked, in order.
pub(crate) fn turns(project: &Project) -> Vec<String> {
    let turns = std::fs::read_to_string(folder(project).join("turns")).unwrap_or_default();
    turns.lines().map(str::to_owned).collect()
}

/// What a role was told at its turn, counted from 1.
#[track_caller]
pub(crate) fn prompt(project: &Project, role: &str, turn: usize) -> String {
    std::fs::read_to_string(folder(project).join(format!("{role}.{turn}.prompt"))).unwrap()
}

impl Ran {
    /// Asserts a run's state, and its exit code.
    #[track_caller]
    pub(crate) fn ends(self, state: &str) -> Self {
        let code = match state {
            "success" => 0,
            "failed" | "aborted" => 1,
            "needs_person" => 3,
            _ => 4,
        };
        assert_eq!((self.at("/state"), self.code), (state, code), "{}{}", self.stdout, self.stderr);
        self
    }

    pub(crate) fn transcript(&self) -> String {
        std::fs::read_to_string(self.at("/transcript")).unwrap()
    }
}
