//! The pre-commit and pre-push checks, beside whatever hooks are there.
//!
//! A shell script gets a block of lines at its top. Any other hook is moved aside, and is called
//! by a script that has the block.

use std::ops::Range;
use std::path::{Path, PathBuf};

use truegreen_system::platform::modes;
use truegreen_system::{process::ask, real_path};

use super::draft::Draft;
use super::error::{Error, Result};
use super::part::{Item, Kind, Part, Present};
use super::program::quoted;
use super::site::Site;
use super::stamp;
use crate::Scope;

const HOOKS: [(&str, &str); 2] =
    [("pre-commit", include_str!("pre-commit.sh")), ("pre-push", include_str!("pre-push.sh"))];
const FIRST_LINE: &str = "# truegreen's check, which `truegreen uninstall` removes.\n";
/// What is left of a hook that we made, without its block.
const BARE: &str = "#!/bin/sh\n# Your own lines can go here.\n";
const FORWARD: &str = include_str!("forward.sh");

pub(super) fn items(site: &Site) -> Result<Vec<Item>> {
    let git = |arguments: &[&str]| ask(Path::new("git"), arguments, &site.project);
    let folder = truegreen_system::is_git_checkout(&site.project)
        .then(|| git(&["rev-parse", "--git-path", "hooks"]))
        .flatten()
        .ok_or_else(|| Error::NoRepository(site.project.clone()))?;
    let setting = git(&["config", "--show-scope", "core.hooksPath"]).unwrap_or_default();
    let is_shared = Path::new(&folder).is_absolute()
        && (setting.starts_with("global") || setting.starts_with("system"));
    let mut folder = real_path(&site.project.join(folder));
    if is_shared && site.scope == Scope::Local {
        return Err(Error::SharedGitHooks(folder));
    }
    // husky rewrites its `_` at every install, and hands the files above it to `sh`.
    let is_husky =
        folder.ends_with("_") && (folder.join("h").exists() || folder.ends_with(".husky/_"));
    if is_husky {
        folder.pop();
    }
    Ok(in_folder(&folder, is_husky))
}

pub(super) fn in_folder(folder: &Path, is_husky: bool) -> Vec<Item> {
    let hook = |(name, lines)| GitHook { file: folder.join(name), name, lines, is_husky };
    HOOKS.into_iter().map(|each| Item::new(Kind::GitHook, hook(each))).collect()
}

struct GitHook {
    file: PathBuf,
    name: &'static str,
    lines: &'static str,
    is_husky: bool,
}

impl GitHook {
    fn aside(&self) -> PathBuf {
        self.file.with_file_name(format!("{}-before-truegreen", self.name))
    }

    /// An install that was killed may have left the hook itself there.
    fn is_aside_taken(&self) -> bool {
        let content = |file: &Path| (file.read_link().ok(), std::fs::read(file).ok());
        self.aside().symlink_metadata().is_ok() && content(&self.aside()) != content(&self.file)
    }

    fn forwarder(&self) -> String {
        FORWARD.replace("@HOOK@", self.name)
    }

    /// Whether lines of shell can be added. A link may lead to a script that others use too.
    fn is_own_script(&self, text: &str) -> bool {
        let first = text.split_once('\n').and_then(|(first, _)| first.strip_prefix("#!"));
        let is_shell = |word: &str| {
            matches!(word.rsplit('/').next(), Some("sh" | "bash" | "dash" | "ksh" | "zsh"))
        };
        let runs = self
            .file
            .symlink_metadata()
            .is_ok_and(|found| found.is_file() && modes::may_run(&found));
        self.is_husky || (runs && first.is_some_and(|first| first.split(' ').any(is_shell)))
    }
}

impl Part for GitHook {
    fn file(&self) -> &Path {
        &self.file
    }

    fn inspect(&self, draft: &Draft) -> Result<Option<Present>> {
        let text = draft.read_lossily(&self.file)?.unwrap_or_default();
        Ok(block_in(&text).map(|block| {
            let lookup = text[block.clone()].split_once("command -v ");
            let program = lookup.and_then(|(_, rest)| shlex::Shlex::new(rest).next());
            Present { program, ..stamp::read(&text[block]) }
        }))
    }

    fn put(&self, draft: &mut Draft, program: &str) -> Result<()> {
        let lines = self.lines.replace("@PROGRAM@", &quoted(program));
        let block = stamp::stamped(&format!("{FIRST_LINE}{lines}"), &self.file);
        let with_block = |text: &str| {
            let place = block_in(text).unwrap_or_else(|| top_of(text)..top_of(text));
            [&text[..place.start], &block, &text[place.end..]].concat()
        };
        match draft.read(&self.file) {
            Ok(None) if !self.file.is_symlink() => {
                draft.write_with_mode(&self.file, with_block(BARE), 0o777)
            }
            Ok(Some(text)) if block_in(&text).is_some() || self.is_own_script(&text) => {
                draft.write(&self.file, with_block(&text))
            }
            _ if self.is_aside_taken() => Err(Error::InTheWay(self.aside())),
            _ => {
                draft.displace(&self.file, self.aside(), with_block(&self.forwarder()));
                Ok(())
            }
        }
    }

    fn remove(&self, draft: &mut Draft) -> Result<()> {
        let mut text = draft.read(&self.file)?.unwrap_or_default();
        text.replace_range(block_in(&text).unwrap_or_default(), "");
        if text == self.forwarder() && self.aside().symlink_metadata().is_ok() {
            draft.move_back(self.aside(), &self.file);
            Ok(())
        } else if text == BARE || text == self.forwarder() {
            draft.delete(&self.file)
        } else {
            draft.write(&self.file, text)
        }
    }
}

/// Each whole line of `text`, with the offset at which it ends.
fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line, *end))
    })
}

/// Through its stamp; or to the end, where that was edited away.
fn block_in(text: &str) -> Option<Range<usize>> {
    let start = text.find(FIRST_LINE.trim_end())?;
    let stamp = lines(&text[start..]).find(|(line, _)| stamp::is_stamp(line));
    Some(start..stamp.map_or(text.len(), |(_, end)| start + end))
}

/// Before any line that could end the script; but after `husky.sh`, which starts it a second time.
fn top_of(text: &str) -> usize {
    let is_preface = |line: &str| {
        line.ends_with('\n')
            && (line.starts_with("#!") || line.starts_with(". ") && line.contains("husky.sh"))
    };
    let head = lines(text).take_while(|(line, _)| {
        is_preface(line) || line.trim().is_empty() || line.starts_with('#')
    });
    head.filter(|(line, _)| is_preface(line)).last().map_or(0, |(_, end)| end)
}
