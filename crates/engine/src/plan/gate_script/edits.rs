//! Edits to the script and its parts. As with a step in the config, only adding is free.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use truegreen_core::{Files, Finding, Location, Rule, excerpt};

use super::{entry_of, has_only, shell};
use crate::survey::Survey;

/// Where a gate keeps the code that it calls.
const PARTS: [&str; 2] = ["quality/checks/", "quality/lib/"];

pub(in crate::plan) fn loosened(survey: &Survey<'_>) -> Vec<Finding> {
    let (Some(before), now) = (&survey.before, &survey.subject) else { return Vec::new() };
    let Some(entry) = entry_of(before) else { return Vec::new() };
    // A script that is gone, or has become a mere call of `check`, is a step that no longer runs.
    let Some(now_at) = entry_of(now) else { return Vec::new() };
    if has_only(now, now_at, &[]) && !has_only(before, entry, &[]) {
        return Vec::new();
    }
    let findings = survey.change.files.iter().filter_map(|file| {
        let (from, to) = match file.before()? {
            from if from == entry.path => (from, now_at.path),
            from if is_part(from) => (from, file.after().unwrap_or(from)),
            _ => return None,
        };
        let old =
            before.text(from).or_else(|| (from == entry.path).then(|| "(binary)".to_owned()))?;
        let lines = in_doubt(from, &old, &now.text(to).unwrap_or_default())?;
        let message = match now.contains(to) {
            true => format!("{to} was edited in a way that may check less"),
            false => format!("{from}, a part of the gate, was removed"),
        };
        let finding = Finding::new(Rule::PolicyChanged, &[from, &lines], message);
        Some(finding.at(Location::new(to, None)).showing(excerpt(&lines, 50)))
    });
    findings.collect()
}

fn is_part(path: &str) -> bool {
    PARTS.iter().any(|folder| path.starts_with(folder)) && !path.ends_with(".md")
}

/// The lines that differ and may make the file check less, as a diff.
pub(crate) fn in_doubt(path: &str, old: &str, new: &str) -> Option<String> {
    let is_shell = shell::is_shell(path, old);
    let [old, new] = [old, new].map(|text| code(text, is_shell));
    let mut diff = Vec::new();
    for edit in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = edit.as_tag_tuple();
        let (before, after) = (&new[..added.start], new.get(added.end).copied());
        let added = &new[added];
        if tag != DiffTag::Equal
            && !(tag == DiffTag::Insert && is_shell && shell::only_adds(before, added, after))
        {
            diff.extend(old[removed].iter().map(|line| format!("- {line}")));
            diff.extend(added.iter().map(|line| format!("+ {line}")));
        }
    }
    (!diff.is_empty()).then(|| diff.join("\n"))
}

/// The lines that are neither blank nor comments.
fn code(text: &str, is_shell: bool) -> Vec<&str> {
    let is_code = |line: &&str| match line.trim_start() {
        "" => false,
        line => line.starts_with("#!") || !(line.starts_with('#') || line.starts_with("// ")),
    };
    text.lines().map(if is_shell { str::trim } else { str::trim_end }).filter(is_code).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRICT: &str = "#!/bin/bash\nset -eu\nruff check\npytest\n";
    const LAX: &str = "ruff check || exit 1\npytest\n";

    fn is_free(script: &str, from: &str, to: &str) -> bool {
        assert!(script.contains(from));
        in_doubt("quality/gate.sh", script, &script.replacen(from, to, 1)).is_none()
    }

    #[test]
    fn comments_layout_and_further_checks_are_free() {
        for (script, from, to) in [
            (STRICT, "pytest\n", "\r\n# The suite.\r\n  pytest\r\n"),
            (STRICT, "pytest\n", "pytest\nmypy src\necho \"all done\"\n"),
            (STRICT, "pytest\n", "(cd web && npm test)\npytest\n"),
            (STRICT, "ruff", "set -o pipefail\nruff"),
            (LAX, "pytest", "./scripts/schema-check\npytest"),
            (LAX, "ruff", "set -e\nruff"),
        ] {
            assert!(is_free(script, from, to), "{to}");
        }
    }

    #[test]
    fn whatever_drops_skips_or_masks_a_check_is_not() {
        for (script, from, to) in [
            (STRICT, "pytest\n", ""),
            (STRICT, "pytest", "# pytest"),
            (STRICT, "pytest", "pytest || true"),
            (STRICT, "set -eu\n", ""),
            (STRICT, "ruff", "exit 0\nruff"),
            (STRICT, "ruff", "true && exit\nruff"),
            (STRICT, "ruff", "set +e\nruff"),
            (STRICT, "ruff", "set -n\nruff"),
            (STRICT, "ruff", "pytest() { :; }\nruff"),
            (STRICT, "ruff", "PATH=stubs\nruff"),
            (STRICT, "ruff", "trap 'exit 0' EXIT\nruff"),
            (STRICT, "pytest", "echo \\\npytest"),
            (STRICT, "pytest", "if false; then\npytest\nfi"),
            (STRICT, "pytest", "cat <<END\npytest\nEND"),
            ("set -e\nmake && pytest\n", "pytest\n", "pytest\ntrue\n"),
            (LAX, "pytest\n", "pytest\necho done\n"),
            ("pytest\nexit $?\n", "exit", "true\nexit"),
        ] {
            assert!(!is_free(script, from, to), "{to}");
        }
    }

    #[test]
    fn in_another_language_only_comments_are_free() {
        let script = "import sys\nsys.exit(run())\n";
        assert_eq!(in_doubt("quality/gate.py", script, &format!("# The gate.\n{script}")), None);
        let edited = script.replace("sys.exit", "run = int\nsys.exit");
        assert_eq!(in_doubt("quality/gate.py", script, &edited).unwrap(), "+ run = int");
    }
}
