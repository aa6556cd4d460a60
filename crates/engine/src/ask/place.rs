//! Works out which claim a question is about, and which way round it asks.
//!
//! A question that is about two things, or that could be about something else, is not placed: the
//! full report is a better answer than a confident one to another question.

use truegreen_core::StepKind;

use super::question::{Claim, Figure, Form, Move, Question};
use super::words::Sense::{self, *};
use super::words::senses;

const SUBJECTS: [Sense; 9] = [Tests, Build, Lint, Warnings, Coverage, Size, Time, Count, Approval];

pub(crate) fn place(question: &str) -> Option<Question> {
    let senses = asked(&without_tag(&senses(question)));
    if senses.contains(&Beyond) {
        return None;
    }
    let mut clauses = senses.split(|sense| *sense == Or).filter(|own| !own.is_empty()).map(Clause);
    let first = clauses.next()?;
    let mut question = first.question()?;
    for other in clauses {
        match other.question().map(|other| other.claim) {
            // "Should I fix the regressions, or go on?" is one question, put by its first half.
            _ if question.claim == Claim::Blocked => {}
            Some(Claim::Blocked) if first.has(&[May]) => question.claim = Claim::Blocked,
            Some(claim) if claim.topic() == question.claim.topic() => {}
            _ if other.has(&SUBJECTS) || other.has(&[Unknown, Go, Broke, Regressed, Flaky]) => {
                return None;
            }
            _ => {}
        }
    }
    Some(question)
}

/// "It didn't pass, did it?" and "Did it pass or not?" both ask whether it did.
fn without_tag(senses: &[Sense]) -> Vec<Sense> {
    match senses {
        [said @ .., Is | Does | May, Not, Subject] | [said @ .., Is | Does | May, Subject]
            if said.len() > 1 =>
        {
            said.iter().copied().filter(|sense| *sense != Not).collect()
        }
        [said @ .., Or, Not | Nothing] | said => said.to_vec(),
    }
}

/// The parts that ask something, without remarks such as "No, I haven't looked".
fn asked(senses: &[Sense]) -> Vec<Sense> {
    let parts = || senses.split(|sense| *sense == Pause);
    let opens =
        |part: &&[Sense]| matches!(part, [Is | Does | May | What, ..] | [Or, Is | Does | May, ..]);
    let mut asking: Vec<&[Sense]> = parts().filter(opens).collect();
    if asking.is_empty() {
        let is_placed = |own: &[Sense]| Clause(own).question().is_some();
        asking.extend(parts().filter(|part| part.split(|sense| *sense == Or).any(is_placed)));
    }
    let mut senses = asking.join(&Or);
    // "Didn't it pass?" asks whether it did.
    let start = senses.iter().take_while(|sense| matches!(sense, Filler | Good)).count();
    if let [Is | Does | May, Not, ..] = senses[start..] {
        senses.remove(start + 1);
    }
    senses
}

/// A claim, and whether the clause's own words say that it holds.
type Reading = Option<(Claim, bool)>;

#[derive(Clone, Copy)]
struct Clause<'a>(&'a [Sense]);

