//! Readers that turn each settings format into one value tree.

pub(crate) mod cmake;
mod gradle;
pub(crate) mod ini;
pub(crate) mod javascript;
pub(crate) mod recipes;
pub(crate) mod sbt;
pub(crate) mod xml;

use serde_json::json;
use truegreen_core::excerpt;

use crate::path;
use crate::value::Value;

const MOST_BYTES: usize = 4 << 20;
/// Our own readers stop here, so that no walk of a tree can exhaust the stack.
const MOST_DEPTH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Gradle,
    Ini,
    JavaScript,
    Json,
    Toml,
    Xml,
    Yaml,
}

impl Format {
    pub(crate) fn of(file: &str, text: &str) -> Self {
        match path::extension(file) {
            _ if file.ends_with(".cargo/config") => Self::Toml,
            _ if file.ends_with(".xml.dist") => Self::Xml,
            "gradle" | "kts" => Self::Gradle,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Self::JavaScript,
            "json" | "jsonc" => Self::Json,
            "toml" => Self::Toml,
            "xml" | "csproj" | "fsproj" | "vbproj" | "props" | "targets" | "runsettings" => {
                Self::Xml
            }
            "yml" | "yaml" => Self::Yaml,
            _ if text.trim_start().starts_with(['{', '/']) => Self::Json,
            "eslintrc" | "nycrc" => Self::Yaml,
            _ => Self::Ini,
        }
    }
}

pub(crate) fn parse(file: &str, text: &str) -> Result<Value, String> {
    if text.len() > MOST_BYTES {
        return Err("it is over 4 MiB".to_owned());
    }
    let parsed = match Format::of(file, text) {
        _ if path::name(file) == ".eslintignore" => Ok(json!({ "lines": lines(text) })),
        _ if matches!(path::name(file), "maven.config" | ".rspec") => {
            Ok(json!({ "flags": lines(text).join(" ") }))
        }
        _ if path::extension(file) == "sbt" => Ok(sbt::parse(text)),
        Format::Gradle => gradle::parse(text),
        Format::Ini => Ok(ini::parse(text)),
        Format::JavaScript => javascript::parse(text),
        Format::Json => jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| error.to_string()),
        Format::Toml => toml::from_str(text).map_err(|error| error.message().to_owned()),
        Format::Xml => xml::parse(text),
        Format::Yaml => yaml(text),
    };
    parsed.map_err(|why| excerpt(why.lines().next().unwrap_or_default(), 1))
}

/// The lines of a file that has one entry on each, and comments after `#`.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    let is_entry = |line: &&str| !line.is_empty() && !line.starts_with('#');
    text.lines().map(str::trim_end).filter(is_entry).collect()
}

fn yaml(text: &str) -> Result<Value, String> {
    // Under YAML 1.1, a workflow's `on` and a lint level of `off` would become booleans.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
}
