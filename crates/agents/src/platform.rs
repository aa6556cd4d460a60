//! Pipes that a runtime can wait on, which each operating system makes in its own way.

use std::io::{self, PipeReader, PipeWriter};

use tokio::io::{AsyncRead, AsyncWrite};

/// Must be called within a runtime.
#[cfg(unix)]
pub(crate) fn asynchronous(
    writer: PipeWriter,
    reader: PipeReader,
) -> io::Result<(impl AsyncWrite + Send, impl AsyncRead + Send)> {
    use tokio::net::unix::pipe::{Receiver, Sender};
    Ok((Sender::from_owned_fd(writer.into())?, Receiver::from_owned_fd(reader.into())?))
}

/// Windows cannot poll a pipe without a name, so each is used as a file, on a thread of its own.
#[cfg(windows)]
pub(crate) fn asynchronous(
    writer: PipeWriter,
    reader: PipeReader,
) -> io::Result<(impl AsyncWrite + Send, impl AsyncRead + Send)> {
    let file = |pipe: std::os::windows::io::OwnedHandle| tokio::fs::File::from_std(pipe.into());
    Ok((file(writer.into()), file(reader.into())))
}
