//! What a tool gives back: a document for programs with a short text beside it, or why not.

use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use truegreen_core::{SCHEMA, plain};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reply<Document = Value> {
    pub document: Document,
    pub text: String,
}

impl<Document> Reply<Document> {
    pub(super) fn map<Other>(self, change: impl FnOnce(Document) -> Other) -> Reply<Other> {
        Reply { document: change(self.document), text: self.text }
    }

    pub(super) fn into_json(self) -> Reply
    where
        Document: Serialize,
    {
        self.map(|document| json!(document))
    }
}

// A document with the version that every one carries.
#[derive(Serialize, JsonSchema)]
pub(super) struct Versioned<T> {
    schema: u32,
    #[serde(flatten)]
    content: T,
}

impl<T> Reply<Versioned<T>> {
    pub(super) fn versioned(content: T, text: String) -> Self {
        Self { document: Versioned { schema: SCHEMA, content }, text }
    }
}

/// Why the tool did not do its work.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}\nhint: {hint}")]
pub(super) struct Failure {
    /// The kind of error, which programs may rely on.
    code: String,
    message: String,
    /// What to try next.
    hint: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Failed {
    error: Failure,
}

impl Failure {
    pub(super) fn new(code: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), hint: hint.into() }
    }

    pub(super) fn is(&self, code: &str) -> bool {
        self.code == code
    }
}

impl From<truegreen_flows::Error> for Failure {
    fn from(error: truegreen_flows::Error) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

impl From<truegreen_engine::Error> for Failure {
    fn from(error: truegreen_engine::Error) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

/// Why a call ends with no reply.
pub(super) enum Halt {
    Failed(Failure),
    /// The client is to show a form, and call again with the answer.
    ForInput(Box<InputRequiredResult>),
}

impl<Cause: Into<Failure>> From<Cause> for Halt {
    fn from(cause: Cause) -> Self {
        Self::Failed(cause.into())
    }
}

pub(super) fn response(answer: Result<Reply, Halt>) -> CallToolResponse {
    let is_error = answer.is_err();
    let reply = match answer {
        Ok(reply) => reply,
        Err(Halt::Failed(error)) => {
            let text = error.to_string();
            Reply::versioned(Failed { error }, text).into_json()
        }
        Err(Halt::ForInput(request)) => return (*request).into(),
    };
    let mut result = CallToolResult::success(vec![ContentBlock::text(plain(&reply.text))]);
    result.structured_content = Some(reply.document);
    result.is_error = Some(is_error);
    result.into()
}
