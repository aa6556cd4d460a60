//! The private parsers, for the fuzz targets.

use std::collections::BTreeSet;

use crate::reply::candidates;
use crate::spec::{Spec, slug};

/// A spec, as a file and as a description.
pub fn spec(text: &str) {
    let parse = |text: &str| Spec::parse("spec.md", text).ok();
    for spec in parse(text).into_iter().chain([Spec::described(text)]) {
        spec.gaps();
        assert!(slug(&spec.name).is_some() && !spec.name.contains(['/', ' ']), "{}", spec.name);
        let numbers = BTreeSet::from_iter(spec.criteria.iter().map(|it| it.number));
        assert_eq!(numbers.len(), spec.criteria.len(), "two criteria have one number");
        assert!(spec.criteria.iter().all(|it| !it.text.is_empty() && !it.text.contains('\n')));
    }
    if !text.contains('\r') {
        assert_eq!(parse(&text.replace('\n', "\r\n")), parse(text), "with CRLF");
    }
}

/// An agent's reply. Whatever is found in it is also found when it stands alone in a block.
pub fn reply(text: &str) {
    for value in candidates(text).unwrap_or_default() {
        assert_eq!(candidates(&format!("Here:\n```json\n{value}\n```")), Ok(vec![value]));
    }
}
