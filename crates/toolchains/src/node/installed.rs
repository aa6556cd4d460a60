//! Tells one installation of Node and its packages from another.

use std::path::Path;

use crate::layout::{self, Folder};

/// What each package manager rewrites as it installs. Bun has only its lock file.
const MARKERS: [&str; 7] = [
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
    "node_modules/.pnpm/lock.yaml",
    "node_modules/.yarn-integrity",
    "node_modules/.yarn-state.yml",
    ".pnp.cjs",
    "bun.lock",
];

pub(super) fn stamp(folder: &Folder<'_>) -> String {
    // A person installs again to mend something. CI does it in every job, which changes nothing.
    let of_marker =
        if folder.machine.var("CI").is_some() { by_content } else { layout::file_stamp };
    let installed = folder.upwards().into_iter().flat_map(|above| {
        let modules = above.join("node_modules");
        let markers = MARKERS.map(|marker| above.join(marker));
        markers.iter().chain([&modules]).for_each(|path| folder.machine.consult(path));
        let names = layout::listing(&modules).into_iter().filter(|name| !name.starts_with('.'));
        names.chain(markers.map(|marker| of_marker(&marker)))
    });
    let node = folder.machine.which("node").map(|node| layout::file_stamp(&node));
    truegreen_core::digest(installed.chain(node))
}

/// Without the date that pnpm adds.
fn by_content(marker: &Path) -> String {
    let text = std::fs::read_to_string(marker).unwrap_or_default();
    truegreen_core::digest(text.lines().filter(|line| !line.contains("prunedAt")))
}
