//! What one run is asked for. Nothing here can name a repository, or turn publishing on.

use serde::{Deserialize, Serialize};
use truegreen_policy::settings::Cover as Config;

use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Whether to read this project's history, and never contact GitHub.
    pub local: bool,
    pub lookback_days: Option<u32>,
    pub dry_run: bool,
    pub no_sandbox: bool,
    pub focus: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Payload {
    lookback_days: Option<u32>,
    dry_run: Option<bool>,
    focus: Option<String>,
}

impl Options {
    /// Reads a focus that is a JSON object as a payload. The flags win over it.
    pub(super) fn resolved(mut self) -> Result<Self> {
        self.focus = self.focus.trim_start_matches('\u{feff}').trim().to_owned();
        if self.focus.starts_with('{') {
            let payload: Payload = serde_json::from_str(&self.focus).map_err(|error| {
                let hint = r#"write it as {"lookbackDays": 14, "dryRun": true}"#;
                Error::usage(format!("the payload cannot be used: {error}"), hint)
            })?;
            self.lookback_days = self.lookback_days.or(payload.lookback_days);
            self.dry_run |= payload.dry_run.unwrap_or_default();
            self.focus = payload.focus.unwrap_or_default();
        }
        let most = Config::MOST_LOOKBACK_DAYS;
        match self.lookback_days.filter(|days| !(1..=most).contains(days)) {
            Some(days) => Err(Error::usage(
                format!("cannot look back {days} days"),
                format!("give a number from 1 to {most}"),
            )),
            None => Ok(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(focus: &str, flags: Options) -> Result<Options> {
        Options { focus: focus.to_owned(), ..flags }.resolved()
    }

    #[test]
    fn a_payload_fills_in_what_the_flags_leave_open() {
        let asked = Options { lookback_days: Some(14), dry_run: true, ..Options::default() };
        let payload = "\u{feff}{\r\n  \"lookbackDays\": 14,\r\n  \"dryRun\": true\r\n}\r\n";
        assert_eq!(with(payload, Options::default()).unwrap(), asked);
        assert_eq!(with(r#"{"lookbackDays": 2, "dryRun": false}"#, asked.clone()).unwrap(), asked);
    }

    #[test]
    fn a_payload_can_say_nothing_else() {
        for (payload, message) in [
            (r#"{"repository": "evil/other"}"#, "unknown field `repository`"),
            (r#"{"publish": true}"#, "unknown field `publish`"),
            (r#"{"dryRun": "no"}"#, "expected a boolean"),
            (r#"{"lookbackDays": 0}"#, "cannot look back 0 days"),
            ("{", "cannot be used"),
        ] {
            let error = with(payload, Options::default()).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
