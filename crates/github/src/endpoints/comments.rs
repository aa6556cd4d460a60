//! Comments on a pull request.

use serde::Deserialize;
use serde_json::json;

use crate::{Account, Client, Result};

#[derive(Deserialize)]
struct Comment {
    id: u64,
    #[serde(default)]
    body: String,
    user: Option<Account>,
}

impl Client<'_> {
    /// Rewrites the comment that begins with `marker`, or else adds it. Never makes a second one.
    pub fn keep_comment(&self, pull: u64, marker: &str, text: &str) -> Result<()> {
        let (path, body) = (format!("issues/{pull}/comments"), format!("{marker}\n{text}"));
        let look_up = || self.marked_comment(&path, marker);
        match look_up()? {
            Some(comment) if comment.body == body => Ok(()),
            Some(comment) => {
                self.patch(&format!("issues/comments/{}", comment.id), json!({"body": body}))
            }
            None => self.create(&path, json!({"body": body}), look_up).map(drop),
        }
    }

    /// Anybody can copy the marker into a comment of theirs, and could edit it after we have.
    fn marked_comment(&self, path: &str, marker: &str) -> Result<Option<Comment>> {
        for comment in self.all::<Comment>(path)? {
            if let Some(author) = comment.user.as_ref().filter(|_| comment.body.starts_with(marker))
                && (author.is_bot() || self.may_write(author)?)
            {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }
}
