//! One check over several machines.
//!
//! Every shard makes the same `layout` of the plan, by the same `deal`, and measures its own `part`.
//! The merge takes a `roll` of their files, has `join` put the evidence together, and judges it once.

mod deal;
mod join;
mod layout;
mod merge;
mod outputs;
mod part;
mod roll;
mod work;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use truegreen_core::dossier::Particulars;
use truegreen_core::{Verdict, count};

pub(crate) use self::layout::{Layout, divide};
pub(crate) use self::outputs::set_aside;
use self::part::Part;
use crate::audit::Reading;
use crate::measure::Lab;
use crate::plan::{Plan, Tier};
use crate::record::Run;
use crate::{CheckOptions, Engine, Progress, Result};

const MOST_SHARDS: usize = 1024;

/// One of the parts into which a check is split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 1.
    index: usize,
    total: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |digits: &str| digits.trim().parse::<usize>().ok();
        let numbers =
            text.split_once('/').and_then(|(index, total)| number(index).zip(number(total)));
        match numbers.ok_or("give it as I/N, such as 2/3")? {
            (_, total) if total > MOST_SHARDS => Err(format!("the limit is {MOST_SHARDS} shards")),
            (index, total) if (1..=total).contains(&index) => Ok(Self { index, total }),
            _ => Err("I counts from 1, and is at most N".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.total)
    }
}

/// What a shard needs beyond its own steps.
pub(crate) struct Post {
    /// The plan before it was divided. Only all of a tier's tests can show that a mutant survives.
    pub whole: Plan,
    layout: Layout,
    shard: Shard,
}

impl Lab<'_> {
    /// Whether what is done once for each tier falls to this run.
    pub(crate) fn leads(&self, tier: &Tier) -> bool {
        self.post.is_none_or(|post| post.layout.lead_of(&tier.name) == Some(post.shard.index))
    }
}

impl Engine {
    /// The verdict carries the shard's evidence, and its record stands in for no other run.
    pub(crate) fn check_shard(
        &self,
        shard: Shard,
        options: &CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Verdict> {
        let mut outset = self.set_out(options, progress)?;
        // A part of the tests can neither settle a task nor add to what it has seen fail.
        outset.survey.task = None;
        let run = Run::start(self.project.store())?;
        let reading = Reading::of(&outset.survey, &outset.plan.policy)?;
        let diffs = crate::dossier::diffs(&outset.survey);
        let mut whole = Plan::make(&outset.survey, options, &outset.machine)?;
        whole.policy.clone_from(&outset.plan.policy);
        let (layout, notes) = divide(&mut outset.plan, &outset.survey, &reading, shard);

        let post = Post { whole, layout, shard };
        let lab = Lab { post: Some(&post), ..outset.lab(&reading, &run, progress) };
        let measured = crate::meddling::rule_out(&outset.survey, || lab.gather())?;
        let (is_valid, part) = (measured.is_valid, Part::new(&outset, post.layout, measured));

        let mut evidence = join::evidence(&outset.survey, &reading, &[(shard.index, &part)]);
        evidence.notes.push(format!(
            "this is shard {shard}, and no whole check: pass the JSON of {} to `truegreen check --merge`",
            count(shard.total, "shard")
        ));
        evidence.notes.extend(notes);
        outset.plan.partial = true;
        let mut verdict = self.judge_measured(&mut outset, &reading, &mut evidence)?;
        verdict.shard = Some(part.pack(shard, &verdict.receipt)?);
        run.keep(&Particulars::new(diffs, &evidence))?;
        self.record(&outset, run, &verdict, BTreeMap::new(), is_valid)?;
        Ok(verdict)
    }
}

#[cfg(test)]
mod tests {
    use super::Shard;

    #[test]
    fn a_shard_counts_from_one_to_its_total() {
        assert_eq!("2/3".parse(), Ok(Shard { index: 2, total: 3 }));
        for text in ["0/3", "4/3", "1/0", "2", "a/b", "-1/2", "1/2/3", "/", "1/1025"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
