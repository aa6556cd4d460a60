//! Go's cover profiles. A block counts for each line that it spans, and weighs its statements.

use std::collections::HashMap;

use super::{Coverage, FileCoverage, Tally};
use crate::ReadError;
use crate::format::{Format, Reader};
use crate::stream::{Source, is_hit, unreadable};

pub(crate) const FORMAT: Format = Format {
    name: "go-cover",
    recognises: |head| head.lines().next().is_some_and(is_mode),
    reader: Reader::Coverage(parse),
};

/// No real block is longer, and marking one of billions of lines would take as many steps.
const MOST_BLOCK_LINES: u32 = 1 << 20;
/// Nor are a profile's blocks this long on average, beyond a few that add up to one of those.
const MOST_USUAL_LINES: u64 = 256;

#[derive(PartialEq, Eq, Hash)]
struct Block {
    /// A line and a column.
    start: (u32, u32),
    end: (u32, u32),
    statements: u32,
}

impl Block {
    fn length(&self) -> u32 {
        self.end.0.saturating_sub(self.start.0)
    }
}

fn is_mode(line: &str) -> bool {
    matches!(line.strip_prefix("mode:").map(str::trim), Some("set" | "count" | "atomic"))
}

fn parse(mut source: Source<'_>) -> Result<Coverage, ReadError> {
    // Each test binary lists every block that it was built with.
    let mut files: HashMap<String, HashMap<Block, bool>> = HashMap::new();
    source.each_line("a Go cover profile", |line| {
        let line = String::from_utf8_lossy(line.trim_ascii());
        if !line.is_empty() && !is_mode(&line) {
            let (path, block, hit) = block(&line).ok_or_else(|| unreadable("block", &line))?;
            *files.entry(path.to_owned()).or_default().entry(block).or_default() |= hit;
        }
        Ok(())
    })?;
    let blocks = || files.values().flat_map(HashMap::keys);
    let room = u64::from(MOST_BLOCK_LINES) + blocks().count() as u64 * MOST_USUAL_LINES;
    if blocks().map(|block| u64::from(block.length())).sum::<u64>() > room {
        let why = format!("its blocks average over the limit of {MOST_USUAL_LINES} lines");
        return Err(ReadError::Malformed { format: "a Go cover profile", why });
    }
    let files = files.into_iter().map(|(path, blocks)| (path, file(&blocks))).collect();
    Ok(Coverage { files, ..Coverage::default() })
}

/// `path:line.column,line.column statements count`
fn block(line: &str) -> Option<(&str, Block, bool)> {
    let position = |text: &str| {
        let (line, column) = text.split_once('.')?;
        Some((line.parse::<u32>().ok()?, column.parse().ok()?))
    };
    let (path, rest) = line.rsplit_once(':')?;
    let (span, counts) = rest.split_once(' ')?;
    let ((start, end), (statements, count)) = (span.split_once(',')?, counts.split_once(' ')?);
    let block = Block {
        start: position(start)?,
        end: position(end)?,
        statements: statements.parse().ok()?,
    };
    let is_plausible = block.length() < MOST_BLOCK_LINES;
    is_plausible.then_some((path, block, is_hit(count.as_bytes()).ok()?))
}

fn file(blocks: &HashMap<Block, bool>) -> FileCoverage {
    let statements = blocks.iter().map(|(block, hit)| Tally::of(block.statements, *hit)).sum();
    let mut file = FileCoverage::of_statements(statements);
    for (block, hit) in blocks.iter().filter(|(block, _)| block.statements > 0) {
        (block.start.0..=block.end.0).for_each(|line| file.mark(line, *hit));
    }
    file
}

#[cfg(test)]
mod tests {
    use crate::Tally;
    use crate::testing::{coverage, marked, refusal};

    #[test]
    fn repeated_blocks_merge_and_weigh_their_statements() {
        let read = coverage(
            "go-cover",
            "mode: set\nC:/a b.go:1.9,2.4 3 1\nC:/a b.go:2.4,3.2 1 0\nC:/a b.go:7.1,7.2 0 0\n\
             mode: set\nC:/a b.go:1.9,2.4 3 0\n",
        );
        assert_eq!(marked(&read), ["C:/a b.go +1 +2 -3"]);
        assert_eq!(read.statements(), Some(Tally { covered: 3, total: 4 }));
    }

    #[test]
    fn half_a_block_or_an_endless_one_is_refused() {
        for block in ["a.go:1.1,2.2 1", "a.go:1.1,4000000000.2 1 1"] {
            assert!(refusal(&format!("mode: set\n{block}")).ends_with("is not a block at line 2"));
        }
    }

    #[test]
    fn a_short_profile_cannot_span_millions_of_lines() {
        let profile = "mode: set\na.go:1.1,999999.2 1 1\nb.go:1.1,999999.2 1 1\n";
        assert!(refusal(profile).ends_with("average over the limit of 256 lines"));
    }
}
