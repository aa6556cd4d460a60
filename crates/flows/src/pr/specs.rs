//! The spec whose summary goes into the body.

use super::files::Files;
use crate::spec::{self, Located, Spec};
use crate::{Desk, Error, Result};

pub(super) fn named(desk: &Desk<'_>, wanted: &str) -> Result<Spec> {
    match spec::locate(desk.root(), wanted)? {
        Located::Found(spec) if spec.path.is_some() => Ok(spec),
        Located::Choice(paths) => {
            let hint = format!("give one of these paths: {}", paths.join(", "));
            Err(Error::new("spec", format!("{wanted:?} names no one spec"), hint))
        }
        _ => Err(Error::new("spec", format!("there is no spec at {wanted:?}"), "check the path")),
    }
}

/// The newest that has the feature's name, or else the only one that the `work` touches.
pub(super) fn of_feature(desk: &Desk<'_>, name: &str, work: &Files) -> Option<Spec> {
    let pass_over = |error| desk.note(format!("a spec was passed over: {error}"));
    let specs = match spec::locate(desk.root(), "").map_err(pass_over).ok()? {
        Located::Found(spec) => vec![Ok(spec)],
        Located::Choice(paths) => paths.iter().map(|path| Spec::read(desk.root(), path)).collect(),
        Located::Nothing => Vec::new(),
    };
    let mut specs: Vec<Spec> =
        specs.into_iter().filter_map(|it| it.map_err(pass_over).ok()).collect();
    let name = spec::slug(name)?;
    if let Some(named) = specs.iter().position(|spec| spec.name == name) {
        return Some(specs.swap_remove(named));
    }
    specs.retain(|spec| spec.path.as_ref().is_some_and(|path| work.contains_key(path)));
    specs.pop().filter(|_| specs.is_empty())
}
