//! Cargo's `--message-format=json` lines.

use std::collections::HashSet;
use std::io::Read;

use serde::Deserialize;
use truegreen_core::{Diagnostic, Location, Report};

use crate::{ReadError, decoded};

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub(crate) enum Message {
    #[serde(rename = "compiler-message")]
    Diagnostic {
        message: CompilerMessage,
    },
    CompilerArtifact {
        package_id: String,
        target: Target,
        executable: Option<String>,
    },
    BuildFinished {
        #[serde(default)]
        success: bool,
    },
}

#[derive(Deserialize)]
pub(crate) struct Target {
    pub name: String,
    pub kind: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct CompilerMessage {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: u32,
    column_start: u32,
    is_primary: bool,
    label: Option<String>,
}

pub(crate) fn message(line: &str) -> Option<Message> {
    line.starts_with(r#"{"reason":"#).then(|| serde_json::from_str(line).ok()).flatten()
}

/// The compiler's errors and warnings, each once though several targets share a file.
pub fn read(source: impl Read) -> Result<Report, ReadError> {
    let mut report = Report::default();
    let mut seen = HashSet::new();
    for line in decoded(source)?.printed_lines() {
        let Some(Message::Diagnostic { message }) = message(&line?) else { continue };
        let is_error = message.level.starts_with("error");
        let span = message.spans.iter().find(|span| span.is_primary);
        // Closing remarks, such as "2 warnings emitted", point at nothing.
        let is_remark =
            span.is_none() && (!is_error || message.message.starts_with("aborting due"));
        let place = span.map(|span| (span.file_name.clone(), span.line_start, span.column_start));
        if is_remark || !seen.insert((place, message.message.clone())) {
            continue;
        }
        let code = message.code.as_ref().map_or("", |code| &code.code);
        let text = match span.and_then(|span| span.label.as_ref()) {
            Some(label) => format!("{}: {label}", message.message),
            None => message.message.clone(),
        };
        let location = span.map(|span| Location::new(&span.file_name, Some(span.line_start)));
        report.diagnostics.push(Diagnostic::new(code, is_error, &text, location));
    }
    Ok(report)
}

/// The name in a package id, in any of the forms that Cargo has used.
pub(crate) fn package_name(id: &str) -> &str {
    match id.rsplit_once('#').filter(|_| !id.ends_with(')')) {
        Some((url, fragment)) => match fragment.split_once('@') {
            Some((name, _)) => name,
            None => url.rsplit('/').next().unwrap_or(url),
        },
        None => id.split(' ').next().unwrap_or(id),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_in_a_file_that_two_targets_share_counts_once() {
        let line = r#"{"reason":"compiler-message","message":{"message":"unused","level":"warning","code":{"code":"dead_code"},"spans":[{"file_name":"src/a.rs","line_start":3,"column_start":1,"is_primary":true,"label":null}]}}"#;
        let report = read(format!("   Compiling a\n{line}\n{line}\n").as_bytes()).unwrap();
        assert_eq!(crate::testing::found(&report), ["src/a.rs:3 warning [dead_code] unused"]);
    }

    #[test]
    fn package_names_come_from_every_form_of_id() {
        for id in [
            "path+file:///x/shop#0.1.0",
            "path+file:///x/y#shop@0.1.0",
            "shop 0.1.0 (path+file:///x)",
        ] {
            assert_eq!(package_name(id), "shop");
        }
    }
}
