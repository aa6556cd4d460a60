//! RSpec and PHPUnit.

use crate::table::Dialect::Anchored;
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own};

pub(super) static RSPEC: Tool = Tool {
    programs: &["rspec"],
    sources: &[own(".rspec", "")],
    keys: &[
        key(Includes(Anchored), "--pattern -P @"),
        key(Waives, "--exclude-pattern"),
        key(Filter, "--tag -t --example -e --example-matches -E --default-path"),
        key(Lax, "--dry-run --only-failures"),
        key(OneOf("0"), "--failure-exit-code --error-exit-code"),
    ],
    extensions: "rb",
    marks: &["RSpec.", "describe "],
    flags_from: Some((&RSPEC, "flags")),
    variables: "SPEC_OPTS",
    replay_keeps: Some(""),
    ..Tool::new("rspec", Role::Test)
};

pub(super) static PHPUNIT: Tool = Tool {
    programs: &["phpunit", "pest"],
    sources: &[own("phpunit.{xml,dist.xml,xml.dist}", "")],
    keys: &[
        key(Includes(Anchored), "testsuites/testsuite/directory +testsuites/testsuite/file @"),
        key(Excludes(Anchored), "testsuites/testsuite/exclude"),
        key(Waives, "groups/exclude/group +--exclude-group"),
        key(Picks, "groups/include/group --group --testsuite defaultTestSuite"),
        key(Filter, "--filter --exclude-filter"),
        key(
            Strict,
            "{failOnWarning,failOnRisky,failOnSkipped,failOnIncomplete,failOnEmptyTestSuite}",
        ),
        key(Waives, "{source,coverage}/exclude/{directory,file}").policy(),
    ],
    extensions: "php phpt",
    marks: &["TestCase"],
    inherits: false,
    replay_keeps: Some("source coverage filter"),
    ..Tool::new("phpunit", Role::Test)
};
