//! Subversion. Only the working copy's own revision is on the disk; any other takes the server.

use std::collections::BTreeMap;
use std::path::Path;

use truegreen_core::digest;

use super::program::{some_text, word};
use super::xml::Element;
use super::{History, Kind, Program, Revision, Sight, System};
use crate::platform::user;
use crate::{Result, os_path, remove_tree};

pub(super) const KIND: Kind = Kind {
    name: "Subversion",
    program: "svn",
    markers: &[".svn/wc.db", ".svn/pristine"],
    preset: None,
    ignore_files: &["svn:ignore", "svn:global-ignores"],
    open: |svn| Box::new(Subversion(svn.with_flags(&["--non-interactive"]))),
};

struct Subversion(Program);

/// An id taken apart. The server's are `7`, or `7@trunk` for another path than the working copy's.
/// A working copy's is `7+digest`, or `5:7+digest` when its files are at several revisions. It is
/// never a bare number, since committing a deletion leaves every other file's number as it was.
struct Id<'a> {
    lowest: u64,
    highest: u64,
    path: Option<&'a str>,
}

impl<'a> Id<'a> {
    fn of(id: &'a str) -> Option<Self> {
        let (numbers, path) = id.split_once('@').map_or((id, None), |(it, path)| (it, Some(path)));
        let numbers = numbers.split('+').next()?;
        let (lowest, highest) = numbers.split_once(':').unwrap_or((numbers, numbers));
        Some(Self { lowest: lowest.parse().ok()?, highest: highest.parse().ok()?, path })
    }
}

impl Subversion {
    /// Each path, with what is said of it.
    fn status(&self, with: impl Fn(&str, &Element) -> Option<String>) -> Result<Vec<String>> {
        let status = self.0.xml(&["status", "--xml", "-v", "--no-ignore", "--ignore-externals"])?;
        let entries = status.all("entry").into_iter();
        Ok(entries.filter_map(|it| with(it.get("path"), it.all("wc-status").first()?)).collect())
    }

    fn info(&self, item: &str) -> Result<String> {
        Ok(self.0.text(&["info", "--show-item", item])?.trim().to_owned())
    }

    /// A refusal means "no such thing" only from a server that answers.
    fn ask_server(&self, arguments: &[&str]) -> Result<Option<String>> {
        let answer = self.0.maybe(arguments)?;
        if answer.is_none() {
            self.0.text(&["info", "-rHEAD"])?;
        }
        Ok(answer)
    }

    fn id<'a>(&self, id: &'a str) -> Result<Id<'a>> {
        Id::of(id).ok_or_else(|| self.0.failure(&["info"], &format!("{id} is no revision")))
    }

    /// The revision and the target that name `id` to the server.
    fn address(&self, id: &str) -> Result<[String; 2]> {
        let Id { highest, path, .. } = self.id(id)?;
        let target = path.map_or(".".to_owned(), |path| format!("^/{path}@{highest}"));
        Ok([format!("-r{highest}"), target])
    }

    fn is_current(&self, id: &str) -> Result<bool> {
        Ok(self.current()?.as_deref() == Some(id))
    }

    /// `BASE` also holds what has been copied or moved since, in place of what was there.
    fn export_base(&self, id: &str, folder: &Path) -> Result<()> {
        let svn = self.0.patient();
        svn.text(&["export", "-q", "--ignore-externals", "-rBASE", ".", &word(folder)])?;
        let that_are = |item: &str| {
            self.status(|path, state| (state.get("item") == item).then(|| path.to_owned()))
        };
        for path in that_are("added")? {
            remove_tree(&os_path(folder, &path))?;
        }
        for path in that_are("replaced")? {
            let (file, highest) = (os_path(folder, &path), self.id(id)?.highest);
            let url = format!("{}/{}@{highest}", self.info("url")?, path.replace('%', "%25"));
            remove_tree(&file)?;
            svn.text(&["export", "-q", "--ignore-externals", &url, &format!("{}@", word(&file))])?;
        }
        Ok(())
    }

    fn log(&self, selection: &[&str]) -> Result<Vec<Revision>> {
        let log = self.0.xml(&[&["log", "--xml"], selection].concat())?;
        let revisions = log.all("logentry").into_iter().map(|entry| Revision {
            id: entry.get("revision").to_owned(),
            parents: Vec::new(),
            author: entry.text_of("author").to_owned(),
            may_be_shared: true,
            subject: entry.text_of("msg").lines().next().unwrap_or_default().to_owned(),
        });
        Ok(revisions.collect())
    }

    /// The latest revision of `path` that was merged into the branch, or else the branch's first.
    fn fork_from(&self, path: &str, head: &str) -> Result<Option<String>> {
        let highest = self.id(head)?.highest;
        let branch = format!("{}@{highest}", self.info("url")?);
        let merged = self.0.maybe(&[
            "mergeinfo",
            &format!("^/{path}@{highest}"),
            &branch,
            "--show-revs=merged",
        ])?;
        let numbers = merged.iter().flat_map(|it| it.lines()).map(|it| it.trim_matches(['r', '*']));
        if let Some(latest) = numbers.filter_map(|number| number.parse::<u64>().ok()).max() {
            return Ok(Some(format!("{latest}@{path}")));
        }
        let first = self.log(&["--stop-on-copy", "-l1", &format!("-r0:{highest}"), &branch])?;
        Ok(first.into_iter().next().map(|revision| revision.id))
    }
}

