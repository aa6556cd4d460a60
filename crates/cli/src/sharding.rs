//! The flags that split a check over several machines.

use std::path::{Path, PathBuf};

use clap::Args;
use truegreen_engine::{CheckOptions, Shard};

#[derive(Args)]
pub(crate) struct ShardArguments {
    /// Run part I of N, counting from 1; its JSON is for --merge
    #[arg(long, value_name = "I/N", conflicts_with = "reuse")]
    shard: Option<Shard>,
    /// Judge the shards' JSON files together; runs no step
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["shard", "reuse", "dry_run"])]
    merge: Vec<PathBuf>,
}

impl ShardArguments {
    /// The default options, with these flags. Paths start at `folder`.
    pub(crate) fn options(&self, folder: &Path) -> CheckOptions {
        let merge = self.merge.iter().map(|file| folder.join(file)).collect();
        CheckOptions { shard: self.shard, merge, ..CheckOptions::default() }
    }
}
