//! Takes a verdict to a CI service, and a maintainer's approval from it.
//!
//! [`terms`] and [`notify`] hold tokens, and so belong in other processes than the check, which runs the change's code.
//! Nothing here prints, or alters a verdict.

mod actions;
mod approval;
mod comment;
mod job;
mod notify;
mod terms;
#[cfg(test)]
mod tests;
mod webhook;

pub use actions::{Annotation, annotations, is_github_actions, write_summary};
pub use approval::Means;
pub use notify::{Delivery, Notified, Request, notify};
pub use terms::{Terms, terms};

/// The variable that holds the webhook's address, which is a secret.
const WEBHOOK_VARIABLE: &str = "TRUEGREEN_WEBHOOK";

/// Keeps the webhook's address from every step, where a whole job has been given it.
pub fn withhold_webhook() {
    truegreen_system::process::withhold(vec![WEBHOOK_VARIABLE.to_owned()]);
}

/// Gets what a person should hear of, as it happens.
pub type Tell<'a> = &'a dyn Fn(Annotation);

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub hint: String,
}

type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    /// `permissions` is the hint for a call that the token may not make.
    fn of_github(error: &truegreen_github::Error, permissions: &str) -> Self {
        let hint = match error {
            truegreen_github::Error::NoToken { .. } => "set GITHUB_TOKEN".to_owned(),
            _ if matches!(error.status(), Some(403 | 404)) => permissions.to_owned(),
            _ => error.hint(),
        };
        Self::new(error.to_string(), hint)
    }

    fn as_warning(&self, consequence: &str) -> Annotation {
        Annotation::warning(format!("{consequence}: {}; {}", self.message, self.hint))
    }
}

/// A variable of the environment, unless it is blank, as a secret is that a fork's job did not get.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
