//! A spec's Markdown as a flat list of blocks, and the sections that they fall into.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use super::SECTIONS;

pub(super) struct Outline {
    blocks: Vec<Block>,
    /// The first line and the text of a code block or comment that runs to the end of the file.
    unclosed: Option<(usize, String)>,
}

pub(super) struct Block {
    pub kind: Kind,
    /// As it was written, but for a heading's marks.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Heading(usize),
    Paragraph,
    /// Of an outermost list, with all that is nested in it.
    Item,
    /// Of a table's body.
    Row,
    Code,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let outline = Self::parse(text);
        let has_headings = SECTIONS.iter().any(|title| outline.level_of(title).is_some());
        if has_headings || outline.unclosed.is_some() {
            outline
        } else {
            Self::parse(&labels_as_headings(text))
        }
    }

    fn parse(text: &str) -> Self {
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let mut outline = Self { blocks: Vec::new(), unclosed: None };
        let (mut taken, mut unclosed) = (0, None);
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            let Event::Start(tag) = event else { continue };
            if range.start < taken {
                continue;
            }
            let source = text[range.clone()].trim();
            if is_unclosed(&tag, source) {
                unclosed = Some((range.start, source));
            }
            let (kind, source) = match tag {
                Tag::Heading { level, .. } => {
                    let first = source.lines().next().unwrap_or_default();
                    (Kind::Heading(level as usize), first.trim_matches(['#', ' ', '\t']))
                }
                Tag::Paragraph => (Kind::Paragraph, source),
                Tag::Item => (Kind::Item, source),
                Tag::TableRow => (Kind::Row, source),
                Tag::CodeBlock(_) => (Kind::Code, source),
                _ => continue,
            };
            taken = range.end;
            outline.blocks.push(Block { kind, text: source.to_owned() });
        }
        let line_at = |start: usize| text[..start].matches('\n').count() + 1;
        outline.unclosed = unclosed.map(|(start, source)| (line_at(start), source.to_owned()));
        outline
    }

    pub(super) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The first heading, unless it opens a section.
    pub(super) fn title(&self) -> Option<&str> {
        let first = self.blocks.iter().find(|block| block.is_heading())?;
        section_named(&first.text).is_none().then_some(&first.text)
    }

    /// The blocks under every heading with this title. A deeper heading of the same name, such as
    /// "Input" over an example, is not one.
    pub(super) fn section(&self, title: &str) -> Option<Vec<&Block>> {
        let own = self.level_of(title)?;
        let levels = SECTIONS.map(|title| (title, self.level_of(title)));
        let mut is_inside = false;
        let mut blocks = Vec::new();
        for block in &self.blocks {
            if let Kind::Heading(level) = block.kind {
                let opened =
                    section_named(&block.text).filter(|name| levels.contains(&(name, Some(level))));
                if opened.is_some() || level <= own {
                    is_inside = opened == Some(title);
                    continue;
                }
            }
            if is_inside {
                blocks.push(block);
            }
        }
        Some(blocks)
    }

    /// The line of an unclosed block that has swallowed the section's heading.
    pub(super) fn unclosed_over(&self, title: &str) -> Option<usize> {
        let (line, text) = self.unclosed.as_ref()?;
        text.lines().any(|hidden| section_named(hidden) == Some(title)).then_some(*line)
    }

    fn level_of(&self, title: &str) -> Option<usize> {
        let level = |block: &Block| match block.kind {
            Kind::Heading(level) if section_named(&block.text) == Some(title) => Some(level),
            _ => None,
        };
        self.blocks.iter().filter_map(level).min()
    }
}

impl Block {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    /// Whether it says nothing yet.
    pub(super) fn is_placeholder(&self) -> bool {
        let said = super::criteria::unmarked(&self.text);
        self.is_heading()
            || said.chars().all(|mark| matches!(mark, '.' | '…' | '?' | '-' | '*'))
            || ["todo", "tbd"].contains(&said.trim_end_matches('.').to_lowercase().as_str())
    }
}

fn is_unclosed(tag: &Tag, source: &str) -> bool {
    match tag {
        Tag::CodeBlock(kind) if kind.is_fenced() => {
            let last = source.rsplit_once('\n').unwrap_or_default().1.trim();
            !last.starts_with("```") && !last.starts_with("~~~")
        }
        Tag::HtmlBlock => source.starts_with("<!--") && !source.contains("-->"),
        _ => false,
    }
}

/// The section that a heading names, whatever its case, number, emphasis or aside in brackets.
fn section_named(heading: &str) -> Option<&'static str> {
    let name = heading.split('(').next().unwrap_or_default();
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let place = match letters.trim_start_matches("expected").trim_end_matches('s') {
        "summary" | "overview" => 0,
        "input" => 1,
        "output" => 2,
        "behavior" | "behaviour" => 3,
        "example" => 4,
        "acceptancecriteria" | "acceptancecriterion" | "acceptance" => 5,
        _ => return None,
    };
    Some(SECTIONS[place])
}

/// Makes headings of lines such as `**Summary**`, `Inputs: a string` and `##Outputs`, the first for
/// each section.
fn labels_as_headings(text: &str) -> String {
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| truegreen_core::pattern(r"^([^-\s:][^:]*)(?::[*_]*\s*(.*))?$"));
    let mut seen = Vec::new();
    let mut rewritten = String::new();
    for line in text.lines() {
        let label = LABEL.captures(line).and_then(|label| {
            let title = section_named(&label[1]).filter(|title| !seen.contains(title))?;
            Some((title, label.get(2).map_or("", |rest| rest.as_str())))
        });
        seen.extend(label.map(|(title, _)| title));
        rewritten += &match label {
            Some((title, rest)) => format!("## {title}\n{rest}\n"),
            None => format!("{line}\n"),
        };
    }
    rewritten
}
