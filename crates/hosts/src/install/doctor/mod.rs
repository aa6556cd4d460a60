//! What is installed where, and whether it works. No agent host is started.

mod checkup;
mod probe;

use std::path::Path;

use truegreen_core::SCHEMA;
use truegreen_engine::Engine;
use truegreen_system::which;

pub use self::checkup::Checkup;
use self::checkup::{Answer, Install};
use super::draft::Draft;
use super::error::Result;
use super::hosts::{self, Obstacle, adapter};
use super::part::{Author, Item, Kind, Present};
use super::site::Site;
use super::{VERSION, git_hooks, is_installed, program};
use crate::{Host, Scope};

/// With no `hosts`, or no `scope`, it looks at all.
pub fn doctor(folder: &Path, hosts: &[Host], scope: Option<Scope>) -> Result<Checkup> {
    let local = Site::around(folder, Scope::Local)?;
    let on_path = program::on_path(&local).map(|path| path.display().to_string());
    let mut checkup = Checkup { schema: SCHEMA, version: VERSION, on_path, ..Checkup::default() };
    let scopes = [Scope::Local, Scope::Global]
        .into_iter()
        .filter(|each| scope.is_none_or(|scope| scope == *each));
    let sites: Vec<Site> = scopes
        .map(|scope| local.with_scope(scope))
        .filter(|site| !site.is_local_at_home())
        .collect();
    for host in Host::ALL.into_iter().filter(|host| hosts.is_empty() || hosts.contains(host)) {
        let used: Vec<&Site> =
            sites.iter().filter(|site| is_installed(host, site, &Draft::view(site))).collect();
        for site in &used {
            if let Err(error) = checkup.examine(host, site) {
                checkup.problem(error.to_string());
            }
        }
        if used.len() > 1 {
            checkup.note(format!(
                "{} has both installs; here the global one leaves the gate to the local one",
                host.name()
            ));
        } else if used.is_empty() && (hosts.contains(&host) || hosts::is_detected(host, &local)) {
            let text = format!(
                "truegreen is not installed for {0}: run `truegreen install --host {0}`",
                host.name()
            );
            if hosts.is_empty() { checkup.note(text) } else { checkup.problem(text) }
        }
    }
    if let Err(error) = checkup.examine_git_hooks(&local) {
        checkup.problem(error.to_string());
    }
    checkup.examine_tools(&local);
    checkup.healthy = checkup.problems.is_empty();
    Ok(checkup)
}

impl Checkup {
    fn examine(&mut self, host: Host, site: &Site) -> Result<()> {
        let draft = Draft::view(site);
        let package = adapter(host).package_named_in(site, &draft);
        let flag = if site.scope == Scope::Global { " --scope global" } else { "" };
        let mend = format!("run `truegreen install --host {}{flag}`", host.name());
        let mut install = Install::new(host, site.scope);
        for item in hosts::items(host, site) {
            let path = site.show(item.part.file());
            let Some(present) = item.ours(&draft)? else {
                if let Err(error) = item.part.inspect(&draft) {
                    self.problem(error.to_string());
                } else if item.kind == Kind::Hooks && package.is_none() {
                    self.problem(format!("a hook is missing from {path}: {mend}"));
                }
                continue;
            };
            self.look_at(&item, &present, site, &mend);
            if item.kind == Kind::Hooks {
                install.hooks.extend(probe::ask_all(host, &present, site));
            }
            install.add(&item, path, present);
        }
        if let Some(file) = package {
            self.note(format!(
                "{} names truegreen's package, whose hooks were not tried",
                site.show(&file)
            ));
        }
        let silent: Vec<&Answer> = install.hooks.iter().filter(|hook| !hook.answers).collect();
        if let Some(why) = silent.first().and_then(|hook| hook.why.as_ref()) {
            let events: Vec<&str> = silent.iter().map(|hook| hook.event.name()).collect();
            self.problem(format!(
                "{}'s hook does not answer at {}: {why}",
                host.name(),
                events.join(", ")
            ));
        }
        self.installs.push(install);
        for obstacle in adapter(host).obstacles(site, &draft)? {
            match obstacle {
                Obstacle::Question(text) => _ = self.next_actions.insert(text),
                Obstacle::Fault(text) => self.problem(text),
            }
        }
        Ok(())
    }

    fn examine_git_hooks(&mut self, site: &Site) -> Result<()> {
        // Global scope takes whichever folder Git uses here.
        for item in git_hooks::items(&site.with_scope(Scope::Global)).unwrap_or_default() {
            if let Some(present) = item.ours(&Draft::view(site))? {
                self.look_at(&item, &present, site, "run `truegreen install --git-hooks`");
                self.git_hooks.insert(site.show(item.part.file()));
            }
        }
        Ok(())
    }

    fn look_at(&mut self, item: &Item, present: &Present, site: &Site, mend: &str) {
        if present.author == Author::UsThenEdited {
            return self.note(format!(
                "{} was edited, so install and uninstall leave that part alone",
                site.show(item.part.file())
            ));
        }
        if let Some(version) = present.version.as_ref().filter(|version| *version != VERSION) {
            self.note(format!("some files are from truegreen {version}: {mend}"));
        }
        if let Some(program) = present.program.as_ref().filter(|name| !program::exists(name, site))
        {
            let lack = if program.contains('/') { "is not there" } else { "is not on PATH" };
            self.problem(format!("`{program}` {lack}: put it back, or {mend}"));
        }
    }

    fn examine_tools(&mut self, site: &Site) {
        if self.on_path.is_none() {
            self.note(
                "truegreen is not on PATH, where the skills tell agents to find it".to_owned(),
            );
        }
        let is_git = truegreen_system::is_git_checkout(&site.project);
        let is_other = !is_git && truegreen_system::is_checkout_root(&site.project);
        if !is_other && which("git", &site.search_path()).is_none() {
            let text = "git is not on PATH".to_owned();
            return if is_git { self.problem(text) } else { self.note(text) };
        }
        if site.is_local_at_home() {
            return;
        }
        match Engine::open(&site.project).and_then(|engine| engine.missing_tools()) {
            Ok(missing) => self.problems.extend(missing),
            Err(error) if error.code() == "no_steps" => self.note(error.to_string()),
            Err(error) => self.problem(format!("{error}; {}", error.hint())),
        }
    }

    fn problem(&mut self, text: String) {
        self.problems.insert(text);
    }

    fn note(&mut self, text: String) {
        self.notes.insert(text);
    }
}
