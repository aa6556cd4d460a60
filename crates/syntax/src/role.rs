//! What a file is for, by the path conventions of any language.

use truegreen_core::facts::Role;

use crate::words::{listed, starts_upper};

const CODE: &str = "py pyx js jsx mjs cjs ts tsx mts cts vue svelte astro rs go java kt scala \
    groovy clj cljs cljc cs fs vb razor cshtml c h cc cpp cxx hpp hh m mm swift rb php ex exs erl \
    hs ml lua dart pl pm r jl zig nim cr elm sh bash ps1 sql css scss html proto";
/// These hold nothing but tests, wherever they are.
const TEST_EXTENSIONS: &str = "bats feature robot";
const SNAPSHOT_EXTENSIONS: &str = "snap golden ambr";
pub(crate) const FOREIGN_FOLDERS: &str = "node_modules vendor third_party third-party \
    site-packages .venv .git .github .gitlab .circleci .husky .opencode";
const SIDE_FOLDERS: &str = "docs examples example samples benches benchmarks bench generated dist";
const TEST_FOLDERS: &str = "test tests __tests__ spec specs e2e cypress unittests androidtest \
    integrationtest";
/// Test data, wherever they are.
const DATA_FOLDERS: &str = "testdata test_data test-data __snapshots__ __mocks__ __fixtures__ \
    testfixtures";
/// Test support when they are within a test folder.
const SUPPORT_FOLDERS: &str = "fixtures fixture snapshots golden data resources support helpers \
    mocks common utils";
const SUPPORT_WORDS: &str = "helper helpers util utils setup teardown common support fixture \
    fixtures mock mocks mod";
const MANIFESTS: &str = "package.json package-lock.json cargo.toml cargo.lock go.mod go.sum \
    pom.xml pyproject.toml pytest.ini tox.ini setup.cfg setup.py noxfile.py build.gradle \
    build.gradle.kts makefile cmakelists.txt readme.md .gitignore .editorconfig \
    directory.build.props packages.lock.json mix.exs rebar.config package.yaml stack.yaml \
    cabal.project";

pub fn role(path: &str) -> Role {
    let file = FileName::of(path);
    let folders: Vec<&str> = path.split('/').rev().skip(1).collect();
    let within = |list| folders.iter().any(|folder| listed(list, folder));
    if within(FOREIGN_FOLDERS) {
        return Role::Other;
    }
    if within(DATA_FOLDERS) || file.is_snapshot() {
        return Role::TestSupport;
    }
    // Folders run from the innermost, so those before the test folder lie within it.
    let test_folder = folders
        .iter()
        .enumerate()
        .rposition(|(depth, folder)| is_test_folder(folder, &folders[depth + 1..], &file));
    let inner = &folders[..test_folder.unwrap_or(0)];
    if inner.iter().any(|folder| listed("fixtures fixture", folder)) && !file.names_tests() {
        return Role::TestSupport;
    }
    if file.is_settings() {
        Role::Other
    } else if file.names_support() {
        Role::TestSupport
    } else if file.names_tests() && (test_folder.is_some() || !is_product_code(&file, &folders)) {
        Role::Test
    } else if test_folder.is_some() {
        let supports = inner.iter().any(|folder| listed(SUPPORT_FOLDERS, folder))
            || file.stem.split(['.', '-', '_']).any(|word| listed(SUPPORT_WORDS, word));
        let any_name_runs = listed("js jsx mjs cjs ts tsx mts cts rs t hs lhs", file.extension);
        if any_name_runs && !supports { Role::Test } else { Role::TestSupport }
    } else if listed(CODE, file.extension) && !file.is_generated() && !is_aside(&folders, &file) {
        Role::Source
    } else {
        Role::Other
    }
}

/// Whether a runner with its default settings picks the file by its path.
pub(crate) fn is_collected(path: &str) -> bool {
    let file = FileName::of(path);
    let mut folders = path.split('/').rev().skip(1);
    match file.extension {
        // These runners find tests by their attributes.
        "rs" | "cs" => true,
        "go" => {
            let hidden = |part: &str| part.starts_with(['_', '.']) || part == "testdata";
            file.names_tests() && !path.split('/').any(hidden)
        }
        _ => role(path) == Role::Test && (file.names_tests() || folders.any(|f| f == "__tests__")),
    }
}

