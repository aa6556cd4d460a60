//! The one place where errors get their words and exit codes.

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_engine::Error;

pub(crate) mod exit {
    pub(crate) const SUCCESS: u8 = 0;
    pub(crate) const STOP: u8 = 1;
    pub(crate) const NO_VERDICT: u8 = 2;
    pub(crate) const NEEDS_PERSON: u8 = 3;
    pub(crate) const NO_RESULT: u8 = 4;
    pub(crate) const BUSY: u8 = 75;
    pub(crate) const SIGNAL_BASE: u8 = 128;
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Failure {
    /// The kind of error, which scripts may rely on.
    pub code: &'static str,
    pub message: String,
    /// What to try next.
    pub hint: String,
    #[serde(skip)]
    pub exit: u8,
}

/// What a command prints in place of its result.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub(crate) struct ErrorDocument<'a> {
    pub schema: u32,
    pub error: &'a Failure,
}

impl Failure {
    pub(crate) fn usage(message: String, hint: impl Into<String>) -> Self {
        Self { code: "usage", message, hint: hint.into(), exit: exit::NO_VERDICT }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let exit = match (&error, error.signal()) {
            (_, Some(signal)) => exit::SIGNAL_BASE + signal as u8,
            _ if error.is_busy() => exit::BUSY,
            (Error::NoResult(_), _) => exit::NO_RESULT,
            _ => exit::NO_VERDICT,
        };
        Self { code: error.code(), message: error.to_string(), hint: error.hint().to_owned(), exit }
    }
}

impl From<truegreen_flows::Error> for Failure {
    fn from(error: truegreen_flows::Error) -> Self {
        let exit = match error.signal() {
            Some(signal) => exit::SIGNAL_BASE + signal as u8,
            None if error.is_busy() => exit::BUSY,
            None if error.code() == "needs_person" => exit::NEEDS_PERSON,
            None => exit::NO_VERDICT,
        };
        Self { code: error.code(), message: error.to_string(), hint: error.hint().to_owned(), exit }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Self::usage(
            cause.split_whitespace().collect::<Vec<_>>().join(" "),
            "see `truegreen --help`",
        )
    }
}
