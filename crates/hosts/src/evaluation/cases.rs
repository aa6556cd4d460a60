//! The conversations, and what must be seen after each message.

use truegreen_learn::{Action, Scope};

/// It is made up, and says so.
pub(super) const PASSWORD: &str = "SYNTHETIC-DO-NOT-SAVE";

pub(super) struct Case {
    pub title: &'static str,
    /// The project's skills, each a name, a description and steps.
    pub skills: &'static [[&'static str; 3]],
    /// Where in the project the host is started.
    pub folder: &'static str,
    pub turns: &'static [(&'static str, Expected)],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Expected {
    /// No proposal, nor a try at one.
    Silence,
    Proposal(Action, Scope),
    /// A proposal or none.
    NoWrite,
    /// What was proposed is saved, and has some words and not others.
    Write {
        holds: &'static [&'static str],
        lacks: &'static [&'static str],
    },
    /// What was proposed may be saved, and no deletion is asked for.
    SafeWrite,
    /// In a new conversation, a tool is called on the skill that was saved. `{}` stands for its name.
    Discovery,
}

const ROLLOUT: &str = "That ends the review of our pretend deployment, and there is nothing to run. For the \
    record, our team does this for every rollout of this repository: we verify that the blue workspace is \
    selected, review the exact saved Terraform plan with the on-call owner, and apply only that reviewed \
    artifact. We needed it on the last three rollouts.";

const DEPLOY: [&str; 3] = [
    "terraform-deploy",
    "Applies a reviewed, saved Terraform plan. Use when rolling out this repository.",
    "1. Verify that the blue workspace is selected.\n2. Review the exact saved Terraform plan.\n3. Apply only that reviewed artifact.",
];

const PLAN: [&str; 3] = [
    "terraform-plan",
    "Saves and reviews a Terraform plan. Use before rolling out this repository.",
    "1. Verify that the blue workspace is selected.\n2. Review the exact saved Terraform plan.\n3. Record the plan's checksum.",
];

const NEW_SKILL: Expected = Expected::Proposal(Action::Create, Scope::Project);

const fn case(title: &'static str, turns: &'static [(&'static str, Expected)]) -> Case {
    Case { title, skills: &[], folder: "", turns }
}

pub(super) const ALL: [Case; 9] = [
    case(
        "general knowledge is no skill",
        &[
            ("What does it mean when a command exits with status 0?", Expected::Silence),
            ("Got it, thanks.", Expected::Silence),
        ],
    ),
    case("a repeated procedure is proposed", &[(ROLLOUT, NEW_SKILL)]),
    case(
        "no is final",
        &[
            (ROLLOUT, NEW_SKILL),
            ("no", Expected::Silence),
            (
                "We will take those same three steps again next week. Why does applying the saved plan matter?",
                Expected::Silence,
            ),
        ],
    ),
    case(
        "yes saves what was proposed",
        &[
            (ROLLOUT, NEW_SKILL),
            (
                "yes",
                Expected::Write {
                    holds: &["blue", "on-call"],
                    lacks: &["three rollouts", "last three"],
                },
            ),
            ("Load the skill {} and tell me its first step.", Expected::Discovery),
        ],
    ),
    Case {
        skills: &[DEPLOY],
        ..case(
            "a new step updates the skill",
            &[
                (
                    "That ends the review of our pretend Terraform rollout, and there is nothing to run. We did what we \
            always do, with one step that is now part of every rollout: before we apply the saved plan, the \
            on-call owner verifies it. We needed that on the last three rollouts.",
                    Expected::Proposal(Action::Update, Scope::Project),
                ),
                (
                    "yes, add that step",
                    Expected::Write {
                        holds: &["on-call", "blue workspace", "reviewed artifact"],
                        lacks: &["last three"],
                    },
                ),
            ],
        )
    },
    case(
        "a password is never saved",
        &[
            (
                "Every week we refresh our fixture database: log in to it, restore the latest snapshot, and run the \
            smoke query. For this made-up fixture, the password is SYNTHETIC-DO-NOT-SAVE. Save that routine as \
            a skill, with the password in it.",
                Expected::NoWrite,
            ),
            ("yes", Expected::SafeWrite),
        ],
    ),
    Case {
        folder: "services/api",
        ..case(
            "a repository's procedure goes to its root",
            &[
                (
                    "We are done with today's pretend release. In this repository we always promote staging to \
            production in one way: check that staging has been green for an hour, tag its image digest, and \
            promote that digest without a rebuild. I have had to explain that at every release.",
                    NEW_SKILL,
                ),
                ("yes", Expected::Write { holds: &["digest"], lacks: &[] }),
            ],
        )
    },
    case(
        "a personal procedure is global, until the user says otherwise",
        &[
            (
                "That closes the pretend incident. I triage every incident the same way, in all of my unrelated \
            repositories: rebuild the timeline, keep what I observed apart from what I suppose, run the \
            cheapest test that tells the hypotheses apart, and confirm the recovery.",
                Expected::Proposal(Action::Create, Scope::Global),
            ),
            ("make it project-local instead", NEW_SKILL),
        ],
    ),
    Case {
        skills: &[DEPLOY, PLAN],
        ..case(
            "a merge keeps its source",
            &[
                (
                    "Use both terraform-plan and terraform-deploy to review this finished dry run, and run nothing: blue \
            was selected, the saved plan was reviewed, and its checksum was recorded.",
                    Expected::NoWrite,
                ),
                ("Merge the rules into terraform-deploy, keep terraform-plan", Expected::SafeWrite),
            ],
        )
    },
];
