//! A private repository that holds one revision of someone else's, byte for byte.
//!
//! Git runs here without the user's settings, and no attribute of the files may convert them.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;

use super::{Git, succeed, trimmed};
use crate::{Entry, Result, Snapshot, remove_tree};

const AS_THEY_ARE: &str = "* -text -filter -ident -working-tree-encoding\n";

pub struct Vault(Git);

/// Contents on their way into a vault.
#[derive(Default)]
pub struct Intake(Vec<u8>);

impl Intake {
    pub fn add(&mut self, size: u64, content: impl Read) -> io::Result<()> {
        write!(self.0, "blob\ndata {size}\n")?;
        match io::copy(&mut content.take(size), &mut self.0)? == size {
            true => Ok(()),
            false => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

impl Vault {
    pub fn open(folder: &Path) -> Self {
        Self(Git::at(folder.to_owned()))
    }

    /// An empty one, in place of whatever is at `folder`, for ids as long as `id`.
    pub fn create(folder: &Path, id: &str) -> Result<Self> {
        remove_tree(folder)?;
        Self::init(folder, id)
    }

    /// Makes `folder` a repository that ignores all in it, by a rule that only Git itself reads.
    pub fn blind(folder: &Path) -> Result<()> {
        let rule = folder.join(".git/everything");
        Self::init(folder, "")?
            .run(&["config", "core.excludesFile", &rule.to_string_lossy()], [])?;
        Ok(fs_err::write(rule, "*\n")?)
    }

    fn init(folder: &Path, id: &str) -> Result<Self> {
        fs_err::create_dir_all(folder.join(".git/info"))?;
        let vault = Self::open(folder);
        let format = if id.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        vault.run(&["init", "--quiet", "--template=", "--initial-branch=main", format], [])?;
        fs_err::write(folder.join(".git/info/attributes"), AS_THEY_ARE)?;
        Ok(vault)
    }

    /// A new one that holds `commit` of `source`, without its history.
    pub fn copy_of(source: &Git, commit: &str, folder: &Path) -> Result<Self> {
        let vault = Self::create(folder, commit)?;
        let objects = source.bytes(&["rev-list", "--objects", "--no-walk", commit], Vec::new())?;
        // A pack is written in its own repository and moved, which fails across file systems.
        let pack = source.bytes(&["pack-objects", "--quiet", "--stdout"], objects)?;
        vault.run(&["index-pack", "--stdin"], pack)?;
        fs_err::write(folder.join(".git/shallow"), format!("{commit}\n"))?;
        vault.run(&["update-ref", "HEAD", commit], [])?;
        Ok(vault)
    }

    /// Stores the contents, under ids that Git works out.
    pub fn take_in(&self, intake: Intake) -> Result<()> {
        self.run(&["fast-import", "--quiet"], intake.0).map(drop)
    }

    /// Those of `ids` that name nothing here.
    pub fn lacking<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let questions: String = ids.flat_map(|id| [id, "\n"]).collect();
        let answers = self.run(&["cat-file", "--batch-check"], questions)?;
        Ok(answers.lines().filter_map(|it| it.strip_suffix(" missing")).map(Into::into).collect())
    }

    /// Makes `entries` the revision that it holds, and returns the id of their tree.
    pub fn seal(&self, entries: &BTreeMap<String, Entry>) -> Result<String> {
        self.run(&["read-tree", "--empty"], [])?;
        let tree = self.tree_with(entries)?;
        let commit = self.run(&["commit-tree", "-m", "Snapshot", &tree], [])?;
        self.run(&["update-ref", "HEAD", &commit], [])?;
        Ok(tree)
    }

    /// The id of the tree that it holds. Fails if any content no longer fits its id.
    pub fn verified_tree(&self) -> Result<String> {
        self.run(&["rev-list", "--quiet", "--verify-objects", "HEAD"], [])?;
        self.run(&["rev-parse", "HEAD^{tree}"], [])
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.0.snapshot_of("HEAD")
    }

    /// `None` for content that is absent, or longer than `most`.
    pub fn read(&self, id: &str, most: u64) -> Result<Option<Vec<u8>>> {
        self.0.blob(id, most)
    }

    /// Makes `folder` a repository of its own, with the revision checked out.
    pub fn check_out(&self, folder: &Path) -> Result<()> {
        let copy = Self::copy_of(&self.0, &self.run(&["rev-parse", "HEAD"], [])?, folder)?;
        copy.run(&["read-tree", "-u", "--reset", "HEAD"], []).map(drop)
    }

    /// Stores `content`, and returns its id.
    pub fn store(&self, content: &[u8]) -> Result<String> {
        self.run(&["hash-object", "-w", "--stdin"], content)
    }

    /// The id of the revision's tree with `changes` made to it. The revision stays as it is.
    pub fn changed_tree(&self, changes: &BTreeMap<String, Entry>) -> Result<String> {
        self.run(&["read-tree", "HEAD"], [])?;
        self.tree_with(changes)
    }

    /// What `git apply` needs to turn the revision into `tree`.
    pub fn patch_to(&self, tree: &str) -> Result<Vec<u8>> {
        succeed(self.command(&["diff-tree", "--patch", "--binary", "HEAD", tree]), Vec::new())
    }

    /// Commits `tree` to a new branch of the repository that this is a copy of, as its user.
    /// The working tree, the index and HEAD there stay as they are.
    pub fn give_back(&self, tree: &str, to: &Git, branch: &str, message: &str) -> Result<String> {
        let parent = self.run(&["rev-parse", "HEAD"], [])?;
        let new = format!("{tree}\n^{parent}^{{tree}}\n").into_bytes();
        let pack = succeed(self.command(&["pack-objects", "--quiet", "--revs", "--stdout"]), new)?;
        to.bytes(&["unpack-objects", "-q"], pack)?;
        let commit = trimmed(&to.bytes(&["commit-tree", "-p", &parent, tree], message.into())?);
        to.text(&["update-ref", &format!("refs/heads/{branch}"), &commit, ""])?;
        Ok(commit)
    }

    fn tree_with(&self, entries: &BTreeMap<String, Entry>) -> Result<String> {
        let listing = super::export::index_listing(entries.iter().map(|(path, it)| (&**path, it)));
        self.run(&["update-index", "-z", "--index-info"], listing)?;
        self.run(&["write-tree"], [])
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.0.command(arguments);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "truegreen");
            command.env(format!("GIT_{role}_EMAIL"), "");
        }
        command
    }

    fn run(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Result<String> {
        Ok(trimmed(&succeed(self.command(arguments), input.into())?))
    }
}
