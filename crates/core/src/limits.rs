//! The protocol's numeric limits.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Rule;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    TestCount,
    PassRate,
    BuildTime,
    Coverage,
    BranchCoverage,
    TestDuration,
    ArtifactSize,
    ChangedCoverage,
    Complexity,
    FunctionLength,
    Crap,
    MutationScore,
    ChangeSize,
}

impl Metric {
    pub const ALL: [Self; 13] = [
        Self::TestCount,
        Self::PassRate,
        Self::BuildTime,
        Self::Coverage,
        Self::BranchCoverage,
        Self::TestDuration,
        Self::ArtifactSize,
        Self::ChangedCoverage,
        Self::Complexity,
        Self::FunctionLength,
        Self::Crap,
        Self::MutationScore,
        Self::ChangeSize,
    ];

    /// Its name in the protocol's table.
    pub fn label(self) -> &'static str {
        self.terms().0
    }

    pub fn unit(self) -> Unit {
        self.terms().1
    }

    /// `None` for the size of a change, which widens a run and is never a finding.
    pub fn rule(self) -> Option<Rule> {
        self.terms().2
    }

    pub fn more_is_better(self) -> bool {
        matches!(self.unit(), Unit::Tests | Unit::Percent)
    }

    fn terms(self) -> (&'static str, Unit, Option<Rule>) {
        let (label, unit, rule) = match self {
            Self::TestCount => ("Test count", Unit::Tests, Rule::TestCount),
            Self::PassRate => ("Pass rate", Unit::Percent, Rule::PassRate),
            Self::BuildTime => ("Build time", Unit::Seconds, Rule::BuildTime),
            Self::Coverage => ("Coverage", Unit::Percent, Rule::Coverage),
            Self::BranchCoverage => ("Branch coverage", Unit::Percent, Rule::Coverage),
            Self::TestDuration => ("Test duration", Unit::Seconds, Rule::TestDuration),
            Self::ArtifactSize => ("Artifact size", Unit::Bytes, Rule::ArtifactSize),
            Self::ChangedCoverage => {
                ("Changed-line coverage", Unit::Percent, Rule::ChangedCoverage)
            }
            Self::Complexity => ("Complexity", Unit::Score, Rule::Complexity),
            Self::FunctionLength => ("Function length", Unit::Lines, Rule::FunctionLength),
            Self::Crap => ("CRAP", Unit::Score, Rule::Crap),
            Self::MutationScore => ("Mutation score", Unit::Percent, Rule::MutationScore),
            Self::ChangeSize => return ("Change size", Unit::Lines, None),
        };
        (label, unit, Some(rule))
    }

    /// The limit on movement that holds where the protocol gives none.
    pub fn default_bound(self) -> Option<Bound> {
        let (percent, direction) = match self {
            Self::TestCount | Self::PassRate | Self::ArtifactSize => (10.0, Direction::Any),
            Self::Coverage => (5.0, Direction::Any),
            Self::BuildTime => (10.0, Direction::Up),
            Self::TestDuration => (20.0, Direction::Up),
            _ => return None,
        };
        Some(Bound::Change { percent, direction })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Tests,
    Percent,
    /// The difference between two percentages.
    Points,
    Seconds,
    Bytes,
    Lines,
    Score,
}

impl Unit {
    /// An amount as a person reads it. A kilobyte has 1024 bytes.
    pub fn show(self, amount: f64) -> String {
        let short = |amount: f64| (amount * 10.0).round() / 10.0 + 0.0;
        match self {
            Self::Tests | Self::Score => short(amount).to_string(),
            Self::Percent => format!("{}%", short(amount)),
            Self::Points => format!("{} points", short(amount)),
            Self::Seconds => format!("{amount:.1}s"),
            Self::Lines => format!("{} lines", short(amount)),
            Self::Bytes if amount.abs() < 1024.0 => format!("{} B", amount.round()),
            Self::Bytes if amount.abs() < 1024.0 * 1024.0 => format!("{:.1} KB", amount / 1024.0),
            Self::Bytes => format!("{:.2} MB", amount / (1024.0 * 1024.0)),
        }
    }

    /// The same, with its sign.
    pub fn show_change(self, amount: f64) -> String {
        format!("{}{}", if amount < 0.0 { '-' } else { '+' }, self.show(amount.abs()))
    }
}

/// One row of the protocol.
#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    pub metric: Metric,
    pub bound: Bound,
    /// A tier's name, or its name in the baseline. `None` for every tier.
    pub tier: Option<String>,
}

