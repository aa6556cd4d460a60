//! The floors and ceilings among the bullets of `<backend_pass>`, `<backend_fail>` and the like.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Bound, Limit, Metric, pattern};

use super::markdown::{Line, letters, unmarked};
use super::threshold::{self, COMPARISONS, Comparison};
use super::{Fault, metric};
use crate::error::quoted;

#[derive(Default)]
pub(super) struct Criteria {
    pub limits: Vec<Limit>,
    /// Bullets that compare something with a number, and name no metric: `Domain coverage ≥ 95%`.
    pub unenforced: Vec<(u32, String)>,
}

pub(super) fn read(lines: &[Line]) -> Result<Criteria, (u32, Fault)> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)<(/?)([\w.-]+)_(pass|fail)(?:\s[^<>]*)?>"));
    let mut criteria = Criteria::default();
    let mut section: Option<(String, bool)> = None;
    for line in lines {
        let mut is_closed = line.text.eq_ignore_ascii_case("</pass_fail_criteria>");
        for tag in TAG.captures_iter(&line.text) {
            is_closed = !tag[1].is_empty();
            if !is_closed {
                section = Some((tag[2].to_lowercase(), tag[3].eq_ignore_ascii_case("pass")));
            }
        }
        if let Some((tier, is_pass)) = &section {
            let text = unmarked(&TAG.replace_all(&line.text, ""));
            match bullet(&text, *is_pass).map_err(|fault| (line.number, fault))? {
                Bullet::Limit(metric, bound) => {
                    let limit = Limit { metric, bound, tier: Some(tier.clone()) };
                    if !criteria.limits.contains(&limit) {
                        criteria.limits.push(limit);
                    }
                }
                Bullet::Unenforced => criteria.unenforced.push((line.number, text)),
                Bullet::Prose => {}
            }
        }
        section = section.filter(|_| !is_closed);
    }
    Ok(criteria)
}

enum Bullet {
    Limit(Metric, Bound),
    Unenforced,
    Prose,
}

/// A bullet of a `_pass` list says what must hold, and one of a `_fail` list what must not.
fn bullet(text: &str, is_pass: bool) -> Result<Bullet, Fault> {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[-+•–]|[0-9]+[.)]\s)?\s*(?:\[[ x]\])?"));
    static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
        let signs = COMPARISONS.map(|(sign, _)| sign).join("|");
        pattern(&format!(r"^(.*?)({signs})?[\s:]*\b([0-9][0-9.,]*\s*(?:%|[a-z]*))(.*)$"))
    });
    let lower = text.to_lowercase();
    let body = MARK.replace(&lower, "");
    let Some(parts) = FIGURE.captures(&body) else { return Ok(Bullet::Prose) };
    let (before, quantity, after) = (&parts[1], parts[3].trim_end_matches([' ', '.']), &parts[4]);
    let sign = parts.get(2).map(|sign| sign.as_str());
    let comparison = COMPARISONS.iter().find(|own| Some(own.0) == sign).map(|own| own.1);
    let is_claim = comparison.is_some() || quantity.ends_with('%');

    let name = without_verbs(if letters(before).is_empty() { after } else { before });
    let is_of_passing =
        matches!(&*letters(&format!("{name}{after}")), "testspass" | "testspassing")
            || matches!(&*letters(&name), "pass" | "passing" | "testspass" | "testspassing");
    let metric = match metric::named(&name) {
        _ if !is_claim => return Ok(Bullet::Prose),
        _ if is_of_passing => Metric::PassRate,
        Some(metric) => metric,
        None if metric::nearly_named(&name).is_some() => {
            return Err(metric::unknown(name.trim_matches([' ', ':'])));
        }
        None => return Ok(Bullet::Unenforced),
    };
    // `Coverage ≥ 95% for the domain layer` and `Build time > 10% increase` are no tier's floor.
    let is_qualified = !is_of_passing
        && !letters(before).is_empty()
        && after.trim_start().starts_with(char::is_alphabetic);
    let wants_more = match comparison {
        Some(Comparison::AtLeast | Comparison::Over) => is_pass,
        Some(Comparison::AtMost | Comparison::Under) => !is_pass,
        None => is_pass && metric.more_is_better(),
    };
    if is_qualified || (comparison.is_none() && !wants_more) {
        return Ok(Bullet::Unenforced);
    }
    match threshold::level(quantity, metric).filter(|_| wants_more == metric.more_is_better()) {
        Some(level) if wants_more => Ok(Bullet::Limit(metric, Bound::Floor(level))),
        Some(level) => Ok(Bullet::Limit(metric, Bound::Ceiling(level))),
        None => Err(Fault::new(
            format!("{} cannot be read as a limit on {}", quoted(text), threshold::subject(metric)),
            match is_pass {
                true => "write what must hold, as in `- Coverage: ≥ 80%`",
                false => "write what fails, as in `- Coverage < 80%`",
            },
        )),
    }
}

fn without_verbs(words: &str) -> String {
    const VERBS: [&str; 10] =
        ["must", "should", "be", "is", "of", "stay", "stays", "falls", "drops", "minimum"];
    words.split_whitespace().filter(|word| !VERBS.contains(word)).collect::<Vec<_>>().join(" ")
}
