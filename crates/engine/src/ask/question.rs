//! A question, once it is understood.

use truegreen_core::{Metric, StepKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Question {
    pub claim: Claim,
    pub form: Form,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// Yes means that the claim holds.
    Whether,
    /// Yes means that it does not.
    WhetherNot,
    /// What, which or how much, to which neither word is an answer.
    Open,
}

/// Something that a verdict shows to be so, or not. Most say that there is trouble.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The change should go no further as it is.
    Blocked,
    /// There is any finding, or anything red.
    Troubled,
    /// The change broke a kind of step, or any.
    Broke(Option<StepKind>),
    /// The same is red, since whenever.
    Red(Option<StepKind>),
    /// Something broke, or a figure passed its limit for the worse.
    Regressed,
    Flaky,
    Weakened,
    TestsAdded,
    TestsRemoved,
    TestsSkipped,
    Warnings,
    NeedsApproval,
    BaselineDue,
    Moved(Figure, Move),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Figure {
    Coverage,
    Size,
    TestCount,
    BuildTime,
    TestTime,
    AnyTime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    AtAll,
    Better,
    Worse,
    PastLimit,
    Doubled,
}

impl Figure {
    pub(super) fn metrics(self) -> &'static [Metric] {
        match self {
            Self::Coverage => &[Metric::Coverage, Metric::BranchCoverage],
            Self::Size => &[Metric::ArtifactSize],
            Self::TestCount => &[Metric::TestCount],
            Self::BuildTime => &[Metric::BuildTime],
            Self::TestTime => &[Metric::TestDuration],
            Self::AnyTime => &[Metric::TestDuration, Metric::BuildTime],
        }
    }
}

impl Claim {
    /// Its name in JSON.
    pub(super) fn topic(self) -> &'static str {
        match self {
            Self::Blocked => "proceed",
            Self::Troubled => "overall",
            Self::Broke(None) | Self::Red(None) => "breakage",
            Self::Broke(Some(kind)) | Self::Red(Some(kind)) => match kind {
                StepKind::Build => "build",
                StepKind::Lint => "lint",
                StepKind::Test | StepKind::Check => "tests",
            },
            Self::Regressed => "regressions",
            Self::Flaky => "flaky",
            Self::Weakened => "weakened",
            Self::TestsSkipped => "tests",
            Self::TestsAdded | Self::TestsRemoved | Self::Moved(Figure::TestCount, _) => {
                "test_count"
            }
            Self::Warnings => "lint",
            Self::NeedsApproval => "approval",
            Self::BaselineDue => "baseline",
            Self::Moved(Figure::Coverage, _) => "coverage",
            Self::Moved(Figure::Size, _) => "artifact_size",
            Self::Moved(..) => "time",
        }
    }
}