fn is_test_folder(folder: &str, parents: &[&str], file: &FileName) -> bool {
    // Under `src/main`, `test` is only the name of a package.
    if parents.windows(2).any(|pair| pair == ["main", "src"]) {
        return false;
    }
    if listed("spec specs", folder) {
        return listed("rb js jsx mjs cjs ts tsx cr lua", file.extension)
            || !parents.contains(&"src")
                && !listed(CODE, file.extension)
                && file.extension != "md";
    }
    let last_word = folder.rsplit(['.', '-', '_']).next().unwrap_or(folder);
    listed(TEST_FOLDERS, folder)
        || last_word.eq_ignore_ascii_case("tests")
        || folder.ends_with("Tests")
        || folder.ends_with(".Test")
        || folder.ends_with(".Specs")
}

/// Outside a test folder, `LoadTest.java` and `run_tests.rs` are ordinary names.
fn is_product_code(file: &FileName, folders: &[&str]) -> bool {
    match file.extension {
        "java" | "kt" | "scala" | "groovy" => folders.contains(&"main"),
        "cs" | "php" | "swift" => !file.stem.ends_with("Tests"),
        "rs" => file.stem != "tests",
        "hs" | "lhs" => folders.iter().any(|folder| listed("src lib app", folder)),
        _ => false,
    }
}

/// `com/example` is a package, so only folders above the source root count.
fn is_aside(folders: &[&str], file: &FileName) -> bool {
    let above_source = folders.iter().rev().take_while(|folder| !listed("src com org", folder));
    // In Go, `doc` is a usual name for a package.
    let is_manual = |folder: &str| folder == "doc" && file.extension != "go";
    above_source.into_iter().any(|folder| listed(SIDE_FOLDERS, folder) || is_manual(folder))
}

pub(crate) struct FileName<'a> {
    name: &'a str,
    pub(crate) stem: &'a str,
    pub(crate) extension: &'a str,
}

impl<'a> FileName<'a> {
    pub(crate) fn of(path: &'a str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        Self { name, stem, extension }
    }

    fn names_tests(&self) -> bool {
        let stem = self.stem;
        let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
        match self.extension {
            "go" => ends(&["_test"]),
            "py" => stem.starts_with("test_") || ends(&["_test"]) || stem == "tests",
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
                ends(&[".test", ".spec", "_test", "-test", "_spec", "-spec", ".cy", ".test-d"])
                    || stem == "test"
            }
            "java" | "kt" | "scala" | "groovy" | "cs" | "fs" | "vb" | "php" | "swift" => {
                let prefixed = stem.strip_prefix("Test").is_some_and(starts_upper);
                prefixed || ends(&["Test", "Tests", "TestCase", "IT", "Spec", "Specs", "Facts"])
            }
            "erl" => ends(&["_test", "_tests", "_SUITE"]),
            "hs" | "lhs" => ends(&["Spec", "Test", "Tests"]),
            extension if listed("sql css scss html proto", extension) => false,
            extension => {
                let marked = stem.starts_with("test_")
                    || ends(&["_test", "_tests", "_spec", "_unittest", ".test", ".Tests"])
                    || stem == "tests";
                marked && listed(CODE, extension) || listed(TEST_EXTENSIONS, extension)
            }
        }
    }

    fn names_support(&self) -> bool {
        let known = "conftest setupTests jest.setup vitest.setup test-setup test_helper \
            spec_helper rails_helper test-utils test-helpers";
        listed(known, self.stem) && listed(CODE, self.extension) && self.name != "test_helper.py"
    }

    fn is_snapshot(&self) -> bool {
        listed(SNAPSHOT_EXTENSIONS, self.extension)
            || [".approved", ".verified", ".golden"].iter().any(|mark| self.stem.ends_with(mark))
    }

    fn is_settings(&self) -> bool {
        listed(MANIFESTS, self.name)
            || listed("csproj fsproj vbproj sln slnx runsettings cabal", self.extension)
            || self.stem.ends_with(".config")
            || self.stem.ends_with(".conf")
            || self.stem.starts_with('.') && self.stem.ends_with("rc")
            || self.name.starts_with("tsconfig")
            || self.name.starts_with("requirements") && !listed(CODE, self.extension)
    }

    fn is_generated(&self) -> bool {
        [".min", ".pb", "_pb2", "_pb2_grpc", ".g", ".gen", ".generated", "_generated", ".Designer"]
            .iter()
            .any(|mark| self.stem.ends_with(mark))
    }
}

