//! What one shard hands to the merge, and how it is packed into the shard's verdict.

use std::collections::BTreeMap;
use std::io::{self, BufReader, BufWriter, Read};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use truegreen_core::mutation::Trial;
use truegreen_core::{
    BaseRun, Evidence, Finding, NotMeasured, Receipt, RedProof, ShardResult, StepRun, TierEvidence,
};

use super::{Layout, Shard};
use crate::Result;
use crate::measure::Measured;
use crate::outset::Outset;
use crate::survey::Survey;

/// Of a shard's file, and of its evidence once unpacked.
pub(super) const MOST_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
pub(super) struct Part {
    /// The id of the base's tree.
    pub base: Option<String>,
    /// The content of each changed file, to say how two trees differ.
    pub changes: BTreeMap<String, Option<String>>,
    /// As `--tier` named them.
    pub named_tiers: Vec<String>,
    pub layout: Layout,
    pub planned: Planned,
    pub is_valid: bool,
    pub tiers: Vec<TierEvidence>,
    pub trial: Trial,
    pub red_proofs: Vec<RedProof>,
    pub findings: Vec<Finding>,
    pub rewritten: Vec<String>,
    pub notes: Vec<String>,
    pub not_measured: Vec<NotMeasured>,
}

/// What the plan made of the tools at hand, which the merge may not have.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Planned {
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
    pub not_measured: Vec<NotMeasured>,
    pub partial: bool,
}

pub(super) fn changes(survey: &Survey<'_>) -> BTreeMap<String, Option<String>> {
    let content = |path: &str| Some(survey.subject.snapshot.entries.get(path)?.id.clone());
    survey.change.paths().map(|path| (path.to_owned(), content(path))).collect()
}

/// Once it is packed, no CI service can mask a credential that a step printed.
fn redact_output(run: &mut StepRun) {
    let messages = run.report.tests.iter_mut().flat_map(|test| &mut test.messages);
    let output = messages.chain(&mut run.complaints).chain([&mut run.tail]);
    output.for_each(|text| *text = truegreen_secrets::redact(text, &[]));
}

impl Part {
    pub(super) fn new(outset: &Outset<'_>, layout: Layout, measured: Measured) -> Self {
        let (Outset { survey, plan, options, .. }, mut evidence) = (outset, measured.evidence);
        for step in evidence.tiers.iter_mut().flat_map(|tier| &mut tier.steps) {
            let base = match &mut step.base {
                BaseRun::Trusted(run) | BaseRun::Doubted { run, .. } => Some(run),
                BaseRun::Unknown { .. } => None,
            };
            let replay = step.replay.as_mut().map(|replay| &mut replay.run);
            [Some(&mut step.run), base, replay].into_iter().flatten().for_each(redact_output);
        }
        // No `..`, so that new evidence cannot be left behind unnoticed. The merge reads the change itself.
        let Evidence {
            change: _,
            hunks: _,
            audit: _,
            tiers,
            trial,
            red_proofs,
            findings,
            rewritten,
            notes,
            not_measured,
        } = evidence;
        Self {
            base: survey.before.as_ref().map(|before| before.id.clone()),
            changes: changes(survey),
            named_tiers: options.tiers.clone(),
            layout,
            planned: Planned {
                findings: plan.findings.clone(),
                notes: plan.notes.clone(),
                not_measured: plan.not_measured.clone(),
                partial: plan.partial,
            },
            is_valid: measured.is_valid,
            tiers,
            trial,
            red_proofs,
            findings,
            rewritten,
            notes,
            not_measured,
        }
    }

    /// The shard's number and receipt go inside too, under gzip's checksum.
    pub(super) fn pack(&self, shard: Shard, receipt: &Receipt) -> Result<ShardResult> {
        let Shard { index, total } = shard;
        let mut packer = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
        serde_json::to_writer(&mut packer, &(index, total, receipt, self))
            .map_err(io::Error::from)?;
        let packed = packer.into_inner().map_err(io::Error::from)?.finish()?;
        Ok(ShardResult { index, total, evidence: BASE64_STANDARD.encode(packed) })
    }

    /// `None` unless all is as it was packed.
    pub(super) fn unpack(shard: &ShardResult, receipt: &Receipt) -> Option<Self> {
        let packed = BASE64_STANDARD.decode(&shard.evidence).ok()?;
        let reader = BufReader::new(GzDecoder::new(&packed[..]).take(MOST_BYTES));
        let (index, total, inner, part): (usize, usize, Receipt, Self) =
            serde_json::from_reader(reader).ok()?;
        ((index, total, &inner) == (shard.index, shard.total, receipt)).then_some(part)
    }
}
