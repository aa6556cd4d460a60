//! Maven. Modules reach each other within one run, so nothing is installed into the local repository
//! and none of the project's code is taken from there.

mod output;
mod pom;
mod run;

use std::collections::BTreeSet;
use std::path::Path;

use truegreen_core::NotMeasured;

use self::pom::Pom;
use self::run::{Maven, Reactor};
use super::sources::{self, Sources};
use super::{BuildTool, test_step};
use crate::Detected;
use crate::graph::{Manifest, all_under};
use crate::layout::{Folder, and_above, is_inside, paths_under};
use crate::script::{Call, Word};

pub(super) const MAVEN: BuildTool = BuildTool {
    name: "maven",
    program: "mvn",
    wrapper: "mvnw",
    manifests: &[pom::FILE],
    members: |files, folders| {
        folders.iter().flat_map(|it| Pom::of(files, it).modules(it)).collect()
    },
    manifest,
    as_test_call,
    detect,
};

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin";
const NO_JACOCO: &str = "add jacoco-maven-plugin to the build plugins of the top pom.xml";

fn manifest(folder: &Folder<'_>) -> Manifest {
    let built_on = pom::suppliers(folder.files, folder.root, folder.tiers);
    let mut inputs = pom::modules(folder.files, folder.root);
    inputs.retain(|module| !is_inside(module, folder.root));
    Manifest {
        // Each of them compiles its suppliers in place.
        resource: (!built_on.is_empty()).then(|| "maven modules".to_owned()),
        paths: inputs.iter().filter(|_| inputs.len() > 1).map(|it| all_under(it)).collect(),
        built_on,
        ..Manifest::default()
    }
}

fn as_test_call(call: Call) -> Option<Call> {
    let phases = ["test", "package", "integration-test", "verify", "install", "deploy"];
    let skips = ["-DskipTests", "-Dmaven.test.skip", "-DskipTests=true", "-Dmaven.test.skip=true"];
    let is_skipping = call.arguments.iter().any(|word| skips.contains(&word.value.as_str()));
    (call.has(&phases) && !is_skipping && !call.has(&["-f", "--file"])).then_some(())?;
    let mut call = call
        .without(&["clean", "-ff", "--fail-fast", "-fn", "--fail-never", "-q", "--quiet"])
        .without_options(&["-l", "--log-file"]);
    for word in call.arguments.iter_mut().filter(|word| phases[4..].contains(&word.value.as_str()))
    {
        *word = Word::plain("verify");
    }
    if call.has(&["-pl", "--projects"]) && !call.has(&["-am", "--also-make"]) {
        call.arguments.push(Word::plain("-am"));
    }
    Some(call)
}

fn detect(folder: &Folder<'_>, mut call: Call) -> Detected {
    let Folder { files, root, .. } = *folder;
    let modules = pom::modules(files, root);
    let sources = Sources::under(files, modules.iter().map(String::as_str));
    let poms: Vec<Pom> = modules.iter().map(|module| Pom::of(files, module)).collect();
    // A parent, or a list of versions, has nothing to compile.
    if sources.is_empty() && !root.is_empty() && folder.has(pom::FILE) {
        return Detected::default();
    }
    if call.arguments.is_empty() {
        let has_failsafe = poms.iter().any(|pom| pom.plugin("maven-failsafe-plugin").is_some());
        call.arguments.push(Word::plain(if has_failsafe { "verify" } else { "test" }));
    }
    let top = pom::reactor_of(files, root);
    let reactor = match (&top, pom::suppliers(files, root, folder.tiers)) {
        (Some(top), _) => {
            let parts: Vec<String> = modules.iter().map(|module| way(top, module)).collect();
            let words = ["-f", &way(root, top), "-pl", &parts.join(","), "-am"];
            call.arguments.extend(words.map(Word::plain));
            Reactor::Wider
        }
        (None, suppliers) if suppliers.is_empty() || call.has(&["-pl", "--projects"]) => {
            Reactor::Own
        }
        (None, suppliers) => {
            Reactor::Joined { suppliers, own: poms.iter().filter_map(Pom::artifact).collect() }
        }
    };
    let jacoco = Pom::of(files, top.as_deref().unwrap_or(root)).plugin("jacoco-maven-plugin");
    let covered = jacoco.map(|plugin| with_coverage(call.clone(), &plugin));
    let shown = covered.as_ref().map(|call| call.line("")).ok_or(NO_JACOCO);
    let untracked = |module: &&String| !Folder { root: module, ..*folder }.has_folder("target");
    let rebuilt = modules.iter().filter(untracked).cloned().collect();
    let optional = poms.iter().zip(&modules).flat_map(|(pom, module)| pom.optional_modules(module));
    let gaps = optional.filter(|module| paths_under(files, module).any(sources::is_test));
    let gaps: BTreeSet<String> = gaps.collect();
    let mut detected = test_step(
        call.line(""),
        shown,
        Maven { call, covered, reactor, modules, rebuilt, sources },
    );
    detected.not_measured.extend(gaps.iter().map(|module| {
        NotMeasured::new(
            format!("the tests of {module}"),
            "they run only where its profile is active",
        )
    }));
    detected
}

fn with_coverage(mut call: Call, plugin: &str) -> Call {
    if !plugin.contains("prepare-agent") {
        call.arguments.insert(0, Word::plain(&format!("{JACOCO}:prepare-agent")));
    }
    call.arguments.push(Word::plain(&format!("{JACOCO}:report")));
    call
}

/// The relative path from one of the project's folders to another.
fn way(from: &str, to: &str) -> String {
    let mut levels = and_above(from).enumerate();
    let found = levels.find_map(|(up, above)| Some((up, Path::new(to).strip_prefix(above).ok()?)));
    let (up, down) = found.unwrap_or((0, Path::new(to)));
    format!("{}{}", "../".repeat(up), down.display())
}
