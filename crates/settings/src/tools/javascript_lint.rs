//! ESLint, Biome and the TypeScript compiler.

use serde_json::json;

use super::javascript::EXTENSIONS;
use crate::path;
use crate::side::Side;
use crate::table::Dialect::{Anchored, Floating};
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own, shared};
use crate::value::{self, SPREADS, Value};

pub(super) static ESLINT: Tool = Tool {
    programs: &["eslint", "next lint"],
    sources: &[
        own("eslint.config.{js,mjs,cjs,ts,mts,cts}", ""),
        own(".eslintrc{.js,.cjs,.yaml,.yml,.json,}", ""),
        shared("package.json", "eslintConfig"),
    ],
    keys: &[
        key(Level, "rules/*"),
        key(Keeps, "extends"),
        key(Excludes(Anchored), "ignores"),
        key(Excludes(Floating), "ignorePatterns +--ignore-pattern"),
        key(Excludes(Anchored), "exempt").minor(),
        key(Includes(Anchored), "@"),
        key(Ceiling, "rules/{complexity,max-depth,max-params,max-statements,max-lines*}"),
        key(Level, "overrides/*/*").minor(),
        key(Ceiling, "--max-warnings"),
        key(Waives, "--rule").minor(),
        key(Waives, "--suppress-rule"),
        key(Lax, "--suppress-all"),
    ],
    extensions: EXTENSIONS,
    prepare: Some(prepare_eslint),
    ..Tool::new("eslint", Role::Lint)
};

/// Folds flat config's list of blocks, or a legacy file with its overrides, into one object.
fn prepare_eslint(config: Value, side: &Side, folder: &str) -> Value {
    let mut folded = json!({ "rules": {}, "overrides": {} });
    let (mut presets, mut ignores, mut exempt) = (Vec::new(), Vec::new(), Vec::new());
    // These are among the patterns, so that moving them into the config loses nothing.
    let ignore_file = side.value(&path::join(folder, ".eslintignore")).unwrap_or_default();
    let mut patterns = value::strings(&ignore_file);
    let mut pending = vec![&config];
    while let Some(block) = pending.pop() {
        match block {
            Value::Array(blocks) => pending.extend(blocks.iter().rev()),
            Value::String(preset) => presets.push(preset.clone()),
            _ => {
                pending
                    .extend(["overrides", "extends", SPREADS].iter().filter_map(|k| block.get(k)));
                patterns.extend(value::strings(&block["ignorePatterns"]));
                // Beside any other key, `ignores` exempts files from this one block.
                if value::entries(block).all(|(key, _)| key == "ignores" || key == "name") {
                    ignores.extend(value::strings(&block["ignores"]));
                } else {
                    exempt.extend(value::strings(&block["ignores"]));
                }
                value::merge(&mut folded, eslint_rules(block));
            }
        }
    }
    let lists = json!({
        "extends": presets, SPREADS: presets,
        "ignores": ignores, "ignorePatterns": patterns, "exempt": exempt,
    });
    value::merge(&mut folded, lists);
    folded
}

/// A block's rules: the project's own if its `files` cover the source, or else overrides.
fn eslint_rules(block: &Value) -> Value {
    let Some(rules) = block.get("rules").filter(|rules| rules.is_object()) else {
        return json!({});
    };
    let is_whole = |glob: &String| {
        let name = glob.trim_start_matches("src/").trim_start_matches("**/");
        (name.starts_with("*.") || name == "**")
            && !["test", "spec", "config", ".d."].iter().any(|mark| name.contains(mark))
    };
    let files = value::strings(&block["files"]);
    if files.is_empty() || files.iter().any(is_whole) {
        json!({ "rules": rules })
    } else {
        json!({ "overrides": { files.join(","): rules } })
    }
}

pub(super) static ESLINT_SUPPRESSIONS: Tool = Tool {
    sources: &[own("eslint-suppressions.json", "")],
    keys: &[key(Ceiling, "*/*/count").or("0").minor()],
    ..Tool::new("eslint", Role::Lint)
};

pub(super) static ESLINT_IGNORE: Tool = Tool {
    sources: &[own(".eslintignore", "")],
    keys: &[key(Excludes(Floating), "lines")],
    extensions: EXTENSIONS,
    ..Tool::new("eslint", Role::Lint)
};

