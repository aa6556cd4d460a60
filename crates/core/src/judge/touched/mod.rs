//! Rules on the changed code: its coverage, and its functions' complexity, length and CRAP.

mod functions;
mod idle;
mod lines;
mod reports;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::reports::{Reports, Sight};
use crate::{Evidence, Finding, NotMeasured, Policy, TierEvidence, TierResult};

/// `tiers` are in the order of the evidence's.
pub(super) fn findings(
    policy: &Policy,
    evidence: &Evidence,
    tiers: &mut [TierResult],
    not_measured: &mut Vec<NotMeasured>,
) -> Vec<Finding> {
    let reports = Reports::of(evidence);
    let mut findings = lines::findings(policy, evidence, &reports, tiers, not_measured);
    findings.extend(functions::findings(policy, evidence, &reports, not_measured));
    findings.extend(idle::findings(evidence));
    findings
}

/// Whether each changed line that was measured ran, by path and number.
pub(super) fn measured_lines(evidence: &Evidence) -> BTreeMap<&str, BTreeMap<u32, bool>> {
    let reports = Reports::of(evidence);
    let files = evidence.audit.touched.files.iter().filter_map(|file| {
        let Sight::Measured(_, record) = reports.sight(file) else { return None };
        let lines =
            file.lines.iter().filter_map(|it| Some((it.number, record.is_covered(it.number)?)));
        Some((file.path.as_str(), lines.collect()))
    });
    files.collect()
}

/// Those of the tiers that hold the file whose root is nearest to it.
fn nearest<'a>(tiers: impl Iterator<Item = &'a TierEvidence>, path: &str) -> Vec<&'a TierEvidence> {
    let holds = |root: &str| {
        root.is_empty() || path.strip_prefix(root).is_some_and(|rest| rest.starts_with('/'))
    };
    let mut holders: Vec<_> = tiers.filter(|tier| holds(&tier.root)).collect();
    let deepest = holders.iter().map(|tier| tier.root.len()).max();
    holders.retain(|tier| Some(tier.root.len()) == deepest);
    holders
}
