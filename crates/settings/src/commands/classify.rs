//! Recognises what a command is for.

use crate::path;
use crate::table::{Role, Tool};
use crate::tools::TOOLS;
use crate::value::{self, lists};

/// Programs whose job is to start the program named after them.
const LAUNCHERS: &str = "bundle npx bunx pnpx pnpm yarn npm bun uv uvx poetry pdm hatch pipenv pipx python \
    python3 py coverage cross-env env dotenv xvfb-run time sudo timeout nice c8 nyc node go tsx";
/// A launcher's flags that name a package, and so may name a tool without running it.
const NAMES_PACKAGE: &str =
    "--with --group --extra --only-group --from --package --filter --source";
/// Words that show a command to be setting things up.
const CHORES: &str =
    "install add sync i ci update upgrade pip uninstall remove init get mod list --version";
/// Programs that cannot be standing in for a check.
const INERT: &str = "true : echo printf exit cd set export cat ls mkdir rm cp mv git fi done esac for \
    sleep touch tee tail head pip pip3 apt apt-get brew rustup curl wget chmod source . [ [[ test \
    awk grep read sed false return unset pwd which";

/// A command's first word, without its folder, version or Windows extension.
pub(super) fn program_name(word: &str) -> &str {
    let name = path::name(word).split('@').next().unwrap_or_default();
    let name = [".exe", ".cmd", ".bat", ".js", ".mjs"]
        .iter()
        .find_map(|e| name.strip_suffix(e))
        .unwrap_or(name);
    if name.starts_with("python3.") { "python3" } else { name }
}

/// A known tool's command, with its arguments.
pub(super) struct Known<'w> {
    pub(super) tool: &'static Tool,
    pub(super) program: &'static str,
    pub(super) arguments: &'w [String],
}

/// The known tools that a command starts, outermost first: `c8 mocha` has two.
pub(super) fn known(words: &[String]) -> Vec<Known<'_>> {
    let mut found = Vec::new();
    let is_launcher = |word: &str| lists(LAUNCHERS, program_name(word)) || value::is_opaque(word);
    for start in 0..if is_launcher(&words[0]) { words.len().min(16) } else { 1 } {
        if start > 0 && lists(NAMES_PACKAGE, &words[start - 1]) {
            continue;
        }
        if lists(CHORES, &words[start]) {
            break;
        }
        if let Some(known) = at_start(&words[start..]) {
            let launches_more = matches!(known.program, "c8" | "nyc");
            found.push(known);
            if !launches_more {
                break;
            }
        }
    }
    found
}

fn at_start(words: &[String]) -> Option<Known<'_>> {
    let name = program_name(&words[0]);
    // `cargo +nightly test` names a toolchain between its two words.
    let second = 1 + words[1..]
        .iter()
        .take_while(|word| word.starts_with('+') || value::is_opaque(word))
        .count();
    let candidates = TOOLS.iter().flat_map(|tool| tool.programs.iter().map(move |p| (*tool, *p)));
    let matching = candidates.filter_map(|(tool, program)| {
        let arguments = match program.split_once(' ') {
            None if program == name => &words[1..],
            Some((first, "--test")) if first == name => {
                words.iter().any(|word| word == "--test").then_some(&words[1..])?
            }
            Some((first, next)) if first == name && words.get(second)? == next => {
                &words[second + 1..]
            }
            _ => return None,
        };
        Some(Known { tool, program, arguments })
    });
    let known = matching.min_by_key(|known| !known.program.contains(' '))?;
    let is_chore =
        known.arguments.first().is_some_and(|w| lists("install autoupdate --init bench list", w));
    let checks = match known.tool.name {
        // A build tool checks only if one of its goals reaches the tests.
        "maven" | "gradle" => known.arguments.iter().any(|goal| {
            lists("verify package install deploy build", goal) || role_by_name(goal).is_some()
        }),
        _ => !is_chore,
    };
    checks.then_some(known)
}

/// Whether a command only prepares or reports.
pub(super) fn is_chore(words: &[String]) -> bool {
    lists(INERT, program_name(&words[0])) || words.iter().take(4).any(|word| lists(CHORES, word))
}

/// What a script, target or job is for, going by the words in its name.
pub(crate) fn role_by_name(name: &str) -> Option<Role> {
    const NOT_A_CHECK: &str = "watch fix update dev debug bench benchmark benchmarks perf ui clean install \
        setup build upload report html gen generate publish release docs doc \
        download record write init open serve";
    const ROLES: [(&str, Role); 5] = [
        ("lint lints linter vet clippy eslint golangci ruff staticcheck", Role::Lint),
        ("typecheck types type typing mypy pyright tsc", Role::Types),
        ("cover coverage cov", Role::Coverage),
        ("test tests pretest posttest pytest unit spec e2e unittest testenv", Role::Test),
        ("check checks verify validate ci qa precommit", Role::Gate),
    ];
    let name = name.to_ascii_lowercase();
    let has =
        |names: &str| name.split(|c: char| !c.is_ascii_alphanumeric()).any(|w| lists(names, w));
    ROLES.iter().find(|(names, _)| has(names) && !has(NOT_A_CHECK)).map(|(_, role)| *role)
}

/// The minimum that a variable or a hand-made comparison holds coverage to.
pub(super) fn coverage_minimum(words: &[String], context: &str) -> Option<f64> {
    let program = program_name(&words[0]).to_ascii_lowercase();
    let name = program.split('=').next()?;
    let is_floor =
        ["min", "thresh", "floor", "fail", "required", "target"].iter().any(|w| name.contains(w));
    let line = words.join(" ");
    let compares = line.contains(['<', '>']) || words.iter().any(|w| lists("-lt -le -gt -ge", w));
    let is_gate = if program.contains('=') {
        is_floor && name.contains("cov")
    } else {
        name.contains("cov") || (compares && context.to_ascii_lowercase().contains("cov"))
    };
    let tokens = line.split(|c: char| !c.is_ascii_alphanumeric() && !".$".contains(c));
    let numbers = tokens.filter_map(|token| token.parse::<f64>().ok());
    numbers.filter(|number| is_gate && (0.0..=100.0).contains(number)).max_by(f64::total_cmp)
}
