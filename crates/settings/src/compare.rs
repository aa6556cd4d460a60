//! Sets one tool's effective settings side by side, key by key.

use std::collections::BTreeSet;

use crate::effective::{Settings, Slot};
use crate::side::Sides;
use crate::table::{Class, Dialect, Key, Kind, Role, Tool};
use crate::{path, scope, value};

/// One setting that got looser.
pub(crate) struct Loss {
    pub(crate) class: Class,
    /// The key as the project spells it, with what it applies to.
    pub(crate) name: String,
    /// What happened to it, to follow the name in a sentence.
    pub(crate) what: String,
    pub(crate) old: Vec<String>,
    pub(crate) new: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'c> {
    pub(crate) sides: &'c Sides<'c>,
    pub(crate) tool: &'c Tool,
    pub(crate) old: &'c Settings,
    pub(crate) new: &'c Settings,
}

/// What happened, and the most that it can count.
type Verdict = Option<(String, Class)>;

/// No limit on the class that the key has.
const IN_FULL: Class = Class::Runner;

impl Comparison<'_> {
    pub(crate) fn losses(&self) -> Vec<Loss> {
        let old = self.with_moves_applied();
        let slots: BTreeSet<_> = old.values.keys().chain(self.new.values.keys()).collect();
        let mut losses: Vec<Loss> = slots.into_iter().filter_map(|s| self.loss(&old, s)).collect();
        losses.sort_by_key(|loss| loss.class);
        losses
    }

    /// The old settings, with those for a moved file filed under its new path.
    fn with_moves_applied(&self) -> Settings {
        let mut old = self.old.clone();
        let values = std::mem::take(&mut old.values).into_iter();
        old.values = values.map(|((key, label), set)| ((key, self.follow(&label)), set)).collect();
        old
    }

    fn follow(&self, text: &str) -> String {
        let moved = self.sides.change.moves().find_map(|(from, to)| {
            let from = path::within(&self.old.folder, from).filter(|from| text.contains(from))?;
            Some(text.replace(from, path::within(&self.new.folder, to)?))
        });
        moved.unwrap_or_else(|| text.to_owned())
    }

    fn loss(&self, before: &Settings, slot: &Slot) -> Option<Loss> {
        let (index, label) = (slot.0, slot.1.as_str());
        let key = &self.tool.keys[index];
        let old = before.items(self.tool, index, label);
        let new = self.new.items(self.tool, index, label);
        if old == new && before.folder == self.new.folder {
            return None;
        }
        let (what, mut limit) = self.judge(index, key, &old, &new)?;
        let current = self.new.values.get(slot);
        if current.is_none() && !self.new.unseen.is_subset(&before.unseen) {
            // The value may have moved into a preset that cannot be read.
            limit = Class::Note;
        }
        let spelling = &current.or(before.values.get(slot))?.name;
        let is_default = current.is_none() && matches!(key.kind, Kind::Floor | Kind::Ceiling);
        let what = match (old.last(), new.last()) {
            (Some(old), Some(new)) if is_default => format!("of {old} is gone, which leaves {new}"),
            _ if key.kind == Kind::Strict && spelling.starts_with("--no-") => "is new".to_owned(),
            _ => what,
        };
        let class = key.class.unwrap_or(self.tool.role.class()).max(limit);
        Some(Loss { class, name: format!("{spelling} {label}").trim().to_owned(), what, old, new })
    }

    fn judge(&self, index: usize, key: &Key, old: &[String], new: &[String]) -> Verdict {
        let (last_old, last_new) = (old.last().map(String::as_str), new.last().map(String::as_str));
        let is_on = |text: Option<&str>| text.is_some_and(value::is_true);
        match key.kind {
            Kind::Includes(Dialect::Codes) => {
                listed("now leaves out", &scope::lost_codes(self, index), IN_FULL)
            }
            Kind::Excludes(Dialect::Codes) => {
                listed("now turns off", &scope::lost_codes(self, index), IN_FULL)
            }
            Kind::Includes(_) | Kind::Excludes(_) => scope::lost_files(self, index)
                .map(|(files, limit)| (format!("now leaves out {files}"), limit)),
            Kind::Keeps => {
                // Names that give way to others are most often the same checks, renamed.
                let limit = if missing(new, old).is_empty() { IN_FULL } else { Class::Note };
                listed("no longer has", &missing(old, new), limit)
            }
            Kind::OneOf(loose) => {
                let mut added = missing(new, old);
                added.retain(|item| value::matches(loose, item));
                listed("now has", &added, IN_FULL)
            }
            Kind::Picks if !old.is_empty() && missing(old, new).is_empty() => None,
            Kind::Waives | Kind::Filter | Kind::Picks => self.exceptions_added(key, old, new),
            _ if old == new => None,
            _ if last_old.is_some_and(value::is_opaque) => None,
            _ if last_new.is_some_and(value::is_opaque) => {
                Some(("is now computed".to_owned(), Class::Note))
            }
            Kind::Floor => {
                let old = number(old).filter(|floor| *floor != 0.0);
                number_fell(old, number(new), "lowered", 1.0)
            }
            Kind::Ceiling => {
                let [old, new] = [old, new].map(|items| number(items).filter(|most| *most >= 0.0));
                number_fell(old, new, "raised", -1.0)
            }
            Kind::Strict if is_on(last_old) && !is_on(last_new) => Some(("is off".into(), IN_FULL)),
            Kind::Lax if !is_on(last_old) && is_on(last_new) => Some(("is on".into(), IN_FULL)),
            Kind::Strict | Kind::Lax => None,
            Kind::Level => self.level_fell(last_old, last_new),
        }
    }

    /// For a list in which each item waives a check, or narrows what is checked.
    fn exceptions_added(&self, key: &Key, old: &[String], new: &[String]) -> Verdict {
        let old: Vec<String> = old.iter().map(|item| self.follow(item)).collect();
        let mut added = missing(new, &old);
        added.retain(|item| !item.is_empty() && !value::is_opaque(item));
        let selects = key.kind != Kind::Waives;
        let verb = if selects { "now filters by" } else { "now has" };
        // A doubtful selector that only changes its target, such as a config file's name.
        let is_retargeted = selects && key.class == Some(Class::Minor) && !old.is_empty();
        listed(verb, &added, if is_retargeted { Class::Note } else { IN_FULL })
    }

    fn level_fell(&self, old: Option<&str>, new: Option<&str>) -> Verdict {
        let what = format!("went from {} to {}", old.unwrap_or("unset"), new.unwrap_or("unset"));
        // An unset level is whatever the tool or a preset makes it, so only the ends are certain.
        let limit = match (old.and_then(rank), new.and_then(rank)) {
            (Some(old), Some(new)) if new < old => IN_FULL,
            (Some(2..), None) => IN_FULL,
            (Some(1), None) => Class::Minor,
            (None, Some(0)) if self.enables_more() => Class::Minor,
            (None, Some(0)) => IN_FULL,
            _ => return None,
        };
        Some((what, limit))
    }

    /// Whether the change also turns lints on, as when a group is adopted less a few members.
    fn enables_more(&self) -> bool {
        let is_raised = |(index, label): &Slot| {
            let items = |settings: &Settings| settings.items(self.tool, *index, label);
            let level = |settings| items(settings).last().and_then(|level| rank(level));
            match self.tool.keys[*index].kind {
                Kind::Level => level(self.new) > level(self.old).max(Some(0)),
                Kind::Keeps => !missing(&items(self.new), &items(self.old)).is_empty(),
                _ => false,
            }
        };
        self.tool.role == Role::Lint && self.new.values.keys().any(is_raised)
    }
}

