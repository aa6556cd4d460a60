//! V8's own coverage data, which counts ranges of each script's text.

use std::io::Read;

use serde::Deserialize;
use truegreen_core::FileCoverage;

use crate::stream::json;
use crate::{ReadError, decoded};

#[derive(Deserialize)]
struct Data {
    result: Vec<Script>,
}

#[derive(Deserialize)]
pub struct Script {
    pub url: String,
    /// Each comes before those within it, and so do its ranges. The first is the whole script.
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    ranges: Vec<Range>,
}

/// In UTF-16 units.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

pub fn read(source: impl Read) -> Result<Vec<Script>, ReadError> {
    json::read(decoded(source)?, "V8's coverage").map(|data: Data| data.result)
}

impl Script {
    /// A line is covered if any of it ran. `None` if what ran was not `text`, but compiled from it.
    pub fn lines(&self, text: &str) -> Option<FileCoverage> {
        let mut ran = vec![false; text.encode_utf16().count()];
        let mut ranges = self.functions.iter().flat_map(|function| &function.ranges).peekable();
        (ranges.peek()?.end_offset == ran.len()).then_some(())?;
        for range in ranges {
            ran.get_mut(range.start_offset..range.end_offset)?.fill(range.count > 0);
        }
        let (mut coverage, mut ran) = (FileCoverage::default(), ran.into_iter());
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let units = line.encode_utf16().zip(&mut ran);
            let code =
                units.filter(|(unit, _)| *unit > u16::from(b' ')).map(|(_, has_run)| has_run);
            if let Some(is_covered) = code.reduce(|a, b| a || b) {
                coverage.mark(number, is_covered);
            }
        }
        Some(coverage)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn offsets_count_utf_16_and_hold_only_for_the_text_that_ran() {
        let text = "// \u{1f600}\r\nif (a) {\r\n  b();\r\n}\r\n\r\nc();";
        let data = r#"{"result": [{"url": "file:///a.js", "functions": [{"ranges": [
            {"startOffset": 0, "endOffset": 34, "count": 1},
            {"startOffset": 14, "endOffset": 26, "count": 0}]}]}]}"#;
        let script = &super::read(data.as_bytes()).unwrap()[0];
        let lines: Vec<_> = script.lines(text).unwrap().each_line().collect();
        assert_eq!(lines, [(1, true), (2, true), (3, false), (4, false), (6, true)]);
        assert!(script.lines(&text[1..]).is_none());
    }
}
