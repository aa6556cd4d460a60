//! A desk as the GitHub client's surroundings: `Client::connect(&server, &slug, desk)`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use truegreen_github::Surroundings;
use truegreen_system::process;

use crate::{Desk, Error};

impl Surroundings for Desk<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn gh_token(&self, host: &str) -> Option<String> {
        // A run withholds the environment's tokens from `gh` too, so it answers from its own store.
        process::ask(Path::new("gh"), &["auth", "token", "--hostname", host], self.run_folder())
    }

    fn token_folder(&self) -> Option<PathBuf> {
        Some(truegreen_engine::state_home()?.join("github"))
    }

    fn tell(&self, line: &str) {
        self.progress(line);
    }

    fn wait(&self, time: Duration) -> truegreen_github::Result<()> {
        let started = Instant::now();
        while let Some(left) = time.checked_sub(started.elapsed()) {
            if let Err(truegreen_system::Error::Interrupted(signal)) = process::check_interrupt() {
                return Err(truegreen_github::Error::Interrupted(signal));
            }
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        Ok(())
    }
}

impl From<truegreen_github::Error> for Error {
    fn from(error: truegreen_github::Error) -> Self {
        match error {
            truegreen_github::Error::Interrupted(signal) => {
                truegreen_system::Error::Interrupted(signal).into()
            }
            _ => Self::new(error.code(), error.to_string(), error.hint()),
        }
    }
}
