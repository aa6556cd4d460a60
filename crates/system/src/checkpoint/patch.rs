//! Writes Git's patch format. No Git is needed for it, as a project may have none.

use std::fmt::Write as _;
use std::io::Write as _;
use std::time::{Duration, Instant};

use flate2::write::ZlibEncoder;
use similar::{Algorithm, ChangeTag};

use super::{Content, Difference};
use crate::Mode;
use crate::paths::path_to_bytes;

const CONTEXT: usize = 3;
/// Past this, the diff is still right, but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) fn for_reading(difference: &Difference) -> String {
    let Difference { path, before, after, .. } = difference;
    let sides = [before.as_ref(), after.as_ref()];
    let text = |side: Option<&Content>| match side {
        Some(content) => truegreen_core::decode(&content.bytes),
        None => Some(String::new()),
    };
    let body = match sides.map(text) {
        [Some(old), Some(new)] => hunks(path, sides, &old, &new),
        _ => "Binary files differ\n".to_owned(),
    };
    header(path, sides) + &body
}

pub(super) fn for_applying(
    path: &str,
    before: Option<&Content>,
    after: Option<&Content>,
) -> String {
    let is_link = |content: &Content| content.mode == Mode::Symlink;
    match (before, after) {
        (None, None) => return String::new(),
        // Git has no way to say that a file became a link.
        (Some(old), Some(new)) if is_link(old) != is_link(new) => {
            return for_applying(path, before, None) + &for_applying(path, None, after);
        }
        _ => {}
    }
    let sides = [before, after];
    let [old, new] = sides.map(|side| side.map_or(&[][..], |content| &content.bytes));
    let body =
        match [old, new].map(|bytes| str::from_utf8(bytes).ok().filter(|it| !it.contains('\0'))) {
            _ if old == new => String::new(),
            [Some(old), Some(new)] => hunks(path, sides, old, new),
            _ => {
                let [from, to] = sides.map(object_id);
                format!("index {from}..{to}\nGIT binary patch\n{}{}", literal(new), literal(old))
            }
        };
    header(path, sides) + &body
}

fn header(path: &str, sides: [Option<&Content>; 2]) -> String {
    let modes = match sides.map(|side| side.map(|content| content.mode.octal())) {
        [None, Some(new)] => format!("new file mode {new}\n"),
        [Some(old), None] => format!("deleted file mode {old}\n"),
        [Some(old), Some(new)] if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    format!("diff --git {} {}\n{modes}", quoted("a/", path), quoted("b/", path))
}

fn quoted(prefix: &str, path: &str) -> String {
    let bytes = path_to_bytes(path);
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    if bytes.iter().all(is_plain) {
        return format!("{prefix}{path}");
    }
    let escaped = bytes.iter().map(|byte| match is_plain(byte) || *byte == b' ' {
        true => char::from(*byte).to_string(),
        false => format!("\\{byte:03o}"),
    });
    format!("\"{prefix}{}\"", escaped.collect::<String>())
}

fn hunks(path: &str, sides: [Option<&Content>; 2], old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let [from, to] = [("a/", sides[0]), ("b/", sides[1])]
        .map(|(prefix, side)| side.map_or("/dev/null".to_owned(), |_| quoted(prefix, path)));
    let mut text = format!("--- {from}\n+++ {to}\n");
    // To Git, only a line feed ends a line.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let (mut old_line, mut new_line) = (0, 0);
    for group in similar::group_diff_ops(steps, CONTEXT) {
        // The lines between two hunks are the same on both sides.
        let skipped = match group[0].tag() {
            similar::DiffTag::Equal => group[0].old_range().start - old_line,
            _ => 0,
        };
        let old_length: usize = group.iter().map(|step| step.old_range().len()).sum();
        let new_length: usize = group.iter().map(|step| step.new_range().len()).sum();
        let [from, to] = [(old_line, old_length), (new_line, new_length)]
            .map(|(line, length)| format!("{},{length}", line + skipped + usize::from(length > 0)));
        _ = writeln!(text, "@@ -{from} +{to} @@");
        (old_line, new_line) = (old_line + skipped + old_length, new_line + skipped + new_length);
        for change in group.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            text.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            text.push_str(change.value());
            if !text.ends_with('\n') {
                text.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    text
}

fn object_id(side: Option<&Content>) -> String {
    side.map_or_else(|| "0".repeat(40), |side| crate::project::copies::git_id(&side.bytes))
}

/// A whole file: deflated, in Git's base 85, 52 bytes to a line with a letter for their number.
fn literal(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 85] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    let mut deflater = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    let deflated = deflater.write_all(bytes).and_then(|()| deflater.finish());
    let mut text = format!("literal {}\n", bytes.len());
    for line in deflated.expect("writing to memory does not fail").chunks(52) {
        text.push(char::from(DIGITS[9 + line.len()]));
        for group in line.chunks(4) {
            let mut word = [0; 4];
            word[..group.len()].copy_from_slice(group);
            let digit =
                |place| DIGITS[(u32::from_be_bytes(word) / 85_u32.pow(place) % 85) as usize];
            text.extend((0..5).rev().map(digit).map(char::from));
        }
        text.push('\n');
    }
    text + "\n"
}
