//! Project paths: from the project's root, with forward slashes. The root is the empty string.

use globset::{Glob, GlobBuilder};

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A path, and each folder above it up to the root.
pub fn and_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| folder(path)))
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The path in a `file://` URL, still encoded. The slash before a Windows drive is no part of it.
pub fn in_url(url: &str) -> Option<&str> {
    let path = url.strip_prefix("file://")?;
    Some(if matches!(path.as_bytes(), [b'/', _, b':', b'/', ..]) { &path[1..] } else { path })
}

/// A glob over paths, in which only `**` crosses a slash.
pub fn glob(text: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).build()
}

/// Joins two paths, resolving `.` and `..`. A way out of the root is kept.
pub fn join(folder: &str, relative: &str) -> String {
    let mut joined = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if joined.last().is_some_and(|last| *last != "..") => _ = joined.pop(),
            _ => joined.push(part),
        }
    }
    joined.join("/")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_gives_its_path_on_any_system() {
        assert_eq!(super::in_url("file:///shop/a.js"), Some("/shop/a.js"));
        assert_eq!(super::in_url("file:///C:/shop/a.js"), Some("C:/shop/a.js"));
        assert_eq!(super::in_url("node:fs"), None);
    }

    #[test]
    fn joining_resolves_dots_and_keeps_a_way_out() {
        for (folder, relative, joined) in
            [("", "a", "a"), ("a/b", "./../c/", "a/c"), ("a", "../../b", "../b")]
        {
            assert_eq!(super::join(folder, relative), joined);
        }
    }
}
