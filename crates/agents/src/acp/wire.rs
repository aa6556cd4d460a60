//! The pipes to an agent, as the protocol's transport.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::sync::{Arc, OnceLock};

use agent_client_protocol::{ByteStreams, Client, ConnectTo};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

const MOST_MESSAGE_BYTES: u64 = 64 << 20;
const MOST_STRAY_BYTES: usize = 1 << 20;

/// Why an agent's output was no longer read.
pub(super) type Excess = Arc<OnceLock<&'static str>>;

/// Must be called within a runtime.
pub(super) fn connect(
    input: PipeWriter,
    output: PipeReader,
) -> io::Result<(impl ConnectTo<Client> + 'static, Excess)> {
    let ((messages, mut sink), excess) = (io::pipe()?, Excess::default());
    let found = Arc::clone(&excess);
    std::thread::spawn(move || {
        // The reason is known before the sink closes.
        if let Ok(Some(why)) = pass_messages_on(output, &mut sink) {
            _ = found.set(why);
        }
    });
    let (outgoing, incoming) = crate::platform::asynchronous(input, messages)?;
    Ok((ByteStreams::new(outgoing.compat_write(), incoming.compat()), excess))
}

/// Leaves out what is no message, such as a launcher's banner, and stops at the first excess.
fn pass_messages_on(output: PipeReader, sink: &mut PipeWriter) -> io::Result<Option<&'static str>> {
    let (mut output, mut line, mut stray) = (BufReader::new(output), Vec::new(), 0);
    while output.by_ref().take(MOST_MESSAGE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == MOST_MESSAGE_BYTES {
            return Ok(Some("one of its messages is over the limit of 64 MiB"));
        } else if line.trim_ascii_start().starts_with(b"{") {
            sink.write_all(String::from_utf8_lossy(&line).as_bytes())?;
        } else {
            stray += line.len();
        }
        if stray > MOST_STRAY_BYTES {
            return Ok(Some("what it prints is not the Agent Client Protocol"));
        }
        line.clear();
    }
    Ok(None)
}