/// Whether a program wrote the file, by its name or by the comment that heads it.
pub fn is_generated(path: &str, text: &str) -> bool {
    const MARKS: [&str; 4] = ["@generated", "<auto-generated", "<autogenerated", "do not edit"];
    let is_comment = |line: &&str| line.is_empty() || line.starts_with(['/', '*', '#']);
    let head = text.lines().map(str::trim).take_while(is_comment).take(40);
    let head = head.collect::<String>().to_ascii_lowercase();
    FileName::of(path).is_generated()
        || head.contains("generated") && MARKS.iter().any(|mark| head.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn all_are(expected: Role, paths: &str) {
        for path in paths.split_ascii_whitespace() {
            assert_eq!(role(path), expected, "{path}");
        }
    }

    #[test]
    fn only_a_heading_comment_marks_a_file_as_generated() {
        assert!(is_generated("a.go", "// Code generated by stringer. DO NOT EDIT.\npackage a"));
        assert!(!is_generated("a.go", "package a\n// Code generated by us. DO NOT EDIT."));
        assert!(!is_generated("a.py", "# Do not edit without a review.\n"));
        assert!(!is_generated("a.py", "HEADER = 'generated, do not edit'\n"));
    }

    #[test]
    fn tests_are_known_by_their_ecosystems_convention() {
        all_are(
            Role::Test,
            "tests/test_tax.py pkg/tax_test.py src/cart.test.tsx src/__tests__/cart.js \
             test/app.js zone_test.go tests/record.rs src/parser/tests.rs \
             src/test/java/com/example/CartTest.java Shop.Tests/CartTests.cs \
             spec/models/user_spec.rb test/shop/cart_test.exs t/basic.bats \
             test/cart_SUITE.erl src/cart_tests.erl test/Main.hs spec/CartSpec.hs \
             Tests/ShopTests/CartTests.swift tests/Unit/CartTest.php lib/cart_unittest.cc",
        );
    }

    #[test]
    fn helpers_and_data_support_tests() {
        all_are(
            Role::TestSupport,
            "conftest.py tests/helpers.py tests/data/order.csv test/helpers.js \
             test/fixtures/a.json src/__snapshots__/a.test.js.snap label/testdata/label.golden \
             tests/common/mod.rs src/snapshots/a.snap src/test/resources/in.xml \
             Shop.Tests/Support/Some.cs src/__mocks__/fs.js testdata/tree/Cargo.toml \
             spec/spec_helper.rb vitest.setup.ts",
        );
    }

    #[test]
    fn product_code_with_a_testing_name_is_source() {
        all_are(
            Role::Source,
            "src/testing/client.py src/click/testing.py src/contest.go src/latest.js \
             src/run_tests.rs src/main/java/com/example/test/LoadTest.java src/Shop/AbTest.cs \
             doc/man.go src/doc/render.rs src/spec/parse.rs src/Api/Spec.hs",
        );
    }

    #[test]
    fn settings_docs_and_foreign_code_are_neither() {
        all_are(
            Role::Other,
            ".github/workflows/test.yml README.md docs/conf.py vitest.config.js examples/a.rs \
             doc/source/conf.py vendor/x/y_test.go api/a.pb.go \
             Shop.Tests/Shop.Tests.csproj tests/requirements.txt",
        );
    }
}
