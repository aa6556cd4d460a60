//! The MCP server, on standard input and output.
//!
//! Only the protocol is async. A tool is a plain function on a thread of its own, and one that
//! runs steps does so in a worker process, which can be ended without ending the server.

mod call;
mod form;
mod reply;
mod runs;
mod schema;
mod server;
mod tool;
mod tools;
mod worker;

use std::io;
use std::path::Path;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use truegreen_system::Error::Interrupted;
use truegreen_system::process::catch_signals;

use self::call::Session;
use self::server::Server;
pub use self::worker::work;

/// Serves the project that `folder` is in, until the client leaves or a signal comes.
pub fn serve(folder: &Path) -> truegreen_engine::Result<()> {
    let session = Arc::new(Session::new(folder)?);
    let mut signals = catch_signals()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let ending = runtime.block_on(async {
        let signalled = tokio::task::spawn_blocking(move || signals.next());
        tokio::select! {
            served = converse(Server::new(Arc::clone(&session))) => Ok(served?),
            Ok(Some(signal)) = signalled => Err(Interrupted(signal).into()),
        }
    });
    session.runs.end_all();
    // A read of standard input cannot be called off, so it is not waited for.
    runtime.shutdown_background();
    ending
}

async fn converse(server: Server) -> io::Result<()> {
    match server.serve(rmcp::transport::stdio()).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        // A client may leave after `server/discover`, or without a word.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
