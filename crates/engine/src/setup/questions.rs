//! What `init` cannot detect, and what an answer does to the draft.

use truegreen_core::setup::{Question, Topic};
use truegreen_core::{Files, Step, StepKind, paths};
use truegreen_policy::StepConfig;
use truegreen_policy::draft::string;
use truegreen_system::os_path;
use truegreen_toolchains::Output;

use super::draft::{Draft, DraftTier};
use crate::plan::Tier;
use crate::{Error, Result};

/// Folders that often hold something checkable that is not code.
const NOT_CODE: [&str; 8] =
    ["docs", "doc", "schemas", "schema", "proto", "migrations", "terraform", "charts"];

pub(super) fn about(draft: &Draft, files: &dyn Files) -> Vec<Question> {
    let tiers = &draft.tiers;
    let is_checked =
        |root: &str| tiers.iter().any(|tier| tier.has_detected_steps && tier.config.root == root);
    let of_tier = |tier: &DraftTier| match tier.effective_output() {
        _ if !tier.has_detected_steps => {
            Some(&*tier.config.root).filter(|root| !is_checked(root)).map(command)
        }
        None if tier.has_build => Some(artifacts(&tier.config.name)),
        Some(output) if output.watch.is_empty() => Some(watch(&tier.config.name, &output.dir)),
        _ => None,
    };
    let is_loose = |folder: &&str| {
        tiers.iter().all(|tier| tier.config.root != *folder)
            && files
                .paths()
                .iter()
                .any(|path| path.split_once('/').is_some_and(|it| it.0 == *folder))
    };
    let mut questions: Vec<Question> = tiers.iter().filter_map(of_tier).collect();
    questions.extend(draft.tiers().is_empty().then(|| command("")));
    questions.extend(NOT_CODE.into_iter().filter(is_loose).map(command));
    questions.push(other_tier());
    questions
}

fn ask(topic: Topic, subject: &str, question: String, how_to_answer: String) -> Question {
    Question { topic, subject: subject.to_owned(), question, how_to_answer }
}

pub(super) fn baseline_name(name: &str, guess: Option<&str>, tiers: &[Tier]) -> Question {
    let names: Vec<&str> = tiers.iter().map(|tier| tier.name.as_str()).collect();
    let choice = guess.map_or_else(|| names.join(", "), |guess| format!("it looks like {guess}"));
    let choice = if choice.is_empty() { choice } else { format!(" ({choice})") };
    let question = format!("Which tier do the existing files call {name}{choice}?");
    ask(
        Topic::BaselineName,
        name,
        question,
        format!("give that tier baseline_name = {}", string(name)),
    )
}

fn command(folder: &str) -> Question {
    let (question, root) = match folder {
        "" => ("Which command checks this project?".to_owned(), "."),
        _ => (format!("Which command, run in {folder}, checks that folder?"), folder),
    };
    let how = format!("add a tier with root = {} and a step with kind = \"check\"", string(root));
    ask(Topic::Command, folder, question, how)
}

pub(super) fn artifacts(tier: &str) -> Question {
    let question = format!("In which folder does the build of tier {tier} leave what it makes?");
    let how = "give the tier artifacts = { dir = \"…\", watch = [\"…\"] }, from its root";
    ask(Topic::Artifacts, tier, question, how.to_owned())
}

fn watch(tier: &str, dir: &str) -> Question {
    let question =
        format!("Which files in {dir} of tier {tier} should each have their size watched?");
    let how = format!("give the tier artifacts = {{ dir = {}, watch = [\"…\"] }}", string(dir));
    ask(Topic::Watch, tier, question, how)
}

fn other_tier() -> Question {
    let question = "Which other folder, if any, has a check of its own, as docs or schemas may?";
    let how = "add a tier with that root and a step with kind = \"check\"";
    ask(Topic::OtherTier, "", question.to_owned(), how.to_owned())
}

impl Draft {
    /// The next question that an answer could settle.
    pub fn question(&self) -> Option<&Question> {
        self.unasked.front().filter(|_| self.is_new)
    }

    /// An empty answer leaves the question open. After an error, the same one comes again.
    pub fn answer(&mut self, answer: &str) -> Result<()> {
        let Some(question) = self.unasked.front().cloned() else { return Ok(()) };
        let is_no = ["", "n", "no", "none"].iter().any(|no| no.eq_ignore_ascii_case(answer.trim()));
        let follow_ups = match is_no {
            true => Vec::new(),
            false => self.apply(&question, answer.trim())?,
        };
        self.unasked.pop_front();
        follow_ups.into_iter().rev().for_each(|next| self.unasked.push_front(next));
        self.unanswered
            .extend((is_no && question.topic == Topic::BaselineName).then_some(question));
        Ok(())
    }

    /// Returns the questions that the answer raises.
    fn apply(
        &mut self,
        Question { topic, subject, .. }: &Question,
        answer: &str,
    ) -> Result<Vec<Question>> {
        let refusal = |message: String| Error::usage(message, "try again, or press Enter to skip");
        let named = |name: &str| {
            let index = self.tiers.iter().position(|tier| tier.config.name == name);
            index.ok_or_else(|| refusal(format!("there is no tier named `{name}`")))
        };
        let folder = paths::join("", answer);
        let is_outside = answer.starts_with(['/', '~']) || folder.split('/').next() == Some("..");
        match topic {
            Topic::BaselineName => {
                let index = named(answer)?;
                if let Some(taken) = &self.tiers[index].config.baseline_name {
                    return Err(refusal(format!("tier {answer} is {taken} already")));
                }
                let stranger = self.strangers.iter().find(|it| it.name == *subject).cloned();
                stranger.inspect(|stranger| self.identify(index, stranger));
            }
            Topic::Command => self.add_check(subject, answer),
            Topic::Artifacts | Topic::OtherTier if is_outside => {
                return Err(refusal(format!("{answer} is outside the project")));
            }
            Topic::Artifacts => {
                let index = named(subject)?;
                self.tiers[index].set_output(Output { dir: folder.clone(), watch: Vec::new() });
                return Ok(vec![watch(subject, &folder)]);
            }
            Topic::Watch => {
                let index = named(subject)?;
                let tier = &mut self.tiers[index];
                let names = answer.split([',', ' ']).filter(|name| !name.is_empty());
                let watch = names.map(str::to_owned).collect();
                if let Some(output) = tier.effective_output() {
                    tier.set_output(Output { watch, ..output });
                }
            }
            Topic::OtherTier if !os_path(&self.root, &folder).is_dir() => {
                return Err(refusal(format!("{answer} is not a folder of the project")));
            }
            Topic::OtherTier => return Ok(vec![command(&folder), other_tier()]),
        }
        Ok(Vec::new())
    }

    fn add_check(&mut self, folder: &str, line: &str) {
        let is_idle = |tier: &DraftTier| !tier.has_detected_steps && tier.config.steps.is_empty();
        let idle = self.tiers.iter().position(|tier| tier.config.root == folder && is_idle(tier));
        let index = idle.unwrap_or_else(|| {
            let mut name = if folder.is_empty() { "project" } else { folder }.to_owned();
            while self.tiers.iter().any(|tier| tier.config.name.eq_ignore_ascii_case(&name)) {
                name += "-check";
            }
            self.tiers.push(DraftTier::bare(&name, folder));
            self.tiers.len() - 1
        });
        let step = Step::new("check", StepKind::Check, line);
        self.tiers[index].config.steps = vec![StepConfig { step, reports: Vec::new() }];
    }
}
