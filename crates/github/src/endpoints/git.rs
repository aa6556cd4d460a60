//! Branches, commits, trees and blobs. Nothing is visible until a branch names it, so a commit arrives whole.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::encoded;
use crate::client::Creation;
use crate::{Client, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub tree: String,
    pub parents: Vec<String>,
    pub message: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Tree {
    #[serde(rename = "tree")]
    pub entries: Vec<TreeEntry>,
    /// Set past 100,000 entries or 7 MB.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct TreeEntry {
    pub path: String,
    /// `100644`, `100755`, `120000` for a link, or `160000` for a submodule.
    pub mode: String,
    pub sha: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewFile {
    pub path: String,
    pub content: Vec<u8>,
    pub is_executable: bool,
}

#[derive(Deserialize)]
struct Object {
    sha: String,
}

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

impl Client<'_> {
    /// The commit that `branch` is at; `None` if there is no such branch.
    pub fn branch_head(&self, branch: &str) -> Result<Option<String>> {
        match self.reference(branch) {
            // An empty repository has no branches, and says so with a conflict.
            Err(error) if error.status() == Some(409) => Ok(None),
            found => Ok(found?.map(|reference| reference.object.sha)),
        }
    }

    fn reference(&self, branch: &str) -> Result<Option<Reference>> {
        self.find(&format!("git/ref/heads/{}", encoded(branch)))
    }

    pub fn commit(&self, sha: &str) -> Result<Commit> {
        #[derive(Deserialize)]
        struct Reply {
            tree: Object,
            parents: Vec<Object>,
            message: String,
        }
        let Reply { tree, parents, message } =
            self.get(&format!("git/commits/{}", encoded(sha)))?;
        let parents = parents.into_iter().map(|parent| parent.sha).collect();
        Ok(Commit { tree: tree.sha, parents, message })
    }

    /// Everything under a tree, at any depth, but for the folders themselves.
    pub fn tree(&self, sha: &str) -> Result<Tree> {
        let mut tree: Tree = self.get(&format!("git/trees/{}?recursive=1", encoded(sha)))?;
        tree.entries.retain(|entry| entry.mode != "040000");
        Ok(tree)
    }

    pub fn blob(&self, sha: &str) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct Reply {
            content: String,
        }
        let path = format!("git/blobs/{}", encoded(sha));
        let content = self.get::<Reply>(&path)?.content.replace('\n', "");
        STANDARD.decode(content).map_err(|error| Error::bad_reply(&format!("GET {path}"), error))
    }

    /// The tree that is `base_tree` with `files` added or replaced. The same content gives the same id.
    pub fn create_tree(&self, base_tree: &str, files: &[NewFile]) -> Result<String> {
        let entries = files.iter().map(|file| self.entry(file)).collect::<Result<Vec<_>>>()?;
        Ok(self.post::<Object>("git/trees", json!({"base_tree": base_tree, "tree": entries}))?.sha)
    }

    /// In Base64 even for text, so that every byte arrives as it is.
    fn entry(&self, file: &NewFile) -> Result<Value> {
        let blob = json!({"content": STANDARD.encode(&file.content), "encoding": "base64"});
        let Object { sha } = self.post("git/blobs", blob)?;
        let mode = if file.is_executable { "100755" } else { "100644" };
        Ok(json!({"path": file.path, "mode": mode, "type": "blob", "sha": sha}))
    }

    pub fn create_commit(&self, commit: &Commit) -> Result<String> {
        let Commit { tree, parents, message } = commit;
        let body = json!({"message": message, "tree": tree, "parents": parents});
        Ok(self.post::<Object>("git/commits", body)?.sha)
    }

    /// Fails with [`Error::BranchExists`] if the branch is there at another commit.
    pub fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        let body = json!({"ref": format!("refs/heads/{branch}"), "sha": commit});
        let (Creation::Made(reference) | Creation::Found(reference)) =
            self.create("git/refs", body, || self.reference(branch))?;
        match reference.object.sha {
            found if found == commit => Ok(()),
            found => Err(Error::BranchExists { branch: branch.to_owned(), commit: found }),
        }
    }
}
