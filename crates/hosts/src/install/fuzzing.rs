//! The private parsers, for the fuzz targets. The edits stay in a draft, which is never applied.

use std::path::Path;

use super::draft::Draft;
use super::error::Result;
use super::part::{Author, Item};
use super::site::Site;
use super::{git_hooks, hosts, stamp};
use crate::{Host, Scope};

/// A host's settings or a Git hook, at `name` in a project. Our entries go in and out without a trace.
pub fn settings(name: &str, text: &str) {
    let (project, home) = ("/nowhere/shop".into(), "/nowhere".into());
    let site = Site { scope: Scope::Local, project, home, variables: Default::default() };
    let file = site.project.join(name);
    let adapters = Host::ALL.map(hosts::adapter);
    let entries =
        adapters.iter().flat_map(|it| it.hooks(&site).into_iter().chain([it.server(&site)]));
    let all = entries.chain(git_hooks::in_folder(&site.project, true));
    let items = Vec::from_iter(all.filter(|item| item.part.file() == file));

    stamp::read(text);
    let mut draft = Draft::view(&site);
    if !items.is_empty() && put_in(&mut draft, &file, text, &items).is_ok_and(|is_in| is_in) {
        for item in &items {
            let present = item.ours(&draft).expect("our edit is well formed");
            assert!(present.is_some_and(|present| present.author == Author::Us));
            item.part.remove(&mut draft).expect("our edit is well formed");
        }
        assert_eq!(draft.read(&file).ok().flatten().as_deref(), Some(text));
    }
}

/// False if the place of one of them is taken.
fn put_in(draft: &mut Draft, file: &Path, text: &str, items: &[Item]) -> Result<bool> {
    draft.write(file, text.to_owned())?;
    for item in items {
        if item.part.inspect(draft)?.is_some() {
            return Ok(false);
        }
        item.part.put(draft, "truegreen")?;
    }
    Ok(true)
}
