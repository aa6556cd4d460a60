//! Where the build commands of front-end frameworks, and of pages without one, leave their output.

use regex::Regex;
use truegreen_core::pattern;

use super::{Package, angular};
use crate::Output;
use crate::layout::{folder_of, join};
use crate::script::Call;

/// `None` for a command that is no such build; `Some(None)` for one whose folder is in doubt.
pub(super) fn output(package: &Package<'_>, program: &str, call: &Call) -> Option<Option<Output>> {
    let verb = call.arguments.first().map_or("", |word| word.value.as_str());
    let folder = |dir: Option<String>| dir.map(|dir| Output { dir: join("", &dir), watch: vec![] });
    let usual = |dir: &str| Some(dir.to_owned());
    let option = |names: &[&str]| call.value_of(names).map(str::to_owned);
    Some(match (program, verb) {
        ("ng", "build") => angular::output(
            package,
            &Call { arguments: call.arguments[1..].into(), ..Call::default() },
        ),
        ("next", "build") => folder(next(package)),
        ("nuxt" | "nuxi", "build" | "generate") => {
            folder(usual(".output").filter(|_| !is_nuxt_2(package)))
        }
        ("vinxi", "build") => folder(usual(".output")),
        ("react-router", "build") => {
            folder(setting(package, "react-router.config.", "buildDirectory", "build"))
        }
        ("ember", "build") => folder(option(&["-o", "--output-path"]).or(usual("dist"))),
        ("vite", "build") if package.depends_on("@sveltejs/kit") => folder(svelte_kit(package)),
        ("vite", "build") if package.depends_on("@solidjs/start") => folder(usual(".output")),
        ("vite", "build") if package.depends_on("@embroider/vite") => {
            folder(option(&["--outDir"]).or(setting(package, "vite.config.", "outDir", "dist")))
        }
        // A library's bundle is not sized unasked.
        _ if !has_a_page(package) => return None,
        ("parcel", "build") => folder(option(&["--dist-dir"]).or(usual("dist"))),
        ("webpack", _) => folder(option(&["-o", "--output-path"]).or_else(|| webpack(package))),
        ("rollup", _) => folder(
            option(&["-d", "--dir"]).or_else(|| setting(package, "rollup.config.", "dir", "")),
        ),
        // These may write into a folder of the project's own files, such as a back end's `static`.
        ("esbuild" | "tailwindcss", _) | ("bun", "build") => {
            let file = call.value_of(&["-o", "--output", "--outfile"]);
            let dir = option(&["--outdir"]).or_else(|| usual(folder_of(file?)))?;
            Some(folder(Some(dir)).filter(|output| !package.folder.has_folder(&output.dir))?)
        }
        _ => return None,
    })
}

/// It builds into `.nuxt` or `dist`, as its target and its command decide.
fn is_nuxt_2(package: &Package<'_>) -> bool {
    let wanted = ["dependencies", "devDependencies"].map(|kind| &package.manifest[kind]["nuxt"]);
    let mut ranges = wanted.iter().filter_map(|range| range.as_str());
    ranges.any(|range| range.trim_start_matches(['^', '~']).starts_with("2."))
}

fn has_a_page(package: &Package<'_>) -> bool {
    package.depends_on("htmx.org")
        || ["index.html", "src/index.html", "public/index.html"]
            .iter()
            .any(|it| package.folder.has(it))
}

/// The text of the package's settings file whose name starts so, without comments.
fn settings(package: &Package<'_>, start: &str) -> String {
    let file = package.folder.paths().find(|path| path.starts_with(start));
    file.map(|path| package.code(path)).unwrap_or_default()
}

/// The first group of the only match, or `default` with none. `None` for a value that is computed.
fn only_value(key: &Regex, text: &str, default: &str) -> Option<String> {
    let values = Vec::from_iter(key.captures_iter(text).map(|found| found.get(1)));
    match values[..] {
        [] => Some(default.to_owned()),
        [value] => Some(value?.as_str().to_owned()).filter(|dir| !dir.starts_with('/')),
        _ => None,
    }
}

fn setting(package: &Package<'_>, file: &str, key: &str, default: &str) -> Option<String> {
    let key = pattern(&format!(r#"\b{key}["']?\s*:\s*(?:["']([^"']*)["']\s*[,}}\n])?"#));
    only_value(&key, &settings(package, file), default)
}

/// Most of `.next` is a cache, so only what browsers get is sized.
fn next(package: &Package<'_>) -> Option<String> {
    let own = |key, default| setting(package, "next.config.", key, default);
    match own("output", "").as_deref() {
        Some("export") => own("distDir", "out"),
        _ => Some(own("distDir", ".next")? + "/static"),
    }
}

fn svelte_kit(package: &Package<'_>) -> Option<String> {
    let file =
        if package.has_settings(&["svelte.config."]) { "svelte.config." } else { "vite.config." };
    let uses = |adapter: &str| settings(package, file).contains(adapter);
    match () {
        () if uses("@sveltejs/adapter-static") => setting(package, file, "pages", "build"),
        () if uses("@sveltejs/adapter-node") => setting(package, file, "out", "build"),
        () => Some(setting(package, file, "outDir", ".svelte-kit")? + "/output"),
    }
}

fn webpack(package: &Package<'_>) -> Option<String> {
    let beside = r#"(?:(?:path\.)?(?:resolve|join)\(__dirname,\s*["']([^"']*)["']\))?"#;
    let key = pattern(&format!(r"\bpath\s*:\s*{beside}"));
    let text = settings(package, "webpack.config.");
    only_value(&key, &text, "dist").filter(|_| !text.is_empty())
}
