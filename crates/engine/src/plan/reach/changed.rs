//! The changed files whose effect imports can show.

use std::path::Path;

use truegreen_core::Change;
use truegreen_core::facts::Role;
use truegreen_core::paths::{extension, folder, name};
use truegreen_syntax::imports::Family;
use truegreen_syntax::role;

use crate::plan::Tier;

/// The paths to follow for a tier's tests in `family`. The error names one that may affect any test.
pub(super) fn to_follow<'c>(
    change: &'c Change,
    tier: &Tier,
    family: Family,
    roots: &[String],
) -> Result<Vec<&'c str>, String> {
    let mut paths: Vec<&str> = change.paths().collect();
    paths.dedup();
    for &path in &paths {
        let holds = |root: &String| Path::new(path).starts_with(root);
        let stands_alone = tier.needs.is_empty() && tier.paths.is_empty();
        let is_anothers = stands_alone
            && !holds(&tier.root)
            && roots.iter().any(|it| !it.is_empty() && holds(it));
        let what = match role(path) {
            _ if is_anothers => continue,
            Role::Source | Role::Test if Family::of(path) == Some(family) => continue,
            Role::Other if is_prose(path, &tier.root) => continue,
            Role::TestSupport => "which any test may use",
            _ => "and imports do not show what reads it",
        };
        return Err(format!("the change has {path}, {what}"));
    }
    Ok(paths)
}

/// Documents affect only the code that names them. Markdown among the code may be its data.
fn is_prose(path: &str, root: &str) -> bool {
    let stem = name(path).split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_at_top = ["", root].contains(&folder(path));
    let is_in_docs = path.split('/').any(|part| matches!(part, "doc" | "docs"));
    match extension(path) {
        "md" | "rst" | "adoc" => is_at_top || is_in_docs || stem == "README",
        "" | "txt" => ["LICENSE", "AUTHORS", "NOTICE", "CHANGELOG", "CHANGES"].contains(&&*stem),
        _ => false,
    }
}