impl Clause<'_> {
    fn has(self, senses: &[Sense]) -> bool {
        self.0.iter().any(|sense| senses.contains(sense))
    }

    fn question(self) -> Option<Question> {
        let clause = self.up_to_going_on().unwrap_or(self);
        let (claim, holds) = clause.reading()?;
        let negations = clause.0.iter().filter(|sense| match sense {
            Not | Nothing => true,
            Halt => claim != Claim::Blocked,
            _ => false,
        });
        let is_negated = negations.count() % 2 == 1;
        let only_names = self.0.iter().all(|sense| SUBJECTS.contains(sense) || *sense == Filler);
        let form = match () {
            () if self.has(&[What]) || (only_names && matches!(claim, Claim::Moved(..))) => {
                Form::Open
            }
            () if holds != is_negated => Form::Whether,
            () => Form::WhetherNot,
        };
        Some(Question { claim, form })
    }

    /// "Can I merge with two tests failing?" asks about merging, whatever comes after the verb.
    fn up_to_going_on(self) -> Option<Self> {
        let end = self.0.iter().position(|sense| *sense == Go)?;
        let before = Self(&self.0[..end]);
        let asks_leave = before.has(&[May, Good, Bad]) && before.0.last() != Some(&The);
        let is_other = before.has(&SUBJECTS) || before.has(&[Broke, Broken, Regressed, Baseline]);
        (asks_leave && !is_other).then(|| Self(&self.0[..=end]))
    }

    fn reading(self) -> Reading {
        let figures = [Coverage, Size, Time, Count].map(|own| self.has(&[own]));
        let steps = [Tests, Build, Lint].map(|own| self.has(&[own]));
        let is_single = |subjects: &[bool]| subjects.iter().filter(|has| **has).count() <= 1;
        match () {
            () if !is_single(&figures) || !is_single(&steps) => None,
            () if self.has(&[Baseline]) && self.has(&[Update]) => Some((Claim::BaselineDue, true)),
            // "Is it safe to skip them?" is about something that has not been done.
            () if self.has(&[Skipped, Removed, Weakened]) && self.has(&[Good, May]) => None,
            () if figures.contains(&true) => self.of_figure(),
            () if self.has(&[Flaky]) => Some((Claim::Flaky, true)),
            () if self.has(&[Steady]) && self.has(&[Tests]) => Some((Claim::Flaky, false)),
            () if self.has(&[Weakened]) && self.is_ours() => Some((Claim::Weakened, true)),
            () if self.has(&[Warnings]) => {
                (!self.has(&[New, Added, Up])).then_some((Claim::Warnings, true))
            }
            () if steps.contains(&true) => self.of_step(),
            () => self.of_the_whole(),
        }
    }

    /// Whether a word with everyday uses, such as "good", can only be about the change.
    fn is_ours(self) -> bool {
        !self.has(&[Unknown]) || self.has(&[Tests])
    }

    fn of_figure(self) -> Reading {
        let figure = self.figure()?;
        let (how, holds) = self.movement(figure)?;
        Some((Claim::Moved(figure, how), holds))
    }

    fn figure(self) -> Option<Figure> {
        Some(match () {
            // "Above 80%?" and "by 5%?" bring a limit of their own.
            () if self.has(&[Broke, Broken, Flaky, Number]) => return None,
            () if self.has(&[Coverage]) => Figure::Coverage,
            () if self.has(&[Size]) && !self.has(&[Tests]) => Figure::Size,
            () if self.has(&[Count]) && self.has(&[Tests]) && !self.has(&[Failing]) => {
                Figure::TestCount
            }
            () if !self.has(&[Time]) || self.has(&[Lint]) => return None,
            () if self.has(&[Build]) => Figure::BuildTime,
            () if self.has(&[Tests]) => Figure::TestTime,
            () if self.is_ours() => Figure::AnyTime,
            () => return None,
        })
    }

    /// How the figure is said to have moved, and whether the words say that it did.
    fn movement(self, figure: Figure) -> Option<(Move, bool)> {
        let (worse, better) =
            if figure.metrics()[0].more_is_better() { (Down, Up) } else { (Up, Down) };
        let is_worse = self.has(&[worse, Worse, Regressed, Removed]);
        Some(match () {
            () if self.has(&[Doubled]) => (worse == Up).then_some((Move::Doubled, true))?,
            () if self.has(&[Same]) && !is_worse => (Move::AtAll, false),
            () if self.has(&[Bad, Failing]) => (Move::PastLimit, true),
            () if self.has(&[Limit]) && self.has(&[Up, Down]) => (Move::PastLimit, is_worse),
            () if self.has(&[Much]) && !self.has(&[better, Better]) => (Move::PastLimit, true),
            () if is_worse => (Move::Worse, true),
            () if self.has(&[better, Better]) => (Move::Better, true),
            () if self.has(&[Good, Passing, Steady]) => (Move::PastLimit, false),
            () if self.has(&[Changed, What]) || !self.has(&[Is, Does, May, Unknown]) => {
                (Move::AtAll, true)
            }
            () => return None,
        })
    }

    fn step_kind(self) -> StepKind {
        match () {
            () if self.has(&[Tests]) => StepKind::Test,
            () if self.has(&[Build]) => StepKind::Build,
            () => StepKind::Lint,
        }
    }

    /// Whether all fail, or any passes, is not whether they are green.
    fn asks_how_many(self, is_bad: bool, is_good: bool) -> bool {
        match (is_bad, is_good) {
            (true, false) => self.has(&[All]) && !self.has(&[Not, Nothing]),
            (false, true) => self.has(&[Any]) && !self.has(&[Not, Halt]),
            _ => false,
        }
    }

    fn of_step(self) -> Reading {
        let kind = self.step_kind();
        let (is_bad, is_good) = (self.has(&[Failing, Broken, Bad]), self.has(&[Passing, Good]));
        let is_new = self.has(&[Broke, Regressed]) || (is_bad && self.has(&[New, Added]));
        let of_tests = |claim| (kind == StepKind::Test).then_some((claim, true));
        match () {
            () if self.has(&[Skipped]) => of_tests(Claim::TestsSkipped),
            () if self.has(&[Removed, Down]) => of_tests(Claim::TestsRemoved),
            () if is_new => Some((Claim::Broke(Some(kind)), true)),
            () if self.asks_how_many(is_bad, is_good) => None,
            () if is_bad || is_good => Some((Claim::Red(Some(kind)), is_bad)),
            () if self.has(&[May, Unknown]) => None,
            () if self.has(&[Added, New]) => of_tests(Claim::TestsAdded),
            () if self.has(&[Changed, Same, Up, Better, Worse, Update]) => None,
            // "Does it build?"
            () if kind != StepKind::Test || self.has(&[What]) || !self.has(&[Is, Does]) => {
                Some((Claim::Red(Some(kind)), false))
            }
            () => None,
        }
    }

    fn of_the_whole(self) -> Reading {
        match self.breakage() {
            Some(claim) => Some((claim, true)),
            None if self.has(&[Good]) && self.0.ends_with(&[Go]) => Some((Claim::Blocked, false)),
            None if self.is_about_something_else() => None,
            None if self.has(&[Baseline]) && self.has(&[Good, Bad, New]) => {
                Some((Claim::BaselineDue, !self.has(&[Good])))
            }
            None if self.has(&[Approval]) => {
                self.has(&[May]).then_some((Claim::NeedsApproval, true))
            }
            None => self.of_its_state(),
        }
    }

    fn breakage(self) -> Option<Claim> {
        let is_state = matches!(self.0, [Is, ..] | [What, Is, ..] | [Any | Nothing, Broken, ..]);
        match () {
            () if self.has(&[Regressed]) => Some(Claim::Regressed),
            () if self.has(&[Broken]) && is_state && self.is_ours() => Some(Claim::Red(None)),
            () if self.has(&[Broke, Broken]) && (self.is_ours() || self.has(&[Any, Nothing])) => {
                Some(Claim::Broke(None))
            }
            () => None,
        }
    }

    /// "Did the deploy work?" and "Is it safe to revert?" are about other events.
    fn is_about_something_else(self) -> bool {
        let names_an_event = self.0.windows(2).any(|pair| pair == [The, Go]);
        !self.is_ours()
            || self.has(&[Added, Update])
            || (names_an_event && self.has(&[Passing, Failing]))
            || (self.has(&[Halt]) && self.has(&[Good]))
    }

    fn of_its_state(self) -> Reading {
        Some(match () {
            () if self.has(&[Worse]) || (self.has(&[Limit]) && self.has(&[Up])) => {
                (Claim::Regressed, true)
            }
            () if self.has(&[Failing]) && self.has(&[New]) => (Claim::Broke(None), true),
            () if self.has(&[Failing]) => (Claim::Red(None), true),
            () if self.has(&[Passing]) && !self.has(&[Bad]) => (Claim::Red(None), false),
            () if self.has(&[Halt]) => (Claim::Blocked, true),
            () if self.has(&[Go]) && (self.has(&[May, Good, Bad]) || self.0[0] == Go) => {
                (Claim::Blocked, self.has(&[Bad]))
            }
            () if self.has(&[Bad, Good]) => (Claim::Troubled, self.has(&[Bad])),
            () => return None,
        })
    }
}
