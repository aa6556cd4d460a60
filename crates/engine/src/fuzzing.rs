//! The private parsers, for the fuzz targets.

use crate::ask::place::place;
use crate::plan::gate_script::{edits, shell};

pub fn question(text: &str) {
    assert_eq!(place(text), place(&format!(" {text}\n")), "white space around it");
}

pub fn gate_script(before: &str, after: &str) {
    shell::starts_gate(before, "quality/gate.sh");
    shell::has_only(before, &[after]);
    edits::in_doubt("gate.sh", before, after);
    assert_eq!(edits::in_doubt("gate.sh", before, before), None, "nothing changed");
}
