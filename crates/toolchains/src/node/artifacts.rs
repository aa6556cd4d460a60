//! Where a bundler leaves its output, if its command and settings leave no doubt.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::pattern;

use super::runners::WRAPPERS;
use super::{Package, frameworks};
use crate::Output;
use crate::layout::{file_name, join};
use crate::script::{Call, Command};

/// A key, and its value if that is a plain string.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(outDir|root|lib|ssr|input|entryFileNames)["']?\s*[:,]\s*(?:["']([^"']*)["']\s*[,}\n])?"#,
    )
});

pub(super) fn of_build(package: &Package<'_>, commands: &[Command]) -> Option<Output> {
    let mut outputs = commands.iter().filter_map(|command| {
        let words = command.values();
        let reach = if WRAPPERS.contains(&command.program()) { words.len() } else { 1 };
        let mut programs = (command.assignments()..words.len()).take(reach);
        let known = programs.find_map(|at| {
            let call = Call { arguments: command.words[at + 1..].to_vec(), ..Call::default() };
            frameworks::output(package, file_name(words[at]), &call)
        });
        known.or_else(|| of_bundler(package, command))
    });
    let output = outputs.next()?;
    output.filter(|output| {
        outputs.next().is_none() && !output.dir.is_empty() && !output.dir.starts_with("..")
    })
}

fn of_bundler(package: &Package<'_>, command: &Command) -> Option<Option<Output>> {
    let words = command.values();
    let start = words.windows(2).position(|pair| pair[1] == "build")?;
    let call = Call { arguments: command.words[start + 2..].to_vec(), ..Call::default() };
    let usual = |dir: &str, entry: &str| app(package, dir.to_owned(), Some(entry));
    match words[start] {
        "vite" => Some(vite(package, &call)),
        "react-scripts" if !command.text.contains("BUILD_PATH") => {
            Some(Some(usual("build", "main")))
        }
        "vue-cli-service" if call.arguments.is_empty() => Some(
            (!package.folder.text("vue.config.js").contains("outputDir"))
                .then(|| usual("dist", "app")),
        ),
        _ => None,
    }
}

fn vite(package: &Package<'_>, call: &Call) -> Option<Output> {
    let usual = || package.folder.paths().find(|path| path.starts_with("vite.config."));
    let file = call.value_of(&["-c", "--config"]).or_else(usual);
    let code = file.map(|file| package.code(file)).unwrap_or_default();
    let values = |key: &str| {
        let found = SETTING.captures_iter(&code).filter(|found| &found[1] == key);
        Vec::from_iter(found.map(|found| found.get(2).map(|value| value.as_str())))
    };
    let setting = |key: &str, default: &'static str| match values(key)[..] {
        [] => Some(default),
        [value] => value.filter(|value| !value.starts_with('/')),
        _ => None,
    };
    let names_a_root = call.arguments.first().is_some_and(|word| !word.value.starts_with('-'));
    let root = setting("root", "").filter(|_| !names_a_root)?;
    let dir = join(root, call.value_of(&["--outDir"]).or_else(|| setting("outDir", "dist"))?);
    if !values("lib").is_empty() {
        return Some(Output { dir, watch: Vec::new() });
    }
    // Without a page of its own, the build is a framework's, which picks the folder itself.
    let has_usual_names = ["input", "entryFileNames"].iter().all(|key| values(key).is_empty());
    package
        .folder
        .has(&join(root, "index.html"))
        .then(|| app(package, dir, has_usual_names.then_some("index")))
}

/// The page, with the script and stylesheet that are named after `entry`.
fn app(package: &Package<'_>, dir: String, entry: Option<&str>) -> Output {
    let is_styled =
        package.folder.paths().filter(|path| !path.starts_with("public/")).any(|path| {
            match truegreen_core::paths::extension(path) {
                "css" | "scss" | "sass" | "less" | "styl" => true,
                "vue" | "svelte" => package.folder.text(path).contains("<style"),
                _ => false,
            }
        });
    let kinds = ["js"].into_iter().chain(is_styled.then_some("css"));
    let bundles = kinds.filter_map(|kind| Some(format!("{}.{kind}", entry?)));
    Output { dir, watch: ["index.html".to_owned()].into_iter().chain(bundles).collect() }
}
