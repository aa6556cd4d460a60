//! Any program as an agent: the prompt on its input, and the reply on its output.

use std::io::{PipeReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use truegreen_core::decode;
use truegreen_flows::{Fault, Turn};
use truegreen_system::process::Talk;

use crate::process::{self, MOST_REPLY_BYTES, crashed};

/// A daemon that has left the group may hold the output open for ever.
const WAIT_FOR_THE_REST: Duration = Duration::from_secs(2);

pub(crate) fn ask(line: &str, model: Option<&str>, turn: &Turn<'_>) -> Result<String, Fault> {
    let model = model.map(|model| ("TRUEGREEN_MODEL".to_owned(), model.to_owned()));
    let Talk { mut input, output, running } = process::start(line, model.as_slice(), turn)?;
    let prompt = turn.prompt_with_history();
    // A program need not read its prompt.
    thread::spawn(move || _ = input.write_all(prompt.as_bytes()));
    let pieces = pieces_of(output);

    let finished = running.finish(turn.time_limit).map_err(crashed)?;
    let rest = std::iter::from_fn(|| pieces.recv_timeout(WAIT_FOR_THE_REST).ok());
    let reply = rest.collect::<Vec<_>>().concat();
    match finished.exit_code {
        _ if reply.len() > MOST_REPLY_BYTES => Err(process::too_long()),
        None => Err(process::timed_out(turn)),
        Some(0) => Ok(decode(&reply).unwrap_or_else(|| String::from_utf8_lossy(&reply).into())),
        Some(code) => Err(process::ended(code, turn)),
    }
}

/// Just past the limit the pipe is closed, which ends a program that goes on printing.
fn pieces_of(output: PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut output, mut buffer) = (output.take(MOST_REPLY_BYTES as u64 + 1), [0; 8192]);
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            _ = sender.send(buffer[..length].to_vec());
        }
    });
    receiver
}
