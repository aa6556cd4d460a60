//! The private parsers, for the fuzz targets.

use serde_json::Map;

use crate::front_matter::Document;
use crate::likeness::Procedure;

/// A `SKILL.md` is split without loss, and one that is composed from it says the same.
pub fn skill(text: &str) {
    let Ok(skill) = Document::parse(text) else { return };
    assert_eq!(format!("{}{}", skill.head, skill.body), text);
    skill.lapses(&Map::new());
    let procedure = Procedure::of(&skill);
    assert!(procedure.beyond(&procedure).is_empty(), "it has a step that it lacks");

    if skill.faults(skill.name()).is_empty() {
        let composed = Document::compose(skill.name(), skill.description(), &skill.body);
        let again = Document::parse(&composed).expect("we wrote it");
        assert_eq!((again.name(), again.description()), (skill.name(), skill.description()));
    }
}
