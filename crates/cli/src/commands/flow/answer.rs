//! `flow answer`: where the answer comes from.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use truegreen_core::decode;
use truegreen_flows::{MOST_REPLY_BYTES, Response};

use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A role's JSON reply, or a person's answer; without it, or with `-`, standard input is read
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the answer from a file
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// Say that no agent can be started for the role
    #[arg(long, value_name = "REASON", conflicts_with_all = ["text", "file"])]
    #[arg(num_args = 0..=1, default_missing_value = "the calling agent could not start one")]
    unavailable: Option<String>,
    /// Refuse the answer unless the run is at this request
    #[arg(long, value_name = "N")]
    pub request: Option<u32>,
}

impl Arguments {
    pub(super) fn response(self, folder: &Path) -> Result<Response, Failure> {
        if let Some(why) = self.unavailable {
            return Ok(Response::Unavailable(why));
        }
        let text = match (self.text.filter(|text| text != "-"), self.file) {
            (Some(text), _) => text,
            (None, Some(file)) => {
                let file = folder.join(file);
                read(std::fs::File::open(&file).map_err(|error| {
                    Failure::usage(format!("cannot read {}: {error}", file.display()), HINT)
                })?)?
            }
            (None, None) if std::io::stdin().is_terminal() => read(std::io::empty())?,
            (None, None) => read(std::io::stdin())?,
        };
        Ok(Response::Text(text))
    }
}

const HINT: &str = "give the answer as an argument, on standard input, or with --file";

fn read(source: impl Read) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    source.take(MOST_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let refusal = |message: &str| Failure::usage(message.to_owned(), HINT);
    match bytes.len() {
        0 => Err(refusal("no answer was given")),
        length if length > MOST_REPLY_BYTES => {
            Err(refusal("the answer is over the limit of 4 MiB"))
        }
        _ => decode(&bytes).ok_or_else(|| refusal("the answer is not text")),
    }
}
