//! One tier's share of a workspace's tests.
//!
//! `cargo test -p` would resolve features for one member alone. That builds shared crates again for
//! each member, and can turn tests off. So the workspace is built as one, and a tier's run passes
//! over the test binaries of the others.

use std::path::Path;

use truegreen_core::Report;

use super::workspace::{members, package_name, root_of};
use crate::Invocation;
use crate::layout::{Folder, is_inside, join};
use crate::script::{Word, quote};

/// The packages of a workspace that one tier runs.
#[derive(Clone)]
pub(super) struct Share {
    /// The way from the tier's root to the workspace's, from which Cargo gives its paths.
    way_up: String,
    packages: Packages,
    /// The roots of the tiers within this one, from its own.
    nested: Vec<String>,
    /// Whether the project has a runner or a rustdoc of its own, in the place that ours would take.
    has_own_runner: bool,
}

#[derive(Clone)]
enum Packages {
    Only(String),
    AllBut(Vec<String>),
}

impl Share {
    /// `None` for a tier that is a whole workspace, or in none.
    pub(super) fn of(folder: &Folder<'_>) -> Option<Self> {
        let workspace = root_of(folder)?;
        let name = |root: &str| package_name(&Folder { root, ..*folder }.toml("Cargo.toml"));
        let nested: Vec<&String> =
            folder.tiers.iter().filter(|root| is_inside(root, folder.root)).collect();
        let packages = if workspace == folder.root {
            let members = members(folder);
            let apart = nested.iter().filter(|root| members.contains(**root));
            Some(apart.filter_map(|root| name(root)).collect())
                .filter(|names: &Vec<_>| !names.is_empty())
                .map(Packages::AllBut)?
        } else {
            Packages::Only(name(folder.root)?)
        };
        let depth =
            Path::new(folder.root).components().count() - Path::new(workspace).components().count();
        let nested = nested.iter().map(|root| join("", &root[folder.root.len()..])).collect();
        Some(Self {
            way_up: "../".repeat(depth),
            packages,
            nested,
            has_own_runner: has_own_runner(folder),
        })
    }

    /// Whether other tiers have every package, so that this one has nothing to test.
    pub(super) fn is_empty(&self, folder: &Folder<'_>) -> bool {
        matches!(self.packages, Packages::AllBut(_))
            && !folder.toml("Cargo.toml").contains_key("package")
            && members(folder).iter().all(|member| folder.tiers.contains(member))
    }

    pub(super) fn lock_file(&self) -> String {
        format!("{}Cargo.lock", self.way_up)
    }

    /// The words by which Cargo itself selects these packages, in the tier's root.
    pub(super) fn selection(&self) -> Vec<Word> {
        let Packages::AllBut(names) = &self.packages else { return Vec::new() };
        let excluded = names.iter().map(|name| Word::plain(&format!("--exclude={name}")));
        [Word::plain("--workspace")].into_iter().chain(excluded).collect()
    }

    /// Runs a test command on the whole workspace's build, or on its own if some other member
    /// does not compile.
    pub(super) fn apply(&self, line: &str) -> Invocation {
        let own = Vec::from_iter(self.selection().into_iter().map(|word| word.raw)).join(" ");
        let mut commands = ["cargo test", "cargo nextest run"].into_iter();
        let parts = commands.find_map(|command| Some((command, line.strip_prefix(command)?)));
        let Some((command, arguments)) = parts.filter(|_| !self.has_own_runner) else {
            return Invocation::new(line);
        };
        let (others, filter) = match &self.packages {
            Packages::Only(name) => (format!("{}) ;; *", quote(name)), format!("package(={name})")),
            Packages::AllBut(names) => (
                Vec::from_iter(names.iter().map(|name| quote(name))).join("|"),
                format!("not (package(={}))", names.join(") + package(=")),
            ),
        };
        let sieve = |program: &str| {
            include_str!("sieve.sh").replace("OTHERS", &others).replace("PROGRAM ", program)
        };
        let mut invocation = Invocation::new(format!(
            "sh \"$TRUEGREEN_OUT/share.sh\"{}",
            arguments.replacen(&own, "", 1)
        ))
        .with_file(
            "share.sh",
            &include_str!("share.sh").replace("COMMAND", command).replace("SELECTION", &own),
        )
        .with_file("runner", &sieve(""))
        .with_file("rustdoc", &sieve("rustdoc "));
        // nextest joins its filters with `or`.
        if command.contains("nextest") && !arguments.contains("-E ") {
            invocation.line += &format!(" -E {}", quote(&filter));
        }
        invocation
    }

    /// Makes a report's paths start at the tier's root, and drops the warnings of other tiers.
    pub(super) fn localise(&self, report: &mut Report, tier_root: &str) {
        let tests = report.tests.iter_mut().map(|test| &mut test.location);
        let places =
            tests.chain(report.diagnostics.iter_mut().map(|found| &mut found.location)).flatten();
        for place in places.filter(|place| !place.path.starts_with('/')) {
            place.path.insert_str(0, &self.way_up);
        }
        report.diagnostics.retain(|found| {
            let path = found.location.as_ref().map(|place| join(tier_root, &place.path));
            let is_own = |path: String| {
                is_inside(&path, tier_root)
                    && !self.nested.iter().any(|inner| is_inside(&path, &join(tier_root, inner)))
            };
            found.is_error || path.is_none_or(is_own)
        });
    }
}

fn has_own_runner(folder: &Folder<'_>) -> bool {
    let machine = folder.machine;
    let home = machine
        .var("CARGO_HOME")
        .map(Into::into)
        .or_else(|| Some(Path::new(&machine.var("HOME")?).join(".cargo")));
    let on_disk = folder.on_disk();
    let folders = on_disk.ancestors().map(|above| above.join(".cargo")).chain(home);
    let files = folders.flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name)));
    let mut settings = files.filter_map(|file| std::fs::read_to_string(file).ok());
    let host = ["UNKNOWN_LINUX_GNU", "UNKNOWN_LINUX_MUSL", "APPLE_DARWIN"].map(|system| {
        format!("CARGO_TARGET_{}_{system}_RUNNER", std::env::consts::ARCH.to_uppercase())
    });
    host.iter()
        .map(String::as_str)
        .chain(["RUSTDOC", "CARGO_BUILD_TARGET"])
        .any(|name| machine.var(name).is_some())
        || settings.any(|text| text.contains("runner") || text.contains("rustdoc ="))
        || !crate::platform::CAN_WRAP_TESTS
}
