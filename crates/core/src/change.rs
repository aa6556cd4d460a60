//! The files that differ between the base and the tree under check.

/// One file that differs. Paths start at the project's root and use forward slashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileChange {
    Added(String),
    Deleted(String),
    Edited(String),
    /// Moved, with or without edits.
    Renamed {
        from: String,
        to: String,
    },
}

impl FileChange {
    /// The file's path at the base.
    pub fn before(&self) -> Option<&str> {
        match self {
            Self::Added(_) => None,
            Self::Deleted(path) | Self::Edited(path) | Self::Renamed { from: path, .. } => {
                Some(path)
            }
        }
    }

    /// The file's path in the tree under check.
    pub fn after(&self) -> Option<&str> {
        match self {
            Self::Deleted(_) => None,
            Self::Added(path) | Self::Edited(path) | Self::Renamed { to: path, .. } => Some(path),
        }
    }

    /// Where the file is now, or else where it was.
    pub fn path(&self) -> &str {
        let (Self::Added(path)
        | Self::Deleted(path)
        | Self::Edited(path)
        | Self::Renamed { to: path, .. }) = self;
        path
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    pub files: Vec<FileChange>,
}

impl Change {
    /// Each file's path at the base and then its path now, so an edited file comes twice.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|file| [file.before(), file.after()]).flatten()
    }

    /// The old and the new path of each file that moved.
    pub fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter_map(|file| match file {
            FileChange::Renamed { from, to } => Some((from.as_str(), to.as_str())),
            _ => None,
        })
    }

    /// Where a file of the base is now.
    pub fn follow<'a>(&'a self, base_path: &'a str) -> &'a str {
        self.moves().find(|(from, _)| *from == base_path).map_or(base_path, |(_, to)| to)
    }
}

/// The files of one side of a change, wherever they are kept.
pub trait Files: Sync {
    /// Every path, sorted.
    fn paths(&self) -> &[String];

    /// A file's text, decoded and without a byte-order mark. `None` when the file is absent,
    /// binary, or over the size limit for analysis.
    fn text(&self, path: &str) -> Option<String>;

    /// The paths below a folder.
    fn under(&self, folder: &str) -> &[String] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let paths = &self.paths()[self.paths().partition_point(|path| *path < prefix)..];
        &paths[..paths.partition_point(|path| path.starts_with(&prefix))]
    }

    fn contains(&self, path: &str) -> bool {
        self.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }
}

/// Files held in memory.
#[derive(Debug, Clone, Default)]
pub struct MemoryFiles {
    paths: Vec<String>,
    texts: Vec<String>,
}

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let sorted: std::collections::BTreeMap<String, String> =
            files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        let (paths, texts) = sorted.into_iter().unzip();
        Self { paths, texts }
    }
}

impl Files for MemoryFiles {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        let index = self.paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?;
        Some(self.texts[index].clone())
    }
}
