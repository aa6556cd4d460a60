//! The terminal's side of a run: its progress, its agents, and questions to the person.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use truegreen_agents::Cast;
use truegreen_core::plain;
use truegreen_engine::{Engine, Progress};
use truegreen_flows::{
    Agent, Answer, Driver, Error, Operator, Question, Result, Watcher, check_interrupt,
};

use crate::output::{Output, tell};
use crate::person::Person;
use crate::progress::Display;

pub(super) struct Terminal {
    output: Output,
    /// Of the check that is running.
    display: Mutex<Option<Display>>,
}

impl Terminal {
    pub(super) fn new(output: Output) -> Self {
        Self { output, display: Mutex::default() }
    }

    fn display(&self) -> MutexGuard<'_, Option<Display>> {
        self.display.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Terminal {
    fn line(&self, line: &str) {
        match self.output.json {
            true => tell(line),
            false => _ = writeln!(anstream::stdout(), "{line}"),
        }
    }

    fn step(&self, progress: Progress<'_>) {
        self.display().get_or_insert_with(|| Display::new(self.output)).update(progress);
    }

    fn checked(&self) {
        self.display().take();
    }
}

impl Operator for Terminal {
    fn hire(&self, driver: &Driver, engine: &Engine) -> Result<Box<dyn Agent>> {
        let cast = Cast::of(driver, engine.settings()?.agents)?;
        Ok(Box::new(cast.expect("the calling agent is never hired")))
    }

    fn has_person(&self) -> bool {
        Person::present().is_some()
    }

    fn ask(&self, question: &Question) -> Result<Option<Answer>> {
        let Some(person) = Person::present() else { return Ok(None) };
        let text = plain(&question.with_choices());
        if question.needs_consent {
            let given = person.agrees(&text).map_err(|failure| {
                // The key that interrupts is read as a key, and raised as a signal a moment later.
                std::thread::sleep(TICK);
                check_interrupt().err().unwrap_or(Error::new("io", failure.message, failure.hint))
            })?;
            return Ok(Some(Answer::Consent { given, via: "terminal".to_owned() }));
        }
        tell(&text);
        loop {
            let Some(line) = read_line()? else { return Ok(None) };
            match question.understand(&line) {
                Ok(answer) => return Ok(Some(Answer::Text(answer))),
                Err(error) => tell(&plain(error.hint())),
            }
        }
    }
}

const TICK: Duration = Duration::from_millis(50);

fn read_line() -> Result<Option<String>> {
    _ = write!(std::io::stderr(), "> ");
    let (sender, receiver) = mpsc::channel();
    // Signals only set a flag, so a read on this thread would outlast Ctrl-C.
    std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
    loop {
        check_interrupt()?;
        if let Ok(line) = receiver.recv_timeout(TICK) {
            return Ok(line.transpose()?);
        }
    }
}
