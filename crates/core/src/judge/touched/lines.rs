//! Changed-line coverage: the share of the changed lines that the tests ran.

use std::collections::BTreeMap;

use super::reports::{Lack, Reports, Sight};
use crate::touched::{ChangedLine, TouchedFile};
use crate::{
    Breach, Evidence, FileCoverage, Finding, Location, Metric, NotMeasured, Policy, Rule, Tally,
    TierEvidence, TierResult, Weight, count, excerpt, some_files,
};

const METRIC: Metric = Metric::ChangedCoverage;
const MOST_FILES_SHOWN: usize = 200;

type Measured<'a> = (&'a TouchedFile, &'a FileCoverage);

pub(super) fn findings(
    policy: &Policy,
    evidence: &Evidence,
    reports: &Reports<'_>,
    results: &mut [TierResult],
    gaps: &mut Vec<NotMeasured>,
) -> Vec<Finding> {
    let files = evidence.audit.touched.files.iter();
    let sights: Vec<_> = files.map(|file| (file, reports.sight(file))).collect();
    let mut findings: Vec<Finding> = Vec::new();
    for (tier, result) in evidence.tiers.iter().zip(results) {
        let floor = policy.limits.on(METRIC, &tier.names).floor;
        let (mut measured, mut unseen, mut lack) = (Vec::new(), Vec::new(), None);
        for (file, sight) in &sights {
            match sight {
                Sight::Measured(tiers, record) if tiers.iter().any(|by| by.name == tier.name) => {
                    measured.push((*file, record));
                }
                Sight::Lacking(tiers) => {
                    if let Some((_, own)) = tiers.iter().find(|(by, _)| by.name == tier.name) {
                        unseen.push(file.path.as_str());
                        lack = Some(*own);
                    }
                }
                _ => {}
            }
        }
        result.metrics.changed_coverage = tally(&measured, |_| true).percent();
        let found = match lack {
            Some(lack) => unmeasured(tier, &unseen, lack, floor, gaps),
            None => uncovered(&measured, floor),
        };
        // Tiers that measure the same files under the same floor have the same to say.
        let is_new = |new: &Finding| !findings.iter().any(|old| old.id == new.id);
        let found = found.filter(is_new).map(|finding| finding.of_tier(&tier.name));
        findings.extend(found);
    }

    if policy.limits.rows().any(|row| row.metric == METRIC) {
        gaps.extend(beyond_reports(&sights, !evidence.tiers.is_empty()));
    }
    findings
}

fn beyond_reports(sights: &[(&TouchedFile, Sight<'_>)], any_ran: bool) -> Vec<NotMeasured> {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (file, sight) in sights {
        let why = match sight {
            Sight::Omitted => "left out by the project's coverage settings",
            Sight::OutOfReach if any_ran => "no tier that ran reports on that folder and language",
            Sight::OutOfReach => "no test ran",
            _ => continue,
        };
        by_reason.entry(why).or_default().push(&file.path);
    }
    by_reason.iter().map(|(why, paths)| gap(paths, why)).collect()
}

fn gap(paths: &[&str], why: &str) -> NotMeasured {
    NotMeasured::new(format!("changed-line coverage of {}", some_files(paths)), why)
}

fn unmeasured(
    tier: &TierEvidence,
    paths: &[&str],
    lack: &Lack,
    floor: Option<f64>,
    gaps: &mut Vec<NotMeasured>,
) -> Option<Finding> {
    if floor.is_some() || matches!(lack, Lack::Unsound(_)) {
        gaps.push(gap(paths, lack.why()));
    }
    let floor = METRIC.unit().show(floor.filter(|_| !matches!(lack, Lack::Excused(_)))?);
    let message = format!("changed-line coverage has a floor of {floor}, but {}", lack.why());
    let finding = Finding::new(Rule::NoEvidence, &[METRIC.label(), &tier.name], message);
    Some(finding.showing(format!("not measured: {}", some_files(paths))))
}

fn uncovered(files: &[Measured<'_>], floor: Option<f64>) -> Option<Finding> {
    let (all, new) = (tally(files, |_| true), tally(files, |line| !line.is_old_code));
    let is_under = |tally: Tally| tally.percent().zip(floor).is_some_and(|(is, least)| is < least);
    if new.covered == new.total && !is_under(all) {
        return None;
    }
    let missed = files.iter().map(|&(file, record)| (file.path.as_str(), misses(file, record)));
    let missed: Vec<_> = missed.filter(|(_, runs)| !runs.is_empty()).collect();
    let (first_path, first_runs) = missed.first()?;

    let percent = all.percent()?;
    let mut message = format!(
        "the tests ran {} of {} ({})",
        all.covered,
        count(all.total as usize, "changed line"),
        METRIC.unit().show(percent),
    );
    let crossed = floor.filter(|_| is_under(all));
    if let Some(floor) = crossed {
        message += &format!(", under the floor of {}", METRIC.unit().show(floor));
    }
    // Old debt does not count against a change that only moved it or laid it out anew.
    let is_violation = is_under(all) && is_under(new);
    if crossed.is_some() && !is_violation {
        message += ", but only through code that was moved or reformatted";
    }

    let mut content = vec![if is_violation { "under" } else { "noted" }];
    for (path, runs) in &missed {
        content.push(path);
        content.extend(runs.iter().flatten().map(|line| line.text.as_str()));
    }
    let listing = missed.iter().map(|(path, runs)| {
        let ranges: Vec<String> = runs.iter().map(|run| range(run)).collect();
        let rows = ranges.chunks(20).map(|row| format!("not run: {path}:{}\n", row.join(", ")));
        rows.collect::<String>()
    });
    let finding = Finding::new(Rule::ChangedCoverage, &content, message)
        .at(Location::new(*first_path, Some(first_runs[0][0].number)))
        .showing(excerpt(&listing.collect::<String>(), MOST_FILES_SHOWN));
    Some(match crossed.filter(|_| is_violation) {
        Some(floor) => finding.breaching(Breach::of_level(METRIC, percent, None, floor)),
        None => finding.weighing(Weight::Note),
    })
}

fn tally(files: &[Measured<'_>], counts: impl Fn(&ChangedLine) -> bool) -> Tally {
    let lines = files.iter().flat_map(|(file, record)| {
        file.lines.iter().filter(|line| counts(line)).filter_map(|l| record.is_covered(l.number))
    });
    lines.map(|is_covered| Tally::of(1, is_covered)).sum()
}

/// The lines that did not run, in runs of consecutive ones.
fn misses<'a>(file: &'a TouchedFile, record: &FileCoverage) -> Vec<Vec<&'a ChangedLine>> {
    let missed = file.lines.iter().filter(|line| record.is_covered(line.number) == Some(false));
    let missed: Vec<&ChangedLine> = missed.collect();
    missed.chunk_by(|a, b| a.number + 1 == b.number).map(<[_]>::to_vec).collect()
}

fn range(run: &[&ChangedLine]) -> String {
    match run {
        [first, .., last] => format!("{}-{}", first.number, last.number),
        _ => run[0].number.to_string(),
    }
}
