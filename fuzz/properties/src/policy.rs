//! The three project files, and the user's own config.

use std::collections::BTreeSet;

use truegreen_policy::baseline::{Document, Measurement};
use truegreen_policy::settings::Settings;
use truegreen_policy::{Config, ConfigError, draft, protocol};

/// The text is read as each of them.
pub fn policy(bytes: &[u8]) {
    let text = crate::text(bytes);
    let names_a_line = |error: ConfigError| {
        let lines = text.split(['\n', '\r']).count();
        assert!((1..=lines).contains(&(error.line as usize)), "{error}");
    };
    config(&text).unwrap_or_else(names_a_line);
    Settings::parse(&text).map_or_else(names_a_line, drop);
    limits(&text).unwrap_or_else(names_a_line);
    baseline(&text).unwrap_or_else(names_a_line);
}

/// The tiers that `init` would write read back as the same.
fn config(text: &str) -> Result<(), ConfigError> {
    let parse = |text: &str| truegreen_policy::parse(text, &truegreen_toolchains::names());
    let places = |config: &Config| {
        BTreeSet::from_iter(config.tiers.iter().map(|tier| (tier.name.clone(), tier.root.clone())))
    };
    let config = parse(text)?;
    let drafted = parse(&draft::config(&config.tiers)).expect("a draft is valid");
    assert_eq!(places(&drafted), places(&config));
    Ok(())
}

fn limits(text: &str) -> Result<(), ConfigError> {
    protocol::unenforced(text);
    let limits = protocol::parse(text)?;
    if !text.contains('\r') {
        assert_eq!(protocol::parse(&text.replace('\n', "\r\n")).as_ref(), Ok(&limits));
    }
    for limit in &limits {
        if let truegreen_core::Bound::Floor(value) | truegreen_core::Bound::Ceiling(value) =
            limit.bound
        {
            assert!(value.is_finite(), "{limit:?} can never trip");
        }
    }
    Ok(())
}

/// Saving a baseline changes no figure, and one that was updated can be read again.
fn baseline(text: &str) -> Result<(), ConfigError> {
    let reread = |document: &Document| Document::read(&document.text()).expect("we wrote it");
    let mut document = Document::read(text)?;
    document.descriptions();
    let recorded = document.figures()?;
    assert_eq!(reread(&document).figures().map(|read| read.tiers), Ok(recorded.tiers.clone()));

    for (name, figures) in &recorded.tiers {
        document.record(&Measurement { name, framework: "pytest", figures, has_passed: true });
    }
    document.list_tests(&BTreeSet::from(["a <b>"]), &BTreeSet::new());
    let earlier = document.changelog();
    let entry = document.advance("2030-01-02T03:04:05Z", "Updated");
    assert!(earlier.iter().all(|old| old.id != entry.id), "{} is taken", entry.id);
    assert_eq!(reread(&document).figures().expect("we wrote it").id, entry.id);
    Ok(())
}
