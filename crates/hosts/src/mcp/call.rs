//! One call of a tool, and what lasts between calls.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, ProgressNotificationParam};
use rmcp::service::RequestContext;
use serde_json::Value;
use tokio::runtime::Handle;
use truegreen_engine::Engine;

use super::form::OpenForms;
use super::runs::Runs;

pub(super) struct Session {
    pub folder: PathBuf,
    pub runs: Runs,
    pub forms: OpenForms,
}

impl Session {
    pub(super) fn new(folder: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        Ok(Self { runs: Runs::new(&folder)?, forms: OpenForms::default(), folder })
    }
}

pub(super) struct Call {
    pub session: Arc<Session>,
    pub request: CallToolRequestParams,
    pub context: RequestContext<RoleServer>,
    pub runtime: Handle,
    pub began: Instant,
}

impl Call {
    pub(super) fn new(
        session: Arc<Session>,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Self {
        Self { session, request, context, runtime: Handle::current(), began: Instant::now() }
    }

    /// Opened anew for each call, as the folder may have become a project since the last.
    pub(super) fn engine(&self) -> truegreen_engine::Result<Engine> {
        Engine::open(&self.session.folder)
    }

    pub(super) fn arguments(&self) -> Value {
        self.request.arguments.clone().unwrap_or_default().into()
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.context.ct.is_cancelled()
    }

    /// Tells a client that asked for it how the work is going. `count` must rise each time.
    pub(super) fn tell_progress(&self, count: u32, message: &str) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        let news = ProgressNotificationParam::new(token, count.into()).with_message(message);
        _ = self.runtime.block_on(self.context.peer.notify_progress(news));
    }
}
