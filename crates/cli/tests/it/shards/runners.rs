//! Each runner that can be split, with a test that breaks and one that is hidden.

use super::{as_one_machine, totals};
use crate::harness::Project;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// `files` gives the source and the test for a name, whose function returns 1. The change breaks
/// two of them, and deletes the test of one.
#[track_caller]
fn is_split(project: &Project, files: impl Fn(&str) -> [(String, String); 2]) {
    NAMES.iter().flat_map(|name| files(name)).for_each(|(path, text)| project.write(&path, &text));
    project.commit();
    for name in ["a", "b"] {
        project.edit(&files(name)[0].0, "return 1", "return 2");
    }
    std::fs::remove_file(project.root.join(&files("a")[1].0)).unwrap();

    let (shards, merged) = as_one_machine(project, "");
    assert_eq!(totals(&shards), [0, 1, 1]);
    let rules = merged.each("/violations", "rule");
    assert_eq!(rules[..2], ["test_broke", "failure_hidden"], "{}", merged.stdout);
}

#[test]
fn unittest() {
    require!("python3");
    is_split(&Project::new(&[("tests/__init__.py", "")]), |name| {
        let test = format!(
            "import unittest\n\nfrom {name} import {name}\n\n\nclass Test(unittest.TestCase):\n    \
             def test_{name}(self):\n        self.assertEqual({name}(), 1)\n"
        );
        let source = format!("def {name}():\n    return 1\n");
        [(format!("{name}.py"), source), (format!("tests/test_{name}.py"), test)]
    });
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
