//! The dependencies that a package's manifest and lock files declare, one string each.

use serde_json::Value;
use truegreen_core::Files;

use crate::layout::file_name;

const KINDS: [&str; 6] = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
];

pub(super) fn declared(files: &dyn Files, path: &str) -> Vec<String> {
    let text = || files.text(path).unwrap_or_default();
    let json = || serde_json::from_str::<Value>(&text()).unwrap_or_default();
    let members = |object: &Value| object.as_object().cloned().unwrap_or_default();
    match file_name(path) {
        "package.json" => {
            let manifest = json();
            let all = KINDS.iter().flat_map(|kind| members(&manifest[kind]));
            let versions = all.map(|(name, version)| {
                format!(
                    "{name}@{}",
                    version.as_str().map_or_else(|| version.to_string(), str::to_owned)
                )
            });
            versions.filter(|entry| !entry.contains("@workspace:")).collect()
        }
        "package-lock.json" | "npm-shrinkwrap.json" => {
            let lock = json();
            let installed = members(&lock["packages"])
                .into_iter()
                .filter(|(place, _)| place.contains("node_modules/"));
            let installed = installed.chain(members(&lock["dependencies"]));
            installed
                .map(|(place, package)| {
                    format!("{}@{}", place.trim_start_matches("node_modules/"), package["version"])
                })
                .collect()
        }
        // These name every package, with its version or address, on some line of its own.
        "pnpm-lock.yaml" | "yarn.lock" | "bun.lock" => {
            let names_a_package = |line: &&str| line.contains('@') || line.starts_with("resolved");
            text().lines().map(str::trim).filter(names_a_package).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}
