//! A report as a window of UTF-8 that slides over the file.

use std::io::{self, BufRead, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memmem};

use super::{Fault, MOST_REPORT_BYTES, push_within};
use crate::ReadError;

/// The size of the window, and so how far into a report its format must show.
pub(crate) const HEAD_BYTES: usize = 256 * 1024;
/// The window starts at this size, since most reports are small and come by the hundred.
const FIRST_WINDOW_BYTES: usize = 4096;
/// Room for any compiler's message or test's event, each of which is one line of JSON.
const MOST_PRINTED_LINE_BYTES: usize = 16 << 20;
const DECLARATION_BYTES: u64 = 128;

pub(crate) struct Source<'a> {
    text: Box<dyn Read + 'a>,
    window: Vec<u8>,
    start: usize,
    end: usize,
    /// Line breaks in what has left the window.
    lines_behind: usize,
}

/// `bytes` as UTF-8: a byte-order mark is obeyed and dropped, and invalid bytes are replaced.
pub(crate) fn decoded<'a>(bytes: impl Read + 'a) -> Result<Source<'a>, ReadError> {
    let mut bytes = Limited { bytes, left: MOST_REPORT_BYTES };
    let mut opening = Vec::new();
    bytes.by_ref().take(DECLARATION_BYTES).read_to_end(&mut opening)?;
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(unmarked_encoding(&opening))).bom_override(true).strip_bom(true);
    let text = builder.build_with_buffer(Cursor::new(opening).chain(bytes), vec![0; 32 * 1024])?;
    Ok(Source { text: Box::new(text), window: Vec::new(), start: 0, end: 0, lines_behind: 0 })
}

fn unmarked_encoding(opening: &[u8]) -> &'static Encoding {
    let declared = || {
        let declaration = opening.strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
        let rest = &declaration[memmem::find(declaration, b"encoding")?..];
        Encoding::for_label(rest.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)?)
    };
    match opening {
        [1..=255, 0, 1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
        // .NET declares UTF-16 in files that it saves as UTF-8.
        _ => declared().map_or(UTF_8, Encoding::output_encoding),
    }
}

struct Limited<R> {
    bytes: R,
    left: u64,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let left = self.left.checked_sub(length as u64);
        self.left = left.ok_or_else(|| io::Error::other(ReadError::TooLarge))?;
        Ok(length)
    }
}

