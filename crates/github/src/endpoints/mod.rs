//! The calls, a module for each part of the API.

mod archive;
mod comments;
pub(crate) mod git;
pub(crate) mod history;
pub(crate) mod labels;
pub(crate) mod people;
pub(crate) mod pulls;

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A name, for a URL's path or query. Slashes stay, as in a branch's name.
fn encoded(name: &str) -> impl Display {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');
    utf8_percent_encode(name, RESERVED)
}
