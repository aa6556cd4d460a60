//! A checkout of the baseline, with its dependencies, in which the target's code may run.
//!
//! From its set-up on, nothing in it is trusted. Git runs there only inside the sandbox.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use truegreen_engine::study::{Inquiry, Study};
use truegreen_policy::settings::{Cover as Config, Network};
use truegreen_system::process::Job;
use truegreen_system::{Access, Difference, Sandbox, Vault, os_path, remove_tree};

use super::baseline::{Baseline, written};
use super::confinement::{Confinement, own_program, text};
use super::inside::{Answer, Order};
use super::loans;
use crate::{Error, Result, Site};

const SETUP_LIMIT: Duration = Duration::from_secs(60 * 60);
/// Each step and each trial within a study has a limit of its own.
const STUDY_LIMIT: Duration = Duration::from_secs(12 * 60 * 60);
const TAIL_LINES: usize = 20;

/// Makes what the set-up left part of the starting point.
const SETTLE: &str =
    "git -c core.quotePath=false ls-files --others --exclude-standard --directory |
    sed 's|^|/|' >>.git/info/exclude &&
    git -c user.name=truegreen -c user.email= commit --quiet --all --allow-empty -m Set-up";
const STUDY: &str = r#"git reset --quiet --hard && git clean --quiet -ffd &&
    cp -R "$ORDERS/files/." . && exec "$TRUEGREEN" sandboxed "$ORDERS/order.json""#;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Bench {
    folder: PathBuf,
    /// For the target's code.
    sandbox: Sandbox,
    /// For agents, once it is open to them.
    agents_sandbox: Option<Sandbox>,
}

/// What a bench is made with.
pub(super) struct Outfit<'a> {
    pub config: &'a Config,
    pub confinement: &'a Confinement,
    /// The user's checkout of the same project, whose installed packages may be read.
    pub lender: Option<&'a Path>,
}

impl Bench {
    pub(super) fn lay_out(
        folder: PathBuf,
        baseline: &Baseline,
        outfit: &Outfit<'_>,
    ) -> Result<Self> {
        let Outfit { config, confinement, lender } = outfit;
        remove_tree(&folder)?;
        let (tree, home, orders) =
            (folder.join("snapshot"), folder.join("home"), folder.join("orders"));
        baseline.vault.check_out(&tree)?;
        [&home.join("tmp"), &orders].into_iter().try_for_each(fs_err::create_dir_all)?;
        let mut sandbox = confinement.for_target(config, &tree, &home);
        sandbox.set(&orders, Access::Read);
        if let Some(lender) = lender.filter(|_| config.setup.is_none()) {
            let lent = loans::lend(lender, baseline, &tree, &home)?;
            lent.iter().for_each(|path| sandbox.set(path, Access::Read));
        }
        let bench = Self { folder, sandbox, agents_sandbox: None };
        if let Some(line) = &config.setup {
            let mut online = bench.clone();
            online.sandbox.has_network = config.network >= Network::Setup;
            let hint = match config.network {
                Network::Never => "it has no network unless `[cover]` has `network = \"setup\"`",
                _ => {
                    "it runs in the snapshot, with a home folder of its own and none of your variables but `[cover] env`"
                }
            };
            online.run(line, SETUP_LIMIT)?.map_err(|why| failure("`[cover] setup`", &why, hint))?;
        }
        let hint =
            "Git must be on PATH, in a folder that `[cover] readable` lists if it is unusual";
        bench.run(SETTLE, SETUP_LIMIT)?.map_err(|why| failure("Git in the sandbox", &why, hint))?;
        Ok(bench)
    }

    pub(super) fn tree(&self) -> PathBuf {
        self.folder.join("snapshot")
    }

    /// Of the baseline with `changes`, whatever an earlier study left in the tree.
    pub(super) fn study(&self, inquiry: Inquiry, changes: &[Difference]) -> Result<Answer> {
        let files = self.folder.join("orders/files");
        remove_tree(&files)?;
        fs_err::create_dir(&files)?;
        for (path, content) in written(changes) {
            let file = os_path(&files, path);
            file.parent().map(fs_err::create_dir_all).transpose()?;
            fs_err::write(file, &content.bytes)?;
        }
        self.order(&Order::Study(inquiry))?;
        let answer = self.run(STUDY, STUDY_LIMIT)?.and_then(|output| {
            let last = output.lines().next_back().unwrap_or_default();
            serde_json::from_str::<Result<Study, String>>(last).map_err(|_| tail(&output))?
        });
        Ok(answer)
    }

    /// An agent starts beside the snapshot, so that its host loads none of the target's hooks.
    pub(super) fn site(&self) -> Site {
        Site { folder: self.folder.clone(), sandbox: self.agents_sandbox.clone() }
    }

    /// Opens the bench to agents in that sandbox. Returns the script with which they run a command
    /// in the target's own.
    pub(super) fn open_to(&mut self, mut agent: Sandbox) -> Result<PathBuf> {
        let order =
            self.order(&Order::Try { sandbox: self.sandbox.clone(), folder: self.tree() })?;
        let words = [&text(&own_program()?), "sandboxed", &text(&order), "--"];
        let line = shlex::try_join(words).map_err(std::io::Error::other)?;
        let script = order.with_file_name("try");
        fs_err::write(&script, format!("exec {line} \"$@\"\n"))?;
        agent.set(&self.folder, Access::Read);
        agent.set(self.tree(), Access::Write);
        agent.set(self.folder.join("home"), Access::Write);
        agent.variables.insert("TMPDIR".to_owned(), text(&self.folder.join("home/tmp")));
        self.agents_sandbox = Some(agent);
        // The driver's own Git must not look into what the target's code has written.
        Vault::blind(&self.folder)?;
        Ok(script)
    }

    fn order(&self, order: &Order) -> Result<PathBuf> {
        let file = self.folder.join("orders/order.json");
        fs_err::write(&file, serde_json::to_vec(order).map_err(std::io::Error::other)?)?;
        Ok(file)
    }

    /// All that the line printed, or if it failed, the end of that.
    fn run(&self, line: &str, timeout: Duration) -> Result<Result<String, String>> {
        let (log, output) = (self.folder.join("log"), self.folder.join("output"));
        let env = [("ORDERS", self.folder.join("orders")), ("TRUEGREEN", own_program()?)];
        let finished = self.sandbox.run(&Job {
            line,
            folder: &self.tree(),
            env: &env.map(|(name, path)| (name.to_owned(), text(&path))),
            timeout,
            log: &log,
            transcript: Some(output.clone()),
            view: None,
        })?;
        let read = |file| fs_err::read(file).map(|it| String::from_utf8_lossy(&it).into_owned());
        Ok(match finished.exit_code {
            Some(0) => Ok(read(output)?),
            Some(code) => Err(format!("it exited with {code}\n{}", tail(&read(log)?))),
            None => Err(format!("it ran out of time\n{}", tail(&read(log)?))),
        })
    }
}

fn failure(what: &str, why: &str, hint: &str) -> Error {
    Error::new("setup", format!("{what} failed: {}", why.trim_end()), hint)
}

fn tail(output: &str) -> String {
    let lines: Vec<&str> = output.lines().collect();
    let last = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
    crate::tokens::redact(&truegreen_core::excerpt(&last, TAIL_LINES))
}
