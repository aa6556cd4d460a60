//! A number and its unit, as people type them.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Unit, pattern};

pub(crate) const KB: f64 = 1024.0;
pub(crate) const MB: f64 = KB * KB;

/// Splits `2,5 % change` into `2,5` and `% change`.
pub(crate) fn split(text: &str) -> Option<(&str, &str)> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[0-9]+(?:[\s_'’][0-9]{3})*(?:[.,][0-9]+)*|[.,][0-9]+)"));
    let number = NUMBER.find(text)?.as_str();
    Some((number, text[number.len()..].trim()))
}

/// A number that [`split`] found. `1,500` is read only as a count, where no fraction can be meant.
pub(crate) fn number(digits: &str, is_count: bool) -> Option<f64> {
    let digits = digits.replace(|c: char| !c.is_ascii_digit() && c != '.' && c != ',', "");
    let marks: Vec<&str> = digits.matches(['.', ',']).collect();
    let groups: Vec<&str> = digits.split(['.', ',']).collect();
    let are_thousands = |groups: &[&str]| {
        (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
    };
    let are_alike = |marks: &[&str]| marks.iter().all(|mark| *mark == marks[0]);
    let (fraction, whole) = groups.split_last()?;
    let plain = match marks[..] {
        [] => digits.clone(),
        [","] if are_thousands(&groups) && !is_count => return None,
        [_] if !(is_count && are_thousands(&groups)) => groups.join("."),
        _ if are_alike(&marks) && are_thousands(&groups) => groups.concat(),
        [ref before @ .., last] if !before.contains(&last) && are_thousands(whole) => {
            format!("{}.{fraction}", whole.concat())
        }
        _ => return None,
    };
    plain.parse().ok().filter(|value: &f64| value.is_finite() && !(is_count && value.fract() > 0.0))
}

/// What a unit's word measures, and how many of that measure's own unit it stands for.
pub(crate) fn unit(word: &str) -> Option<(Unit, f64)> {
    Some(match word.to_lowercase().as_str() {
        "%" | "％" | "percent" | "per cent" | "pct" => (Unit::Percent, 1.0),
        "point" | "points" | "pt" | "pts" | "pp" | "% points" | "percentage point"
        | "percentage points" => (Unit::Points, 1.0),
        "ms" => (Unit::Seconds, 0.001),
        "s" | "sec" | "secs" | "second" | "seconds" => (Unit::Seconds, 1.0),
        "m" | "min" | "mins" | "minute" | "minutes" => (Unit::Seconds, 60.0),
        "h" | "hour" | "hours" => (Unit::Seconds, 3600.0),
        "b" | "byte" | "bytes" => (Unit::Bytes, 1.0),
        "kb" | "kib" => (Unit::Bytes, KB),
        "mb" | "mib" => (Unit::Bytes, MB),
        "gb" | "gib" => (Unit::Bytes, MB * KB),
        "line" | "lines" | "loc" => (Unit::Lines, 1.0),
        "test" | "tests" => (Unit::Tests, 1.0),
        _ => return None,
    })
}

/// A length of time in several units, such as `1m 30s`.
pub(crate) fn compound_seconds(text: &str) -> Option<f64> {
    Some(humantime::parse_duration(&text.to_lowercase()).ok()?.as_secs_f64())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_read_only_where_it_has_one_meaning() {
        for (text, is_count, value) in [
            ("2,5", false, Some(2.5)),
            (".5", false, Some(0.5)),
            ("0,125", false, Some(0.125)),
            ("1.500", false, Some(1.5)),
            ("1,500", false, None),
            ("1,500", true, Some(1500.0)),
            ("1.500", true, Some(1500.0)),
            ("1 500", true, Some(1500.0)),
            ("86.00", true, Some(86.0)),
            ("2.5", true, None),
            ("5,120.40", false, Some(5120.4)),
            ("5.120,40", false, Some(5120.4)),
            ("1,234,567", false, Some(1_234_567.0)),
            ("1.2.3", false, None),
        ] {
            let (digits, rest) = super::split(text).unwrap();
            assert_eq!((super::number(digits, is_count), rest), (value, ""), "{text}");
        }
    }
}
