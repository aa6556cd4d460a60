//! `flow pr`

use std::path::{Path, PathBuf};

use clap::Args;
use truegreen_core::path_text;
use truegreen_core::paths;
use truegreen_engine::Engine;
use truegreen_flows::Flow;
use truegreen_flows::pr::{Options, Pr};

use super::Opening;
use crate::arguments::ProfileName;
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The feature's name, for the branch feat/NAME; or `Spec path: PATH Feature name: NAME`
    name: Vec<String>,
    /// The spec whose summary goes into the pull request [default: the one with the feature's name]
    #[arg(long, value_name = "PATH")]
    spec: Option<String>,
    /// The title of the commit and the pull request [default: feat: NAME]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The branch to merge into [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// The remote to push to [default: origin, or the only one]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Commit this file or folder although it would be left out; may be repeated
    #[arg(long, value_name = "PATH")]
    include: Vec<String>,
    /// Leave this file or folder out; may be repeated
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Which steps the gate includes
    #[arg(long, value_enum, default_value = "auto")]
    profile: ProfileName,
    /// Publish without asking, for scripts; accepts no finding
    #[arg(long)]
    yes: bool,
}

impl Opening for Arguments {
    fn workflow(self, folder: &Path) -> Result<Flow, Failure> {
        let Self { name, spec, title, base, remote, include, exclude, profile, yes } = self;
        let words = Options::from_words(&name.join(" "));
        let (root, here) = (
            Engine::open(folder)?.project().root().to_owned(),
            truegreen_engine::canonical(folder)?,
        );
        let from_root = |path: &String| {
            let tidy = paths::join("", &path_text::of(&here.join(path)));
            let whole = PathBuf::from("/").join(tidy);
            path_text::of(whole.strip_prefix(&root).unwrap_or(&whole))
        };
        let spec = spec.or(words.spec);
        let options = Options {
            name: words.name,
            spec: spec.map(|spec| if here.join(&spec).is_file() { from_root(&spec) } else { spec }),
            include: include.iter().map(from_root).collect(),
            exclude: exclude.iter().map(from_root).collect(),
            profile: profile.into(),
            title,
            base,
            remote,
            yes,
        };
        Ok(Pr::new(options).into())
    }
}