fn missing(wanted: &[String], among: &[String]) -> Vec<String> {
    wanted.iter().filter(|item| !among.contains(item)).cloned().collect()
}

fn listed(verb: &str, items: &[String], limit: Class) -> Verdict {
    let shown = items.iter().take(3).map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ");
    let rest =
        if items.len() > 3 { format!(" and {} more", items.len() - 3) } else { String::new() };
    (!items.is_empty()).then(|| (format!("{verb} {shown}{rest}"), limit))
}

fn number(items: &[String]) -> Option<f64> {
    items.iter().rev().find_map(|item| item.trim_end_matches('%').parse().ok())
}

/// `sign` is the direction in which the limit is stricter. No limit is the loosest.
fn number_fell(old: Option<f64>, new: Option<f64>, verb: &str, sign: f64) -> Verdict {
    let what = match (old?, new) {
        (old, None) => format!("of {old} is gone"),
        (old, Some(new)) if new * sign < old * sign => format!("was {verb} from {old} to {new}"),
        _ => return None,
    };
    Some((what, IN_FULL))
}

fn rank(level: &str) -> Option<u8> {
    Some(match level.to_ascii_lowercase().as_str() {
        "off" | "allow" | "none" | "false" | "0" | "disable" | "silent" => 0,
        "warn" | "warning" | "warnings" | "info" | "information" | "suggestion" | "basic" | "1" => {
            1
        }
        "error" | "deny" | "true" | "on" | "2" | "enable" | "standard" | "recommended" => 2,
        "forbid" | "strict" | "all" => 3,
        _ => return None,
    })
}
