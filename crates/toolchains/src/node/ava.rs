//! AVA, which names its tests by wildcards and which our probe reaches from within.

use std::collections::BTreeSet;

use truegreen_core::TestResult;

use super::browser::Probe;
use super::runners::suites_of;
use crate::script::{Call, Word};

pub(super) const PROBE: Probe = ("ava.cjs", include_str!("probes/ava.cjs"));

/// Options whose value is a word of its own.
const OPTIONS: [&str; 8] =
    ["-c", "--concurrency", "--config", "-m", "--match", "--node-arguments", "-T", "--timeout"];

/// The call, made to run at least the tests in `only`.
pub(super) fn narrowed(mut call: Call, only: &[&TestResult]) -> Call {
    let files = suites_of(only);
    if files.is_empty() {
        return call;
    }
    call.drop_operands(&OPTIONS);
    if !call.has(&["-m", "--match"]) && only.iter().all(|test| test.is_case()) {
        // These two characters mean something in a pattern, and a wildcard stands for them too.
        let titles = only.iter().map(|test| test.names.concat().replace(['!', '\\'], "*"));
        let filters: BTreeSet<String> = titles.map(|title| format!("--match={title}")).collect();
        call.arguments.extend(filters.iter().map(|filter| Word::plain(filter)));
    }
    call.arguments.splice(..0, files.into_iter().map(Word::plain));
    call
}
