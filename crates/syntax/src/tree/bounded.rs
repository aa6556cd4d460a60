//! Runs tree-sitter within bounds on time and stack, so that no text can hold up a check.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// Error recovery can take quadratic time. A count of steps is the same on every machine.
const MOST_PARSER_REPORTS: usize = 200_000;
/// A grammar may look far ahead within one step: Python's reads a run of comments again at each.
const MOST_READS: usize = 65_536;
const BYTES_PER_READ: usize = 4096;
const MOST_OPEN_BRACKETS: usize = 5_000;

/// The grammar's own tree.
pub(crate) fn parse_raw(source: &str, grammar: &tree_sitter::Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    run(&mut parser, source)
}

pub(super) fn run(parser: &mut Parser, source: &str) -> Option<Tree> {
    (!has_runaway_brackets(source)).then(|| run_within(MOST_READS, parser, source))?
}

/// The parser frees its stack by recursion, with a frame for each bracket that is still open.
fn has_runaway_brackets(source: &str) -> bool {
    let (mut open, mut angles) = (0usize, 0usize);
    source.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b'<' => angles += 1,
            b'>' | b';' => angles = angles.saturating_sub(1),
            _ => {}
        }
        open.max(angles) > MOST_OPEN_BRACKETS
    })
}

fn run_within(most_reads: usize, parser: &mut Parser, source: &str) -> Option<Tree> {
    let (mut reports, mut reads) = (0, 0);
    let mut progress = |_: &ParseState| {
        reports += 1;
        if reports > MOST_PARSER_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |offset: usize, _| {
        reads += 1;
        let rest = source.as_bytes().get(offset..).filter(|_| reads <= most_reads);
        rest.map_or(&[][..], |rest| &rest[..rest.len().min(BYTES_PER_READ)])
    };
    parser.reset();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.filter(|_| reads <= most_reads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_in_pieces_and_not_over_and_over() {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_python::LANGUAGE.into()).unwrap();
        let mut parse =
            |line: &str| run_within(100, &mut parser, &format!("a = 1\n{}", line.repeat(999)));
        assert!(!parse("größe = '€€€€€€€€'\n").unwrap().root_node().has_error());
        assert!(parse("# größe = '€€€€€€€€'\n").is_none());
    }
}
