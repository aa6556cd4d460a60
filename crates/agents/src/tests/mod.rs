//! Real processes, through the trait that the workflows use.

mod acp;
mod command;

use std::path::PathBuf;

use tempfile::TempDir;
use truegreen_flows::Exchange;
use truegreen_policy::settings::{ROLES, Settings};

use super::*;

/// Too long for a test to reach, however busy the machine.
const AMPLE: Duration = Duration::from_secs(300);

struct Stage {
    outside: TempDir,
    cast: Cast,
    earlier: Vec<Exchange>,
    role: Role,
    time_limit: Duration,
}

fn cast(driver: Driver, config: &str) -> Result<Option<Cast>> {
    Cast::of(&driver, Settings::parse(config).unwrap().agents)
}

impl Stage {
    fn new(driver: Driver, config: &str) -> Self {
        let outside = TempDir::new().unwrap();
        std::fs::create_dir(outside.path().join("work")).unwrap();
        let cast = cast(driver, config).unwrap().unwrap();
        Self { outside, cast, earlier: Vec::new(), role: Role::Implementer, time_limit: AMPLE }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.outside.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// In the one session that a stage has.
    fn ask(&mut self, prompt: &str) -> Result<String, Fault> {
        let (folder, log) = (self.path("work"), self.path("log"));
        let reply = self.cast.ask(&Turn {
            role: self.role,
            session: "only",
            earlier: &self.earlier,
            prompt,
            folder: &folder,
            sandbox: None,
            may_write: self.role != Role::Reviewer,
            time_limit: self.time_limit,
            env: &[("TRUEGREEN_ROLE".to_owned(), self.role.to_string())],
            withheld: &["CARGO_PKG_NAME".to_owned()],
            log: &log,
        })?;
        self.earlier.push(Exchange { prompt: prompt.to_owned(), reply: reply.clone() });
        Ok(reply)
    }

    #[track_caller]
    fn fails(&mut self, prompt: &str, with: &str) {
        let fault = self.ask(prompt).unwrap_err().to_string();
        assert!(fault.contains(with), "{fault}");
    }
}

#[test]
fn the_config_has_a_table_for_every_role() {
    assert_eq!(Role::ALL.map(Role::name), ROLES);
}

#[test]
fn an_agent_that_does_not_exist_is_refused_before_any_is_started() {
    let own = "[agents.custom.mine]\ncommand = 'cat'\n";
    let named = |name: &str| Driver::Named(name.to_owned());
    for (driver, config, message, hint) in [
        (named("claud"), own.to_owned(), "`claud`", "claude, codex, gemini, opencode, mine"),
        (
            named("mine"),
            format!("{own}[agents.reviewer]\nagent = 'x'"),
            "[agents.reviewer]",
            "mine",
        ),
        (named("default"), own.to_owned(), "no default agent", "[agents]"),
        (Driver::Command(" ".to_owned()), String::new(), "is empty", "shell line"),
    ] {
        let error = cast(driver, &config).err().unwrap();
        assert!(error.to_string().contains(message) && error.hint().contains(hint), "{error}");
    }
}

#[test]
fn each_role_gets_its_own_agent_model_and_time_limit() {
    let config = r#"
        [agents]
        agent = "first"
        model = "small"
        reviewer = { agent = "second", model = "large", timeout = "2m" }
        custom.first.command = "printf 'first %s' $TRUEGREEN_MODEL"
        custom.second.command = "printf 'second %s' $TRUEGREEN_MODEL"
    "#;
    let mut stage = Stage::new(Driver::Named("default".to_owned()), config);
    assert_eq!(stage.ask("").unwrap(), "first small");
    stage.role = Role::Reviewer;
    assert_eq!(stage.ask("").unwrap(), "second large");
    assert_eq!(stage.cast.time_limit(Role::Reviewer).as_secs(), 120);

    let mut stage = Stage::new(Driver::Command("printf mine".to_owned()), config);
    stage.role = Role::Reviewer;
    assert_eq!(stage.ask("").unwrap(), "mine");
}