impl System for Subversion {
    fn current(&self) -> Result<Option<String>> {
        let versioned = self.status(|path, state| {
            let is_own = state.get("copied").is_empty() && state.get("file-external").is_empty();
            let number: u64 = state.get("revision").parse().ok().filter(|_| is_own)?;
            Some(format!("{number} {}{path}", state.get("switched")))
        })?;
        let numbers = versioned.iter().filter_map(|it| it.split(' ').next()?.parse::<u64>().ok());
        let range = match numbers.clone().min().zip(numbers.max()) {
            None | Some((_, 0)) => return Ok(None),
            Some((lowest, highest)) if lowest == highest => highest.to_string(),
            Some((lowest, highest)) => format!("{lowest}:{highest}"),
        };
        let held = digest(versioned.iter().chain([&self.info("relative-url")?]));
        Ok(Some(format!("{range}+{}", &held[..8])))
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        if self.is_current(revision)? {
            return self.export_base(revision, folder);
        }
        let Id { lowest, highest, .. } = self.id(revision)?;
        if lowest != highest {
            return Err(self
                .0
                .failure(&["export"], &format!("the mix of revisions {revision} is gone")));
        }
        let [revision, target] = self.address(revision)?;
        let export = ["export", "-q", "--ignore-externals", &revision, &target, &word(folder)];
        self.0.patient().text(&export).map(drop)
    }

    fn sight(&self) -> Result<Sight> {
        let ignored = self.status(|path, state| {
            let is_external = !state.get("file-external").is_empty();
            (is_external || matches!(state.get("item"), "ignored" | "external"))
                .then(|| path.to_owned())
        });
        ignored.map(Sight::AllBut)
    }

    fn fingerprint(&self, revision: &str) -> Result<String> {
        let info = self.0.xml(&["info", "--xml"])?;
        // What a working copy held must still be found after a switch.
        let url = if revision.contains('+') { "" } else { info.text_of("url") };
        Ok([revision, info.text_of("uuid"), url].join(" "))
    }

    fn ignore_properties(&self, revision: Option<&str>) -> Result<BTreeMap<String, String>> {
        let address = match revision {
            None => Vec::new(),
            Some(id) if self.is_current(id)? => vec!["-rBASE".to_owned()],
            Some(id) => self.address(id)?.into(),
        };
        let list = ["proplist", "--xml", "-v", "-R"].into_iter();
        let listed = self
            .0
            .patient()
            .xml(&Vec::from_iter(list.chain(address.iter().map(String::as_str))))?;
        // Targets come as relative paths, absolute paths or addresses, as the revision has it.
        let top = match address.as_slice() {
            [revision, target] => self.0.text(&["info", "--show-item", "url", revision, target])?,
            _ => word(&self.0.root),
        };
        let mut lists = BTreeMap::new();
        for target in listed.all("target") {
            let path = target.get("path");
            let folder = path.strip_prefix(top.trim_end()).unwrap_or(path).replace("%20", " ");
            let folder = Path::new(if folder == "." { "" } else { folder.trim_start_matches('/') });
            for property in target.all("property") {
                if KIND.ignore_files.contains(&property.get("name")) {
                    lists.insert(word(&folder.join(property.get("name"))), property.text.clone());
                }
            }
        }
        Ok(lists)
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Subversion {
    /// A number, a keyword, a `{date}`, or a path such as `^/trunk`.
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        let Some(head) = self.current()? else { return Ok(None) };
        match name.strip_prefix("^/") {
            _ if name == "BASE" || name == head => Ok(Some(head)),
            _ if name.contains(['+', '@']) => Ok(Id::of(name).map(|_| name.to_owned())),
            Some(_) if self.ask_server(&["info", name])?.is_none() => Ok(None),
            Some(_) if self.info("relative-url")? == name => Ok(Some(head)),
            Some(path) => self.fork_from(path, &head),
            None => {
                let url = self.info("repos-root-url")?;
                let target = if name == "PREV" || name == "COMMITTED" { "." } else { &url };
                self.ask_server(&["info", "--show-item", "revision", "-r", name, target])
            }
        }
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let [revision, target] = self.address(head)?;
        let (range, limit) = (format!("{revision}:0"), most.map(|most| format!("-l{}", most + 1)));
        let selection =
            Vec::from_iter([&range, &target].into_iter().chain(&limit).map(String::as_str));
        let mut line = self.log(&selection)?;
        line.retain(|revision| revision.id != "0");
        Ok(Revision::chained(line, most))
    }

    /// On the disk, that is the account. A server's name for the user is known only if it is the
    /// one name that Subversion has stored.
    fn user(&self) -> Result<Option<String>> {
        if self.info("url")?.starts_with("file:") {
            return Ok(user::name());
        }
        let stored = self.0.maybe(&["auth"])?.unwrap_or_default();
        let mut names = stored.lines().filter_map(|line| line.strip_prefix("Username: "));
        Ok(names.next().filter(|first| names.all(|name| name == *first)).and_then(some_text))
    }

    fn between(&self, since: &str, head: &str) -> Result<Vec<Revision>> {
        let (since, head) = (self.id(since)?.highest, self.id(head)?);
        if since >= head.highest {
            return Ok(Vec::new());
        }
        let mut line = self.log(&[&format!("-r{}:{}", head.highest, since + 1), "."])?;
        for revision in &mut line {
            // One that only some files have been brought to has not arrived.
            revision.may_be_shared = self.id(&revision.id)?.highest <= head.lowest;
        }
        Ok(Revision::chained(line, None))
    }

    fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        let is_earlier = self.id(other)?.highest <= self.id(head)?.highest;
        Ok(Some(if is_earlier { other } else { head }.to_owned()))
    }

    /// By the usual layout, in which `trunk` is beside `branches`.
    fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        let url = self.info("relative-url")?;
        let Some((project, branch)) = url.trim_start_matches('^').split_once("/branches/") else {
            return Ok(None);
        };
        let inside = branch.find('/').map_or("", |start| &branch[start..]);
        self.fork_from(format!("{project}/trunk{inside}").trim_start_matches('/'), head)
    }
}
