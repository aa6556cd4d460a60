//! What `report` says of the files that it wrote.

use truegreen_core::dossier::{Currency, Dossier};

use crate::style::{BOLD, inline, of_decision, paint, row};

pub fn written(dossier: &Dossier, paths: &[String]) -> String {
    let verdict = &dossier.verdict;
    let decision = paint(of_decision(verdict.decision), verdict.decision);
    let caveat = match dossier.currency {
        Currency::Current => "",
        Currency::EditedSince => "; files have changed since",
        Currency::EditedDuring => "; files were written during the run",
    };
    let lines = [
        format!("{decision}  {}", paint(BOLD, inline(&verdict.summary))),
        row("checked", &format!("{}{caveat}", inline(&verdict.receipt.finished_at))),
    ];
    let written = paths.iter().map(|path| row("wrote", &inline(path)));
    Vec::from_iter(lines.into_iter().chain(written)).join("\n")
}
