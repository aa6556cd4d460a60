//! Remakes a `node_modules` for a scratch tree that cannot be mounted at the project's path.
//!
//! Installed packages are linked where they are. Links to the project's own packages, as
//! workspaces make them, are pointed at the scratch tree's copies.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::platform::{links, names};

/// Returns how an installed package still reaches the working tree's code, if one does.
pub(super) fn mirror(
    original: &Path,
    place: &Path,
    project: &Path,
    tree: &Path,
) -> Result<Option<String>> {
    let mut mirror = Mirror { project, tree, own: Vec::new(), installed: Vec::new() };
    mirror.folder(original, place, "")?;
    Ok(mirror.leak())
}

struct Mirror<'a> {
    project: &'a Path,
    tree: &'a Path,
    own: Vec<String>,
    installed: Vec<(String, PathBuf)>,
}

impl Mirror<'_> {
    fn folder(&mut self, original: &Path, place: &Path, scope: &str) -> Result<()> {
        fs_err::create_dir(place)?;
        for found in fs_err::read_dir(original)? {
            let found = found?;
            let name = format!("{scope}{}", found.file_name().to_string_lossy());
            let (from, to) = (found.path(), place.join(found.file_name()));
            let Ok(target) = names::canonical(&from) else { continue };
            let inside = target.strip_prefix(self.project).ok();
            match inside.filter(|inside| !inside.iter().any(|part| part == "node_modules")) {
                Some(inside) => {
                    links::create(self.tree.join(inside), to)?;
                    self.own.push(name);
                }
                None if matches!(name.as_str(), ".cache" | ".vite" | ".vite-temp") => {}
                None if scope.is_empty()
                    && target.is_dir()
                    && (name == ".bin" || name.starts_with('@')) =>
                {
                    self.folder(&from, &to, &format!("{name}/"))?;
                }
                // pnpm's launchers find their package from their own place.
                None if found.file_type()?.is_file() => _ = fs_err::copy(from, to)?,
                None => {
                    links::create(&target, to)?;
                    self.installed.push((name, target));
                }
            }
        }
        Ok(())
    }

    /// An installed package resolves its imports from where it really is, among the old links.
    fn leak(&self) -> Option<String> {
        self.own.first()?;
        self.installed.iter().find_map(|(name, folder)| {
            let manifest = std::fs::read(folder.join("package.json")).ok()?;
            let manifest: serde_json::Value = serde_json::from_slice(&manifest).ok()?;
            let needs = |own: &&String| {
                ["dependencies", "peerDependencies"]
                    .iter()
                    .any(|kind| manifest[kind].get(own).is_some())
            };
            let own = self.own.iter().find(needs)?;
            Some(format!("the installed package {name} loads {own} from the working tree"))
        })
    }
}
