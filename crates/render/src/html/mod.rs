//! A dossier as one HTML page, which loads nothing and runs no script.
//!
//! The modules arrange what is shown, and the crate's `templates` lay it out.

mod chart;
mod ledger;
mod lines;
mod trends;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::Serialize;
use truegreen_core::dossier::Dossier;
use truegreen_core::{Delta, Detail, Rule, Standing, Unit, Violation, excerpt};

use self::lines::Changes;
use crate::markup::escaped;
use crate::style::{base_phrase, seconds};
use crate::words::{consequence, is_violated, movement, varied};

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../templates/", $name)))),+] };
}

const TEMPLATES: [(&str, &str); 9] = templates![
    "page.html",
    "parts.html",
    "figures.html",
    "findings.html",
    "tests.html",
    "lines.html",
    "steps.html",
    "trends.html",
    "page.css"
];

/// Of violations, and of notes.
const MOST_FINDINGS: usize = 300;
const EVIDENCE_LINES: usize = 60;

pub fn html(dossier: &Dossier) -> String {
    let verdict = &dossier.verdict;
    let kept = dossier.particulars.as_ref();
    let mut violations = varied(&verdict.violations);
    violations.truncate(MOST_FINDINGS);
    let changes = kept.map(|kept| Changes::of(kept, &violations));
    let finding = |id, rule, detail| Finding::new(id, rule, detail, changes.as_ref());
    let violations = violations.iter().map(|violation| Finding {
        violation: Some(violation),
        ..finding(&violation.id, Some(violation.rule), &violation.detail)
    });
    let notes = verdict.notes.iter().take(MOST_FINDINGS);
    let moves = verdict.tiers.iter().map(|tier| {
        let each = tier.deltas.iter();
        Vec::from_iter(each.map(|delta| Move::new(delta, is_violated(verdict, tier, delta))))
    });
    let page = context! {
        project => dossier.project.as_str(),
        verdict => Serde(verdict),
        currency => Serde(dossier.currency),
        consequence => consequence(verdict),
        base => base_phrase(&verdict.receipt.base),
        violations => Serde(Vec::from_iter(violations)),
        notes => Serde(Vec::from_iter(notes.map(|it| finding(&it.id, it.rule, &it.detail)))),
        ledger => Serde(ledger::Ledger::of(dossier)),
        changes => Serde(&changes),
        moves => Serde(Vec::from_iter(moves)),
        trends => Serde(trends::Trends::of(dossier)),
    };
    let environment = environment();
    let page = environment.get_template("page.html").and_then(|template| template.render(page));
    page.expect("the templates fit the values") + "\n"
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the usual ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(|page, _, value| {
        let text = value.to_string();
        Ok(page.write_str(&if value.is_safe() { text } else { escaped(&text) })?)
    });
    environment.add_filter("seconds", seconds);
    environment.add_filter("percent", |share: f64| Unit::Percent.show(share));
    environment.add_filter("grouped", grouped);
    environment.add_filter("moment", |time: &str| moment(time));
    environment.add_filter("counted", |number: usize, noun: &str| {
        format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
    });
    environment.add_filter("lines", |text: &str| Value::from_iter(text.lines()));
    environment.set_loader(|name| {
        Ok(TEMPLATES.iter().find(|(own, _)| *own == name).map(|(_, text)| (*text).to_owned()))
    });
    environment
}

/// "12,345".
fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A receipt's time, to the minute.
fn moment(time: &str) -> String {
    format!("{} UTC", time.get(..16).unwrap_or(time).replace('T', " "))
}

/// A violation or a note.
#[derive(Serialize)]
struct Finding<'a> {
    id: &'a str,
    rule: Option<Rule>,
    meaning: Option<&'static str>,
    violation: Option<&'a Violation>,
    detail: &'a Detail,
    place: Option<String>,
    /// Of its line or its file, where the page shows that.
    anchor: Option<String>,
    evidence: Option<String>,
}

impl<'a> Finding<'a> {
    fn new(id: &'a str, rule: Option<Rule>, detail: &'a Detail, changes: Option<&Changes>) -> Self {
        let location = detail.location.as_ref();
        Self {
            id,
            rule,
            meaning: rule.map(Rule::meaning),
            violation: None,
            detail,
            place: location.map(ToString::to_string),
            anchor: changes.zip(location).and_then(|(changes, place)| changes.anchor(place)),
            evidence: detail.evidence.as_deref().map(|text| excerpt(text, EVIDENCE_LINES)),
        }
    }
}

#[derive(Serialize)]
struct Move<'a> {
    subject: &'a str,
    now: String,
    before: String,
    against: &'a str,
    change: Option<String>,
    is_past_limit: bool,
}

impl<'a> Move<'a> {
    fn new(delta: &'a Delta, is_violated: bool) -> Self {
        let [now, before] = [delta.current, delta.reference].map(|it| delta.unit.show(it));
        Self {
            subject: delta.file.as_deref().unwrap_or(delta.metric.label()),
            change: (now != before).then(|| movement(delta)),
            now,
            before,
            against: &delta.against,
            is_past_limit: is_violated && delta.standing == Standing::Exceeded,
        }
    }
}
