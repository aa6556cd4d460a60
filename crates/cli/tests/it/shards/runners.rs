//! Each runner that can be split, on the change, the base and the replay.

use super::{as_one_machine, totals};
use crate::harness::Project;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// `files` gives the source and the test for a name, whose function returns 1. The change breaks
/// one of them, and deletes its test.
#[track_caller]
fn is_split(project: &Project, files: impl Fn(&str) -> [(String, String); 2]) {
    NAMES.iter().flat_map(|name| files(name)).for_each(|(path, text)| project.write(&path, &text));
    project.commit();
    let [(source, _), (test, _)] = files("b");
    project.edit(&source, "return 1", "return 2");
    std::fs::remove_file(project.root.join(test)).unwrap();

    let (shards, merged) = as_one_machine(project, "");
    assert_eq!(totals(&shards), [1, 0, 1]);
    merged.is("STOP", &["failure_hidden"]);
}

#[test]
fn unittest() {
    require!("python3");
    let project = Project::new(&[("tests/__init__.py", "")]);
    let files = |name: &str| {
        let test = format!(
            "import unittest\n\nfrom {name} import {name}\n\n\nclass Test(unittest.TestCase):\n    \
             def test_{name}(self):\n        self.assertEqual({name}(), 1)\n"
        );
        let source = format!("def {name}():\n    return 1\n");
        [(format!("{name}.py"), source), (format!("tests/test_{name}.py"), test)]
    };
    is_split(&project, files);

    // A new file falls to the second shard, and does not load on the base's source.
    files("aa").iter().for_each(|(path, text)| project.write(path, text));
    as_one_machine(&project, "").1.says("test_aa fails without the change to the code");
}

#[test]
fn go() {
    require!("go");
    is_split(&Project::new(&[("go.mod", "module example.com/shop\n\ngo 1.22\n")]), |name| {
        let source = format!("package {name}\n\nfunc One() int {{ return 1 }}\n");
        let test = format!(
            "package {name}\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {{\n\t\
             if One() != 1 {{\n\t\tt.Error(\"not one\")\n\t}}\n}}\n"
        );
        [(format!("{name}/one.go"), source), (format!("{name}/one_test.go"), test)]
    });
}

#[track_caller]
fn node_is_split(script: &str, header: &str) {
    let package = serde_json::json!({"name": "shop", "scripts": {"test": script}}).to_string();
    let project = Project::new(&[("package.json", &package), (".gitignore", "node_modules\n")]);
    is_split(&project.with_node_modules(), |name| {
        let test = format!(
            "{header}\nconst assert = require('node:assert');\nconst {{ {name} }} = require('../{name}.js');\n\n\
             it('{name} is one', () => {{\n  assert.strictEqual({name}(), 1);\n}});\n"
        );
        let source = format!("exports.{name} = function () {{\n  return 1;\n}};\n");
        [(format!("{name}.js"), source), (format!("test/{name}.test.js"), test)]
    });
}

#[test]
fn jest() {
    require!("jest");
    node_is_split("jest", "");
}

#[test]
fn vitest() {
    require!("vitest");
    node_is_split("vitest --globals", "");
}

#[test]
fn mocha() {
    require!("mocha");
    node_is_split("mocha", "");
}

#[test]
fn node_test() {
    require!("node");
    node_is_split("node --test", "const { it } = require('node:test');");
}
