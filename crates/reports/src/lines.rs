//! Findings printed for people: one to a line, as mypy, tsc and `go vet` do; above an arrow, as
//! rustc and Ruff do; or under their file's name, as ESLint does.

use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Location, Report, pattern, plain};

use crate::{ReadError, decoded};

/// `path:line:column: text`, `path:line:column - text` or `path(line,column): text`.
static FINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^ *(?:vet: )?([^ :(][^:]*\.[A-Za-z]+)(?::([0-9]+)(?::[0-9]+)?(?::| -)|\(([0-9]+),[0-9]+\):) (.+)$",
    )
});

/// markdownlint's `path:line:column MD001/name text`, and buf's and Vale's `path:line:column:text`.
static TERSE_FINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^([^ :(][^:]*\.[A-Za-z]+):([0-9]+)(?:(?::[0-9]+)? ((?:error |warning )?MD[0-9]+/.+)|:[0-9]+:([^ ].*))$",
    )
});

/// GitHub's workflow command, `::error title=…,file=path,line=1,…::text`.
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^::(error|warning) .*?\bfile=([^,]+),(?:[^:]*,)?line=([0-9]+).*?::(.+)$")
});

pub fn read(source: impl Read) -> Result<Report, ReadError> {
    let mut reader = Reader::default();
    for line in decoded(source)?.printed_lines() {
        reader.take(&line?);
    }
    Ok(Report { diagnostics: reader.found, ..Report::default() })
}

pub(crate) fn diagnostics(text: &str) -> Vec<Diagnostic> {
    let mut reader = Reader::default();
    text.lines().for_each(|line| reader.take(line));
    reader.found
}

#[derive(Default)]
struct Reader {
    found: Vec<Diagnostic>,
    /// The last line that began at the margin: a message above its arrow, or a file above its findings.
    heading: String,
}

impl Reader {
    fn take(&mut self, line: &str) {
        let line = plain(line);
        if line.contains(':') {
            self.found.extend(self.finding(&line));
        }
        if line.starts_with(|first: char| !first.is_whitespace()) {
            self.heading = line;
        }
    }

    fn finding(&self, line: &str) -> Option<Diagnostic> {
        if let Some(place) = line.trim_start().strip_prefix("--> ") {
            let mut parts = place.rsplitn(3, ':').skip(1);
            let number = parts.next()?;
            return diagnostic(parts.next()?, number, &self.heading);
        }
        if let Some(found) = ANNOTATION.captures(line) {
            return diagnostic(&found[2], &found[3], &format!("{} {}", &found[1], &found[4]));
        }
        if let Some(found) = FINDING.captures(line) {
            return diagnostic(&found[1], found.get(2).or(found.get(3))?.as_str(), &found[4]);
        }
        if let Some(found) = TERSE_FINDING.captures(line) {
            return diagnostic(&found[1], &found[2], found.get(3).or(found.get(4))?.as_str());
        }
        let (place, text) = line.strip_prefix("  ")?.trim_start().split_once("  ")?;
        let words: Vec<&str> = text.split_whitespace().collect();
        matches!(words[..], ["error" | "warning", ..]).then_some(())?;
        diagnostic(self.heading.trim(), place.split_once(':')?.0, &words.join(" "))
    }
}

fn diagnostic(path: &str, line: &str, text: &str) -> Option<Diagnostic> {
    let text = text.trim();
    let (level, rest) = text.split_once([':', ' ']).unwrap_or_default();
    let (is_error, text) = match level {
        "note" | "information" | "help" => return None,
        "warning" | "[warning]" => (false, rest.trim()),
        "error" | "[error]" => (true, rest.trim()),
        _ => (true, text),
    };
    let location = Location::new(path.trim_start_matches("./"), Some(line.parse().ok()?));
    Some(Diagnostic::new("", is_error, text, Some(location)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_tools_line_is_read_and_other_lines_are_not() {
        let output = "\
src/a b.py:3: error: Bad type  [arg-type]
src/a.py:3: note: See the docs
./b.py:1:1: F401 'os' imported but unused
src/c.ts(4,7): error TS2322: Type 'x' is wrong.
  /p/d.py:5:2 - warning: Unused
vet: ./e.go:6:2: undefined: x
Found 1 error in 1 file (checked 2 source files)
    at run (src/a.js:3:9)
h.md:2:1 MD018/no-missing-space-atx No space
i.proto:5:9:Field is not snake_case.
j.yml:1:1: [warning] no start (document-start)
::error title=SQLFluff,file=k.sql,line=4,col=7,endLine=5,endColumn=9::LT01: One space
F401 unused import
 --> f.py:7:8
/p/g.js
   8:1  warning  Use ===   eqeqeq";
        assert_eq!(
            crate::testing::found(&super::read(output.as_bytes()).unwrap()),
            [
                "src/a b.py:3 error [] Bad type  [arg-type]",
                "b.py:1 error [] F401 'os' imported but unused",
                "src/c.ts:4 error [] TS2322: Type 'x' is wrong.",
                "/p/d.py:5 warning [] Unused",
                "e.go:6 error [] undefined: x",
                "h.md:2 error [] MD018/no-missing-space-atx No space",
                "i.proto:5 error [] Field is not snake_case.",
                "j.yml:1 warning [] no start (document-start)",
                "k.sql:4 error [] LT01: One space",
                "f.py:7 error [] F401 unused import",
                "/p/g.js:8 warning [] Use === eqeqeq",
            ]
        );
    }
}