pub(super) static BIOME: Tool = Tool {
    programs: &["biome"],
    sources: &[own("biome.{json,jsonc}", ""), own(".biome.{json,jsonc}", "")],
    keys: &[
        key(Strict, "linter/enabled").or("true"),
        key(Level, "linter/rules/recommended linter/rules/preset").or("true"),
        key(
            Level,
            "linter/rules/{a11y,complexity,correctness,performance,security,style,suspicious}",
        ),
        key(Level, "linter/rules/*/*"),
        key(Excludes(Floating), "files/ignore linter/ignore"),
        key(Includes(Floating), "files/include"),
        key(Includes(Floating), "linter/include"),
        key(Includes(Anchored), "files/includes"),
        key(Includes(Anchored), "linter/includes"),
        key(Level, "overrides/linter/rules/*/* overrides/linter/enabled").minor(),
        key(Strict, "--error-on-warnings"),
        key(Waives, "--skip"),
        key(Picks, "--only"),
    ],
    extensions: EXTENSIONS,
    extends: Some("extends"),
    ..Tool::new("biome", Role::Lint)
};

pub(super) static TYPESCRIPT: Tool = Tool {
    programs: &["tsc", "vue-tsc", "tsgo"],
    sources: &[own("tsconfig.json", ""), own("jsconfig.json", "")],
    keys: &[
        key(Strict, "compilerOptions/strict"),
        key(
            Strict,
            "compilerOptions/{strictNullChecks,strictFunctionTypes,strictBindCallApply,\
             strictPropertyInitialization,noImplicitAny,noImplicitThis,\
             strictBuiltinIteratorReturn,useUnknownInCatchVariables}",
        )
        .following("compilerOptions/strict"),
        key(
            Strict,
            "compilerOptions/{checkJs,noUnused*,noImplicitReturns,noImplicitOverride,\
             noFallthroughCasesInSwitch,noUncheckedIndexedAccess,\
             noPropertyAccessFromIndexSignature,exactOptionalPropertyTypes}",
        ),
        key(Lax, "compilerOptions/noCheck"),
        key(Lax, "compilerOptions/{allowUnreachableCode,allowUnusedLabels,suppress*}"),
        key(Lax, "compilerOptions/skipLibCheck").note(),
        key(Includes(Anchored), "include files"),
        key(Excludes(Anchored), "exclude"),
    ],
    extensions: EXTENSIONS,
    extends: Some("extends"),
    prepare: Some(prepare_typescript),
    switches: Some(|name, is_on| json!({ "compilerOptions": { name: is_on } })),
    inherits: false,
    ..Tool::new("typescript", Role::Types)
};

pub(super) static TYPESCRIPT_BASE: Tool =
    Tool { programs: &[], sources: &[own("tsconfig.base.json", "")], ..TYPESCRIPT };

pub(super) static TYPESCRIPT_APP: Tool =
    Tool { programs: &[], sources: &[own("tsconfig.app.json", "")], ..TYPESCRIPT };

fn prepare_typescript(mut config: Value, side: &Side, folder: &str) -> Value {
    // From TypeScript 6 on, `strict` is the default.
    if config["compilerOptions"]["strict"].is_null() && typescript_major(side, folder) >= Some(6) {
        value::merge(&mut config, json!({ "compilerOptions": { "strict": true } }));
    }
    // A file of project references hands its files and options to the projects that it names.
    let references = value::strings(&config["references"]);
    if !references.is_empty() {
        let delegated =
            json!({ SPREADS: references, "include": null, "files": null, "exclude": null });
        value::merge(&mut config, delegated);
    }
    config
}

/// The major version that the nearest manifest to name TypeScript asks for.
fn typescript_major(side: &Side, folder: &str) -> Option<u32> {
    let range = path::and_above(folder).find_map(|folder| {
        let manifest = side.value(&path::join(folder, "package.json")).ok()?;
        let (_, range) = value::select(&manifest, "*dependencies/typescript").pop()?;
        range.as_str().map(str::to_owned)
    })?;
    range.trim_start_matches(['^', '~', '>', '=']).split('.').next()?.parse().ok()
}