/// The condition that trips a limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bound {
    /// For a rate, in percentage points.
    Change {
        percent: f64,
        direction: Direction,
    },
    /// In the metric's unit, as is a ceiling.
    Floor(f64),
    Ceiling(f64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Any,
    Up,
    Down,
}

impl Bound {
    /// As the protocol's table has it.
    pub fn threshold(self, metric: Metric) -> String {
        match self {
            Self::Change { percent, direction } => format!("> {percent}% {direction}"),
            Self::Floor(floor) => format!("< {}", metric.unit().show(floor)),
            Self::Ceiling(ceiling) => format!("> {}", metric.unit().show(ceiling)),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Any => "change",
            Self::Up => "increase",
            Self::Down => "decrease",
        })
    }
}

/// All that binds one metric in one tier.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Bounds {
    /// The most that the figure may move up, in percent or points.
    pub rise: Option<f64>,
    pub fall: Option<f64>,
    pub floor: Option<f64>,
    pub ceiling: Option<f64>,
}

impl Bounds {
    fn of(bound: Bound) -> Self {
        match bound {
            Bound::Change { percent, direction } => Self {
                rise: (direction != Direction::Down).then_some(percent),
                fall: (direction != Direction::Up).then_some(percent),
                ..Self::default()
            },
            Bound::Floor(floor) => Self { floor: Some(floor), ..Self::default() },
            Bound::Ceiling(ceiling) => Self { ceiling: Some(ceiling), ..Self::default() },
        }
    }

    fn stricter(self, other: Self) -> Self {
        let pick = |a: Option<f64>, b: Option<f64>, of| a.into_iter().chain(b).reduce(of);
        Self {
            rise: pick(self.rise, other.rise, f64::min as fn(f64, f64) -> f64),
            fall: pick(self.fall, other.fall, f64::min),
            floor: pick(self.floor, other.floor, f64::max),
            ceiling: pick(self.ceiling, other.ceiling, f64::min),
        }
    }

    /// Each kind of bound from `self`, or where that has none, from `other`.
    fn or(self, other: Self) -> Self {
        let moves = if self.rise.or(self.fall).is_some() { self } else { other };
        Self { floor: self.floor.or(other.floor), ceiling: self.ceiling.or(other.ceiling), ..moves }
    }

    /// The bound on a move up, or down.
    pub fn on_move(self, is_up: bool) -> Option<Bound> {
        let (percent, one_way) =
            if is_up { (self.rise?, Direction::Up) } else { (self.fall?, Direction::Down) };
        let direction = if self.rise == self.fall { Direction::Any } else { one_way };
        Some(Bound::Change { percent, direction })
    }
}

/// The limits in force: those of one protocol, or the stricter of several.
#[derive(Debug, Clone, PartialEq)]
pub struct Limits {
    protocols: Vec<Vec<Limit>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Limits {
    pub fn new(rows: Vec<Limit>) -> Self {
        Self { protocols: vec![rows] }
    }

    pub fn stricter(&self, other: &Self) -> Self {
        Self { protocols: [self.protocols.clone(), other.protocols.clone()].concat() }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Limit> {
        self.protocols.iter().flatten()
    }

    /// What binds the tier that goes by `names`. A row that names it wins over one for all tiers,
    /// and that over the default.
    pub fn on(&self, metric: Metric, names: &[impl AsRef<str>]) -> Bounds {
        let is_named =
            |tier: &str| names.iter().any(|name| name.as_ref().eq_ignore_ascii_case(tier));
        let each = self.protocols.iter().map(|rows| {
            let of = |fits: &dyn Fn(Option<&str>) -> bool| {
                let rows =
                    rows.iter().filter(|row| row.metric == metric && fits(row.tier.as_deref()));
                rows.map(|row| Bounds::of(row.bound)).fold(Bounds::default(), Bounds::stricter)
            };
            of(&|tier| tier.is_some_and(is_named))
                .or(of(&|tier| tier.is_none()))
                .or(metric.default_bound().map(Bounds::of).unwrap_or_default())
        });
        each.fold(Bounds::default(), Bounds::stricter)
    }

    /// What a move from one baseline to the next is sized against. Branch coverage has no limit
    /// by default, and moves with everyday work as the lines' does.
    pub(crate) fn on_recorded(&self, metric: Metric, tier: &str) -> Bounds {
        let own = self.on(metric, &[tier]);
        match metric {
            Metric::BranchCoverage => {
                Bounds { fall: own.fall.or(self.on(Metric::Coverage, &[tier]).fall), ..own }
            }
            _ => own,
        }
    }

    /// What binds a figure that belongs to no tier.
    pub fn on_all(&self, metric: Metric) -> Bounds {
        self.on(metric, &[""; 0])
    }
}