impl Source<'_> {
    /// What comes next: at least `least` bytes, unless the report ends sooner.
    #[inline]
    pub(crate) fn peek(&mut self, least: usize) -> io::Result<&[u8]> {
        if self.end - self.start < least {
            self.slide(least)?;
        }
        Ok(&self.window[self.start..self.end])
    }

    #[cold]
    fn slide(&mut self, least: usize) -> io::Result<()> {
        self.lines_behind = self.line() - 1;
        self.window.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < least.min(HEAD_BYTES) {
            if self.end == self.window.len() {
                self.window.resize((self.end * 4).clamp(FIRST_WINDOW_BYTES, HEAD_BYTES), 0);
            }
            match self.text.read(&mut self.window[self.end..]) {
                Ok(0) => break,
                Ok(length) => self.end += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn line(&self) -> usize {
        self.lines_behind + memchr_iter(b'\n', &self.window[..self.start]).count() + 1
    }

    /// A refusal that names the line reached.
    pub(crate) fn malformed(&self, format: &'static str, fault: &str) -> ReadError {
        ReadError::Malformed { format, why: format!("{fault} at line {}", self.line()) }
    }

    /// Hands `take` all that comes before the byte that `find` picks, then steps over that byte
    /// and returns it. `None` if the report ends first.
    #[inline]
    pub(crate) fn until(
        &mut self,
        find: impl Fn(&[u8]) -> Option<usize>,
        mut take: impl FnMut(&[u8]),
    ) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.peek(1)?;
            if let Some(at) = find(ahead) {
                let found = ahead[at];
                take(&ahead[..at]);
                self.start += at + 1;
                return Ok(Some(found));
            } else if ahead.is_empty() {
                return Ok(None);
            }
            take(ahead);
            self.start = self.end;
        }
    }

    /// Like `until`, for a mark of several bytes, which must come.
    pub(crate) fn through(
        &mut self,
        mark: &[u8],
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), ReadError> {
        loop {
            let ahead = self.peek(mark.len())?;
            if let Some(at) = memmem::find(ahead, mark) {
                take(&ahead[..at]);
                self.start += at + mark.len();
                return Ok(());
            }
            // The mark may straddle the window's edge.
            let clear = ahead.len().checked_sub(mark.len()).ok_or(ReadError::CutOff)? + 1;
            take(&ahead[..clear]);
            self.start += clear;
        }
    }

    /// The lines that a runner printed, without their endings. An endless one is clipped.
    pub(crate) fn printed_lines(mut self) -> impl Iterator<Item = io::Result<String>> {
        let mut next = move || {
            let mut line = Vec::new();
            let keep = |part: &[u8]| _ = push_within(&mut line, part, MOST_PRINTED_LINE_BYTES);
            let has_ending = self.until(|ahead| memchr(b'\n', ahead), keep)?.is_some();
            let text = String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line));
            Ok((has_ending || !line.is_empty()).then(|| text.into_owned()))
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// Hands `take` each line, without its ending. One longer than the window is clipped.
    pub(crate) fn each_line(
        &mut self,
        format: &'static str,
        mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let mut take = |line: &[u8]| take(line.strip_suffix(b"\r").unwrap_or(line));
        let mut straddler = Vec::new();
        while !self.peek(1)?.is_empty() {
            let (base, ahead) = (self.start, &self.window[self.start..self.end]);
            for end in memchr_iter(b'\n', ahead) {
                let line = &ahead[self.start - base..end];
                take(line).map_err(|fault| self.malformed(format, &fault))?;
                self.start = base + end + 1;
            }
            if self.start < self.end {
                straddler.clear();
                let keep = |part: &[u8]| _ = push_within(&mut straddler, part, HEAD_BYTES);
                // The line break is left unread for now, so that a fault names this line.
                let ending = usize::from(self.until(|ahead| memchr(b'\n', ahead), keep)?.is_some());
                self.start -= ending;
                take(&straddler).map_err(|fault| self.malformed(format, &fault))?;
                self.start += ending;
            }
        }
        Ok(())
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.peek(1)?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for Source<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    fn consume(&mut self, length: usize) {
        self.start += length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_found_with_or_without_a_mark() {
        let cases: [(&[u8], &str); 5] = [
            (b"\xFE\xFF\0\xE9", "é"),
            (b"a\0\xE9\0", "aé"),
            (b"<?xml encoding='ISO-8859-1'?>\xE9", "?>é"),
            (b"<?xml encoding=\"utf-16\"?>\xC3\xA9", "?>é"),
            (b"a\xFF", "a\u{fffd}"),
        ];
        for (bytes, ending) in cases {
            let text = io::read_to_string(decoded(bytes).unwrap()).unwrap();
            assert!(text.ends_with(ending), "{text}");
        }
    }

    #[test]
    fn a_stream_is_refused_once_it_passes_the_limit() {
        let read = |left| io::read_to_string(Limited { bytes: &b"1234"[..], left });
        assert_eq!(read(4).unwrap(), "1234");
        assert!(matches!(read(3).unwrap_err().into(), ReadError::TooLarge));
    }

    #[test]
    fn a_fault_names_its_line_far_past_the_first_window() {
        for ending in ["", "\r\nmore"] {
            let text = format!("{}{}\nbad{ending}", "fine\r\n".repeat(9_999), "x".repeat(999_999));
            let refuse = |line: &[u8]| if line == b"bad" { Err("no".into()) } else { Ok(()) };
            let error = decoded(text.as_bytes()).unwrap().each_line("text", refuse).unwrap_err();
            assert_eq!(error.to_string(), "is not text: no at line 10001");
        }
    }

    #[test]
    fn an_endless_printed_line_is_clipped_and_the_next_is_read() {
        let endless = io::repeat(b'x').take(MOST_PRINTED_LINE_BYTES as u64 + 9);
        let lines = decoded(endless.chain(&b"\n\r\nlast"[..])).unwrap().printed_lines();
        let lengths = Vec::from_iter(lines.map(|line| line.unwrap().len()));
        assert_eq!(lengths, [MOST_PRINTED_LINE_BYTES, 0, 4]);
    }
}
