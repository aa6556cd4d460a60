//! The library on a real disk, in a scratch project with a scratch home.

mod chat;
mod drafts;
mod likeness;
mod upkeep;

use std::collections::BTreeMap;
use std::path::PathBuf;

use tempfile::TempDir;
use truegreen_policy::settings::Settings;

use crate::*;

const DESCRIPTION: &str = "Applies a reviewed Terraform plan. Use when rolling out infrastructure.";
const STEPS: &str = "1. Verify that the blue workspace is selected.\n\
    2. Review the exact saved plan with the on-call owner.\n\
    3. Apply only that reviewed artifact.\n";
const NEW_STEP: &str = "4. Have the on-call owner confirm the dashboards.\n";
const PASSWORD: &str = "SYNTHETIC-DO-NOT-SAVE";

fn skill(name: &str, steps: &str) -> String {
    format!("---\nname: {name}\ndescription: {DESCRIPTION}\n---\n\n{steps}")
}

fn triage(name: &str) -> Draft {
    let steps = "1. Reconstruct the timeline.\n2. Test the cheapest hypothesis.";
    Draft::compose(name, "Triages an incident. Use when a service is down.", steps, BTreeMap::new())
}

struct Machine {
    _folder: TempDir,
    top: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let machine = Self { top: folder.path().canonicalize().unwrap(), _folder: folder };
        for file in ["shop/.git/HEAD", "shop/infra/main.tf", "home/.profile"] {
            machine.write(file, "");
        }
        machine
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.top.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        let link = self.top.join(path);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.top.join(target), link).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.top.join(path)).unwrap()
    }

    /// Every file under a folder, with its text. Links have none.
    fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let folder = self.top.join(folder);
        let entries = disk::entries(&folder).unwrap_or_default().into_iter();
        entries
            .map(|(path, _)| (path.clone(), disk::text(&folder.join(path)).unwrap_or_default()))
            .collect()
    }

    fn outside_the_state(&self) -> [BTreeMap<String, String>; 2] {
        ["shop", "home"].map(|folder| self.tree(folder))
    }

    /// Opened in a nested folder, with `table` as the user's `[learn]`.
    fn library_with(&self, table: &str) -> Library {
        let places = Places::new(&self.top.join("shop/infra"), &self.top.join("home"), |_| None);
        let settings = Settings::parse(&format!("[learn]\n{table}")).unwrap().learn;
        Library::new(places, settings, Records::within(&self.top.join("state")))
    }

    fn library(&self) -> Library {
        self.library_with("")
    }

    fn install(&self, shelf: &str, name: &str, steps: &str) {
        self.write(&format!("{shelf}/skills/{name}/SKILL.md"), skill(name, steps));
    }

    fn propose_as(&self, name: &str, text: impl AsRef<[u8]>, intent: &Intent) -> Result<Proposal> {
        self.write(&format!("drafts/{name}/SKILL.md"), text);
        self.library().propose(
            Draft::read(&self.top.join("drafts").join(name))?,
            Scope::Project,
            intent,
        )
    }

    fn propose(&self, name: &str, steps: &str) -> Result<Proposal> {
        self.propose_as(name, skill(name, steps), &Intent::Open)
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T>, kind: Kind, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.kind == kind && error.message.contains(words), "{words}: {error:?}");
    error
}
