//! Shards' files may lie in the project, where they would make each shard's tree another one.

use std::fs::{File, Metadata};
use std::io::Read;

use same_file::Handle;
use serde_json::{Map, Value};
use truegreen_core::{SCHEMA, Verdict, decode};
use truegreen_system::{Project, os_path};

use crate::Result;

/// Keeps the untracked files that truegreen printed, or is about to, out of the working tree.
pub(crate) fn set_aside(project: &Project) -> Result<()> {
    let streams = [Handle::stdout().ok(), Handle::stderr().ok()];
    let is_stream = |file| Handle::from_path(file).is_ok_and(|it| streams.contains(&Some(it)));
    let is_output = |path: &str| {
        let file = os_path(project.root(), path);
        match file.symlink_metadata().ok().filter(Metadata::is_file) {
            // A shell makes a file before the command that fills it starts.
            Some(found) if found.len() == 0 => path.ends_with(".json") || is_stream(file),
            Some(_) => File::open(file).is_ok_and(is_printed),
            None => false,
        }
    };
    Ok(project.adopt_outputs(is_output)?)
}

/// A verdict or an error, whole or cut off. With any other key it could be some tool's settings.
fn is_printed(mut file: impl Read) -> bool {
    let mut bytes = Vec::new();
    _ = file.by_ref().take(64).read_to_end(&mut bytes);
    let head: String = decode(&bytes).unwrap_or_default().split_whitespace().collect();
    if !head.starts_with(&format!("{{\"schema\":{SCHEMA},")) {
        return false;
    }
    _ = file.read_to_end(&mut bytes);
    let fields: Map<String, Value> = match serde_json::from_str(&decode(&bytes).unwrap_or_default())
    {
        Ok(fields) => fields,
        Err(error) => return error.is_eof(),
    };
    let verdict = serde_json::from_value::<Verdict>(fields.clone().into());
    let known = verdict.and_then(serde_json::to_value).unwrap_or_default();
    fields.keys().all(|key| known.get(key).is_some() || key == "schema" || key == "error")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_truegreen_prints_is_set_aside() {
        for (text, expected) in [
            ("\u{feff}{\r\n  \"schema\": 1,\r\n  \"decision\": \"ST", true),
            (r#"{"schema":1,"error":{}}"#, true),
            (r#"{"schema":1,"error":{},"testPathIgnorePatterns":["a"]}"#, false),
            (r#"{"schema": 1, "rates": []}"#, false),
            ("{\"schema\": 1, \"error\": 0}\nimport os", false),
        ] {
            assert_eq!(super::is_printed(text.as_bytes()), expected, "{text}");
        }
    }
}
