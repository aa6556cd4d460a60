//! Shards' files may lie in the project, where they would make each shard's tree another one.

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use truegreen_core::facts::Role;
use truegreen_core::{SCHEMA, decode};
use truegreen_syntax::role;
use truegreen_system::{Project, os_path};

use crate::Result;

/// Keeps the untracked files that truegreen printed, or is about to, out of the working tree.
pub(super) fn set_aside(project: &Project) -> Result<()> {
    let identity = |file: &File| file.metadata().ok().map(|found| (found.dev(), found.ino()));
    let (out, err) = (std::io::stdout(), std::io::stderr());
    let streams = [out.as_fd(), err.as_fd()]
        .map(|stream| identity(&File::from(stream.try_clone_to_owned().ok()?)));
    let is_output = |path: &str| {
        let file = os_path(project.root(), path);
        let opened = (role(path) == Role::Other && file.is_file()).then(|| File::open(file).ok());
        opened.flatten().is_some_and(|file| {
            identity(&file).is_some_and(|own| streams.contains(&Some(own)))
                || is_printed(path, file)
        })
    };
    Ok(project.adopt_outputs(is_output)?)
}

/// A shell makes a file before the command that fills it starts, so it may still be empty.
fn is_printed(path: &str, file: impl Read) -> bool {
    let mut head = Vec::new();
    _ = file.take(256).read_to_end(&mut head);
    let head: String = decode(&head).unwrap_or_else(|| "?".into()).split_whitespace().collect();
    let begins_with = |key: &&str| head.starts_with(&format!("{{\"schema\":{SCHEMA},\"{key}\":"));
    ["decision", "error"].iter().any(begins_with) || (head.is_empty() && path.ends_with(".json"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_verdict_an_error_or_the_place_for_one_is_set_aside() {
        for (path, text, expected) in [
            ("s1", "\u{feff}{\r\n  \"schema\": 1,\r\n  \"decision\": \"ST", true),
            ("s1.json", r#"{"schema":1,"error":{}}"#, true),
            ("s1.json", "", true),
            ("py.typed", "", false),
            ("rates.json", r#"{"schema": 1, "rates": []}"#, false),
        ] {
            assert_eq!(super::is_printed(path, text.as_bytes()), expected, "{text}");
        }
    }
}
