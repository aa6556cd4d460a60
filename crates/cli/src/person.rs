//! A person's word, given at a terminal.

use std::io::{IsTerminal, Write};

use console::{Key, Term};
use truegreen_core::plain;

use crate::failure::{Failure, exit};

pub(crate) struct Person(Term);

impl Person {
    /// `None` without a terminal, or in a workflow's role, whose host may have made one.
    pub(crate) fn present() -> Option<Self> {
        let is_there = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let is_there = is_there && std::env::var_os("TRUEGREEN_ROLE").is_none();
        is_there.then(|| Self(Term::stderr()))
    }

    /// Fails without a terminal, naming the `command` for a person to run.
    pub(crate) fn at_terminal(command: &str) -> Result<Self, Failure> {
        Self::present().ok_or_else(|| Failure {
            code: "needs_person",
            message: "this needs a person, so nothing was changed".to_owned(),
            hint: format!("ask them to run, in their own terminal: {command}"),
            exit: exit::NEEDS_PERSON,
        })
    }

    /// Takes one line. `None` once they have ended their input.
    pub(crate) fn answer(&self, question: &str) -> Result<Option<String>, Failure> {
        write!(&self.0, "{} [Enter skips] ", plain(question))?;
        Ok(std::io::stdin().lines().next().transpose()?)
    }

    /// Takes one key. Anything but `y` is no.
    pub(crate) fn agrees(&self, question: &str) -> Result<bool, Failure> {
        write!(&self.0, "{question} [y/n] ")?;
        let key = loop {
            // Those who type `y` and Enter must not answer the next question with the Enter.
            match self.0.read_key()? {
                Key::Enter => {}
                key => break key,
            }
        };
        let agrees = matches!(key, Key::Char('y' | 'Y'));
        self.0.write_line(if agrees { "yes" } else { "no" })?;
        Ok(agrees)
    }
}

pub(crate) fn declined() -> Failure {
    let (message, hint) =
        ("nothing was changed".to_owned(), "run it again and press y to agree".to_owned());
    Failure { code: "declined", message, hint, exit: exit::NEEDS_PERSON }
}
