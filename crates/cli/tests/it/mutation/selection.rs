//! JavaScript and Go mutants meet only the tests that reach them, and still get the whole suite's answer.

use super::{ended, go_project, mutate, node_project, survivors_among_recorded};
use crate::harness::Project;

const DOUBLE: &str = "export const double = (n) => n * 2;\n";
/// The second test notes any wrong answer that it sees, and the third that it ran.
const DOUBLE_TESTS: &str = "
const note = (word) => appendFileSync(`${process.env.OUTSIDE}/notes`, `${word}\\n`);
describe('shop', () => {
  it('doubles (a + \\0)', () => assert.equal(shop.double(3), 6));
  it('comes second', () => void (shop.double(3) === 6 || note('went on')));
  it('stands by', () => note('stood by'));
});
";

const ENTANGLED: &str = "\
const side = 4;
export const area = side * side;
export const basket = [];
let known;
export function rate() {
  known ??= side + 3;
  return known;
}
export function add(item) {
  basket.push(item);
}
export function unchecked(n) {
  return n;
}
export function countDown(n, log) {
  while (n > 0.5) {
    log(n);
    n -= 1;
  }
}
";
const ENTANGLED_TESTS: &str = "
let isReady = false;
it('fills the cache', () => void shop.rate());
it('reads the cache', () => assert.equal(shop.rate(), 7));
it('adds', () => void shop.add(1));
it('sees what was added', () => assert.equal(shop.basket.length, 1));
it('has an area', () => assert.equal(shop.area, 16));
it('gets ready', () => void (isReady = true));
it('needs the one before', () => void (shop.unchecked(1), assert(isReady)));
it('counts down', () => {
  shop.countDown(1, (n) => n === 9 && appendFileSync(`${process.env.OUTSIDE}/looping-${process.pid}`, ''));
});
";

/// The bystander runs only in the run without a mutant, and nothing runs after a failure.
#[track_caller]
fn only_the_first_covering_test_runs(project: &Project) {
    let ran = mutate(project, "");
    assert_eq!(ran.json["score"], 100.0, "{}", ran.stdout);
    assert_eq!(project.sh("cat \"$OUTSIDE/notes\""), "stood by");
}

/// `runner` brings `describe` and `it` into a test file.
fn node_runner_selects(script: &str, runner: &str) {
    let project = node_project(script);
    project.edit("package.json", "{", "{\"type\": \"module\",");
    project.commit();
    let imports = "import assert from 'node:assert';\nimport { appendFileSync } from 'node:fs';\n\
        import * as shop from '../shop.js';\n";
    project.write("shop.js", DOUBLE);
    project.write("test/shop.test.js", &[runner, imports, DOUBLE_TESTS].concat());
    only_the_first_covering_test_runs(&project);

    project.write("shop.js", ENTANGLED);
    project.write("test/shop.test.js", &[runner, imports, ENTANGLED_TESTS].concat());
    let ran = mutate(&project, "");
    let killed =
        ["export const area = side / side;", "known ??= side - 3;", "return undefined;", "{}"];
    assert_eq!(ended(&ran, "killed"), killed, "{}", ran.stdout);
    assert_eq!(ended(&ran, "survived"), ["return undefined;", "while (n >= 0.5) {"]);
    assert_eq!(ended(&ran, "timed_out"), ["n += 1;"]);
    assert_eq!(survivors_among_recorded(&project), "");
    let stays = ["vitest", "jest"].iter().any(|name| script.contains(name));
    assert_eq!(ran.json["effort"]["forks"] != 0, stays, "{}", ran.stdout);
}

#[test]
fn vitest() {
    require!("vitest");
    node_runner_selects("vitest", "import { describe, it } from 'vitest';\n");
}

#[test]
fn jest() {
    require!("jest");
    node_runner_selects("NODE_OPTIONS=--experimental-vm-modules jest", "");
}

#[test]
fn mocha() {
    require!("mocha");
    node_runner_selects("mocha", "");
}

#[test]
fn node_test() {
    require!("node");
    node_runner_selects("node --test", "import { describe, it } from 'node:test';\n");
}

#[test]
fn go() {
    require!("go");
    let project = go_project();
    project.write("shop.go", "package shop\n\nfunc Double(n int) int {\n\treturn n * 2\n}\n");
    project.write("shop_test.go", GO_DOUBLE_TESTS);
    only_the_first_covering_test_runs(&project);

    project.write("shop.go", GO_ENTANGLED);
    project.write("shop_test.go", GO_ENTANGLED_TESTS);
    let ran = mutate(&project, "");
    let killed = ["if known != 0 {", "next := side - 3", "return known + 1", "{}", "done <- n / n"];
    assert_eq!(ended(&ran, "killed"), killed, "{}", ran.stdout);
    assert_eq!(ended(&ran, "survived"), ["return n + 1"]);
}

const GO_DOUBLE_TESTS: &str = r#"package shop

import (
	"os"
	"testing"
)

func note(word string) {
	notes, _ := os.OpenFile(os.Getenv("OUTSIDE")+"/notes", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	notes.WriteString(word + "\n")
}

func TestDoubles(t *testing.T) {
	t.Run("three", func(t *testing.T) {
		if Double(3) != 6 {
			t.Fail()
		}
	})
}

func TestSecond(t *testing.T) {
	if Double(3) != 6 {
		note("went on")
	}
}

func TestBystander(t *testing.T) { note("stood by") }
"#;

const GO_ENTANGLED: &str = "package shop

var side, known = 4, 0
var basket = map[int]int{}

func Rate() int {
\tif known == 0 {
\t\tnext := side + 3
\t\tknown = next
\t}
\treturn known
}

func Add(item int) {
\tbasket[item] = 1
}

func Unchecked(n int) int {
\treturn n
}

func Square(n int, done chan int) {
\tdone <- n * n
}
";

const GO_ENTANGLED_TESTS: &str = r#"package shop

import "testing"

var isReady bool

func check(t *testing.T, holds bool) {
	if !holds {
		t.Fail()
	}
}

func TestFillsTheCache(t *testing.T)     { Rate() }
func TestReadsTheCache(t *testing.T)     { check(t, Rate() == 7) }
func TestAdds(t *testing.T)              { Add(1) }
func TestSeesWhatWasAdded(t *testing.T)  { check(t, len(basket) == 1) }
func TestGetsReady(t *testing.T)         { isReady = true }
func TestNeedsTheOneBefore(t *testing.T) { Unchecked(1); check(t, isReady) }

func TestAnotherGoroutine(t *testing.T) {
	t.Parallel()
	done := make(chan int)
	go Square(3, done)
	check(t, <-done == 9)
}
"#;
