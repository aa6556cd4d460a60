//! The private parsers, for the fuzz targets.

use super::{Revision, breezy, program, xml};
use crate::paths::{path_from_bytes, path_to_bytes};

/// What a source-control program prints.
pub fn output(bytes: &[u8]) {
    let text = path_from_bytes(bytes);
    assert_eq!(path_to_bytes(&text), bytes, "a path keeps its bytes");
    program::field(&text, "State:");
    Revision::of_fields(&text, '\0');
    Revision::chained(breezy::revisions_in(&text), Some(2));
    if let Some(root) = xml::parse(&text) {
        root.text_of("author");
    }
}
