//! `install`, `uninstall` and `doctor`.
//!
//! A host's module lists its [`part::Part`]s. Each part can tell from its file alone whether it is
//! ours and unedited, so nothing here depends on the machine that installed it.

mod aurelia;
mod catalog;
mod disk;
mod doctor;
mod draft;
mod error;
mod found;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod git_hooks;
mod hosts;
mod json;
mod lines;
mod part;
mod program;
mod report;
mod session;
mod site;
mod stamp;
#[cfg(test)]
mod tests;
mod toml;

use std::path::Path;

pub use self::doctor::{Checkup, doctor};

use truegreen_system::real_path;

use self::draft::Draft;
pub use self::error::Error;
use self::error::Result;
use self::hosts::{Obstacle, adapter};
use self::part::Kind;
use self::program::Program;
pub(crate) use self::program::quoted;
use self::report::Action;
pub use self::report::Report;
use self::session::Session;
use self::site::Site;
use crate::{Host, Scope};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Options {
    /// With none, `install` takes those that it detects, and `uninstall` takes all.
    pub hosts: Vec<Host>,
    pub scope: Scope,
    /// Skills; with none, all.
    pub only: Vec<String>,
    pub git_hooks: bool,
    pub dry_run: bool,
}

impl Options {
    fn picks(&self, skill: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == skill)
    }

    fn hosts_or(&self, otherwise: impl Fn(Host) -> bool) -> Vec<Host> {
        let is_meant =
            |host: &Host| self.hosts.contains(host) || self.hosts.is_empty() && otherwise(*host);
        Host::ALL.into_iter().filter(is_meant).collect()
    }
}

pub fn install(folder: &Path, options: &Options) -> Result<Report> {
    let site = Site::around(folder, options.scope)?;
    install_at(&site, options, &Program::choose(&site)?)
}

pub fn uninstall(folder: &Path, options: &Options) -> Result<Report> {
    uninstall_at(&Site::around(folder, options.scope)?, options)
}

/// Whether our hooks for `host` are in place at `scope`. It is quick enough for every hook to ask.
pub(crate) fn has_hooks(host: Host, scope: Scope, project: &Path) -> bool {
    Site::at(project, scope)
        .is_ok_and(|site| !site.is_local_at_home() && adapter(host).holds_the_stop(&site))
}

/// Whether Git's `hook`, in the repository around `folder`, has our check in it.
pub(crate) fn has_git_hook(folder: &Path, hook: &str) -> bool {
    // At global scope, a folder of hooks that all repositories share counts too.
    Site::around(folder, Scope::Global).is_ok_and(|site| {
        let mut hooks = git_hooks::items(&site).unwrap_or_default().into_iter();
        let found = hooks.find(|item| item.part.file().ends_with(hook));
        found.is_some_and(|item| matches!(item.ours(&Draft::view(&site)), Ok(Some(_))))
    })
}

fn install_at(site: &Site, options: &Options, program: &Program) -> Result<Report> {
    let mut session = Session::open(site, options, Action::Install)?;
    let (hosts, name) = (options.hosts_or(|host| hosts::is_detected(host, site)), program.name());
    if hosts.is_empty() && !options.git_hooks {
        return Err(Error::NoHost);
    }
    for &host in &hosts {
        let package = adapter(host).package_named_in(site, &session.draft);
        for item in hosts::items(host, site) {
            if item.kind == Kind::Hooks && package.is_some() {
                session.remove(&item)?;
            } else if item.skill.is_none_or(|skill| options.picks(skill)) {
                session.put(&item, &name)?;
            }
        }
        let named = package.map(|file| site.show(&file));
        session.report.notes.extend(
            named.map(|file| {
                format!("{file} names truegreen's package, which brings its own hooks.")
            }),
        );
        session.report.next_actions.extend(match adapter(host).obstacles(site, &session.draft) {
            Ok(obstacles) => obstacles.into_iter().map(Obstacle::text).collect(),
            Err(error) => vec![format!("Mend {error}")],
        });
    }
    if options.git_hooks {
        git_hooks::items(site)?.iter().try_for_each(|item| session.put(item, &name))?;
    }
    if hosts.is_empty() {
        session.report.notes.push("No agent host was found; name one with --host.".to_owned());
    }
    session
        .report
        .notes
        .extend(program.note().into_iter().chain(aurelia::hint(site, &session.draft)));
    (session.report.hosts, session.report.program) = (hosts, Some(name));
    if !options.dry_run {
        program.secure()?;
    }
    session.finish()
}

fn uninstall_at(site: &Site, options: &Options) -> Result<Report> {
    let mut session = Session::open(site, options, Action::Uninstall)?;
    let leaving = options.hosts_or(|_| true);
    let is_in = |host| is_installed(host, site, &session.draft);
    let staying = Host::ALL.into_iter().filter(|host| !leaving.contains(host) && is_in(*host));
    let of_others =
        staying.flat_map(|host| hosts::items(host, site)).filter(|item| item.skill.is_some());
    let shared: Vec<_> = of_others.map(|item| real_path(item.part.file())).collect();
    session.report.hosts = options.hosts_or(is_in);

    for item in leaving.into_iter().flat_map(|host| hosts::items(host, site)) {
        if !item.skill.map_or(options.only.is_empty(), |skill| options.picks(skill)) {
            continue;
        }
        if !shared.contains(&real_path(item.part.file())) {
            session.remove(&item)?;
        } else if item.ours(&session.draft)?.is_some() {
            session.leave(&item, "another host still uses it");
        }
    }
    let takes_all =
        options.hosts.is_empty() && options.only.is_empty() && site.scope == Scope::Local;
    if options.git_hooks {
        git_hooks::items(site)?.iter().try_for_each(|item| session.remove(item))?;
    } else if takes_all {
        git_hooks::items(site)
            .unwrap_or_default()
            .iter()
            .try_for_each(|item| session.remove(item))?;
    }
    session.finish()
}

/// Skills do not tell, as hosts share them. Settings that name us but do not parse count.
fn is_installed(host: Host, site: &Site, draft: &Draft) -> bool {
    let own = adapter(host).hooks(site).into_iter().chain([adapter(host).server(site)]);
    own.into_iter().any(|item| !matches!(item.ours(draft), Ok(None)))
}
