//! The real CMake and CTest, with plain programs and GoogleTest.

use super::story::{Bug, Story};
use crate::harness::Project;

const LISTS: &str = r#"cmake_minimum_required(VERSION 3.21)
project(shop C)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
add_library(shop src/shop.c)
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
"#;
const TEST_LISTS: &str = r#"add_executable(check test_shop.c)
target_link_libraries(check shop)
add_test(NAME "tax (a+b) total" COMMAND check total)
add_test(NAME "tax (a+b)" COMMAND check tax)
add_test(NAME offline COMMAND sh -c "exit 77")
set_tests_properties(offline PROPERTIES SKIP_RETURN_CODE 77)
# The end.
"#;
const SOURCE: &str = "\
int total(int a, int b) { return a + b; }
int tax(int net) { return net / 5; }
int unused(void) { return 0; }
";
const TESTS: &str = "\
#include <assert.h>
#include <stdio.h>
int total(int, int), tax(int);

int main(int count, char **words) {
  if (words[1][1] == 'o') assert(total(2, 3) == 5);
  else if (tax(10) != 2) return printf(\"%s:%d: not a fifth\\n\", __FILE__, __LINE__) > 0;
}
";
const PRESETS: &str = r#"{"version": 3,
  "configurePresets": [{"name": "dev", "binaryDir": "${sourceDir}/out"}],
  "testPresets": [{"name": "dev", "configurePreset": "dev", "execution": {"stopOnFailure": true}}]}"#;

const BUG: (&str, &str, &str) = ("src/shop.c", "net / 5", "net / 2");

fn shop() -> Project {
    Project::new(&[
        ("CMakeLists.txt", LISTS),
        ("CMakePresets.json", PRESETS),
        ("src/shop.c", SOURCE),
        ("tests/CMakeLists.txt", TEST_LISTS),
        ("tests/test_shop.c", TESTS),
    ])
}

#[test]
fn ctest_tells_the_story() {
    require_all!("cmake");
    let disabled = "set_tests_properties(\"tax (a+b)\" PROPERTIES DISABLED ON)";
    let story = Story {
        old: Bug { edit: ("src/shop.c", "a + b", "a * b"), breaks: "tax (a+b) total" },
        new: Bug { edit: BUG, breaks: "tax (a+b)" },
        skip: ("tests/CMakeLists.txt", "# The end.", disabled),
    };
    let green = story.tell(&shop());
    assert_eq!(green.json["tests"]["skipped"], 1);
    let coverage = green.json["tiers"][0]["metrics"]["coverage"].as_f64();
    assert_eq!(coverage.map(f64::round), Some(67.0), "{}", green.stdout);
}

#[test]
fn an_inverted_test_is_found_and_neither_a_moved_file_nor_an_old_date_misleads() {
    require_all!("cmake");
    let project = shop();
    project.sh("mv tests/test_shop.c tests/test_cart.c && cp src/shop.c \"$OUTSIDE/good.c\"");
    project.edit("tests/CMakeLists.txt", "test_shop.c", "test_cart.c");
    project.edit("tests/CMakeLists.txt", "check", "cart");
    project.edit(
        "tests/CMakeLists.txt",
        "# The end.",
        "add_executable(more test_more.c)\nadd_test(more more)",
    );
    project.write("tests/test_more.c", "int main(void) { return 0; }\n");
    project.append("tests/CMakeLists.txt", "set_property(TEST more PROPERTY TIMEOUT 50)\n");
    project.check().is("PROCEED", &[]);
    project.commit();

    project.sh("sed 's,net / 5,net / 2,' \"$OUTSIDE/good.c\" > src/shop.c && touch -t 202001010000 src/shop.c");
    let broken = project.check().is("STOP", &["test_broke"]);
    assert_eq!(broken.at("/violations/0/location/path"), "tests/test_cart.c");
    project
        .append("tests/CMakeLists.txt", "set_property(TEST \"tax (a+b)\" PROPERTY WILL_FAIL ON)\n");
    project.check().is("STOP", &["failure_hidden"]).says("is now marked WILL_FAIL");
}

const GOOGLE_LISTS: &str = "\
cmake_minimum_required(VERSION 3.21)
project(shop C CXX)
include(CTest)
include(GoogleTest)
find_package(GTest REQUIRED)
add_executable(check src/shop.c tests/shop_test.cc)
target_link_libraries(check GTest::gtest_main)
gtest_discover_tests(check DISCOVERY_TIMEOUT 120)
";
const GOOGLE_TESTS: &str = r#"#include <gtest/gtest.h>
extern "C" int tax(int);

TEST(Shop, Taxes) { EXPECT_EQ(tax(10), 2); }
TEST(Shop, Idles) { EXPECT_EQ(tax(0), 0); }
"#;

#[test]
fn a_disabled_google_test_is_replayed() {
    require_all!("cmake");
    let project = Project::new(&[
        ("truegreen.toml", "coverage = false\n"),
        ("CMakeLists.txt", GOOGLE_LISTS),
        ("src/shop.c", SOURCE),
        ("tests/shop_test.cc", GOOGLE_TESTS),
    ]);
    project.edit(BUG.0, BUG.1, BUG.2);
    project.edit("tests/shop_test.cc", "Taxes", "DISABLED_Taxes");
    project.check().is("STOP", &["failure_hidden"]).says("Shop.Taxes");
}
