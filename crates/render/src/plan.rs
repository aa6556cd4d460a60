//! What `check --dry-run` shows.

use truegreen_core::{Plan, PlannedTier, count};

use crate::style::{BOLD, DIM, base_row, gap_row, inline, paint, row};

pub fn plan(plan: &Plan) -> String {
    let mut lines: Vec<String> = plan.tiers.iter().flat_map(tier_lines).collect();
    lines.extend(plan.tiers.is_empty().then(|| "No step would run.".to_owned()));
    lines.extend([
        String::new(),
        base_row(&plan.base),
        row("change", &count(plan.changed_files.len(), "file")),
    ]);
    lines.extend(plan.not_measured.iter().map(gap_row));
    lines.extend(plan.notes.iter().map(|note| row("note", &inline(note))));
    lines.join("\n")
}

pub(crate) fn tier_lines(tier: &PlannedTier) -> Vec<String> {
    let about = format!("in {}: {}", tier.root, tier.selected_because);
    let about = paint(DIM, inline(about.trim_end_matches(": ")));
    let mut lines = vec![format!("{}  {about}", paint(BOLD, inline(&tier.name)))];
    let width = tier.steps.iter().map(|step| step.name.chars().count()).max().unwrap_or(0);
    lines.extend(tier.steps.iter().map(|step| {
        format!(
            "  {:<width$}  {}  {}",
            inline(&step.name),
            paint(DIM, format!("{:<5}", step.kind)),
            inline(&step.run)
        )
    }));
    let output = tier.artifacts.iter().map(|folder| format!("builds into {}", inline(folder)));
    lines.extend(output.map(|words| format!("  {}", paint(DIM, words))));
    lines
}
