//! How a run of the gate ended. Other programs read these keys, statuses and exit codes.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::Profile;
use truegreen_system::gate::Holder;

use super::Gate;
use crate::Error;

pub(super) const UNUSABLE: u8 = 2;
pub(super) const BUSY: u8 = 75;
pub(super) const TIMED_OUT: u8 = 124;
pub(super) const GUARD_FAULT: u8 = 125;
pub(super) const CANNOT_START: u8 = 127;

/// How a run of the script ended. The keys are printed in sorted order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub command: Vec<String>,
    /// Absent from a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<Vec<String>>,
    pub elapsed_seconds: f64,
    pub entrypoint: String,
    pub exit_code: u8,
    /// Present when the lock, or the logs beside it, kept the script from starting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<String>,
    /// Empty if there is none.
    pub log: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub owner: Option<Holder>,
    pub profile: Profile,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Pass,
    Fail,
    DryRun,
    Busy,
    Timeout,
    Interrupted,
    Error,
    /// Under a check, the script called `gate`, which was running that script already.
    Nested,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Gate {
    pub(super) fn report(
        &self,
        status: Status,
        exit_code: u8,
        diagnostics: impl Into<Vec<String>>,
    ) -> Report {
        Report {
            command: self.command(),
            diagnostics: Some(diagnostics.into()),
            elapsed_seconds: self.elapsed_seconds(),
            entrypoint: self.root.join(self.entry.path).display().to_string(),
            exit_code,
            lock: None,
            log: String::new(),
            owner: None,
            profile: self.options.profile,
            status,
        }
    }

    /// A run that a signal or a fault of the guard left with no exit code of the script's.
    pub(super) fn cut_short(&self, cause: Option<Error>) -> Report {
        let (status, exit_code, why) = match (cause.as_ref().and_then(Error::signal), cause) {
            (Some(signal), _) => (
                Status::Interrupted,
                128 + signal as u8,
                format!("gate interrupted by signal {signal}"),
            ),
            (_, Some(fault)) => {
                (Status::Fail, GUARD_FAULT, format!("the gate's guard failed: {fault}"))
            }
            (_, None) => (Status::Fail, GUARD_FAULT, "the gate's guard was killed".to_owned()),
        };
        self.report(status, exit_code, [why])
    }

    pub(super) fn elapsed_seconds(&self) -> f64 {
        (self.started.elapsed().as_secs_f64() * 100.0).round() / 100.0
    }
}
