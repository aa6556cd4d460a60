//! Playwright, and the runners that front ends use, each driving Chromium.

use std::net::TcpListener;

use super::story::{Bug, Story};
use crate::harness::{Project, Ran, tools};

/// Chromium does not start as root with its sandbox, and would otherwise call its maker.
const CHROMIUM: &str = r#"#!/bin/sh
[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
exec chromium --disable-background-networking --disable-component-update --disable-sync --disable-quic "$@"
"#;

const CART: &str = "globalThis.total = (a, b) => a + b;\nglobalThis.tax = (a) => a / 5;\n";

fn site(scripts: &str, files: &[(&str, &str)]) -> Project {
    let manifest = format!(r#"{{"scripts": {{{scripts}}}}}"#);
    let own = [("package.json", &*manifest), (".gitignore", "node_modules\n"), ("cart.js", CART)];
    let project = Project::new(&[&own, files].concat());
    let modules = tools().join("browsers/node_modules");
    std::os::unix::fs::symlink(modules, project.root.join("node_modules")).unwrap();
    let browser = project.outside("chrome");
    std::fs::write(&browser, CHROMIUM).unwrap();
    project.sh("chmod +x \"$OUTSIDE/chrome\"");
    project.with_env("CHROME_BIN", &browser).with_env("CHROME_PATH", &browser)
}

const SERVER: &str = r#"require("./cart.js");
require("node:http")
  .createServer((request, response) => response.end(String(request.url === "/tax" ? tax(10) : total(1, 2))))
  .listen(process.env.SHOP_PORT, "127.0.0.1");
"#;

const PLAYWRIGHT: &str = r#"const baseURL = `http://127.0.0.1:${process.env.SHOP_PORT}`;
module.exports = {
  testDir: "e2e",
  reporter: "html",
  maxFailures: 1,
  workers: 1,
  projects: [{ name: "shop (a)" }],
  use: { baseURL, launchOptions: { executablePath: process.env.CHROME_BIN } },
  webServer: { command: "node server.js", port: Number(process.env.SHOP_PORT), reuseExistingServer: true },
};
"#;

const END_TO_END: &str = r#"const { expect, test } = require("@playwright/test");

test.describe("cart", { tag: "@core" }, () => {
  test("taxes", async ({ request }) => expect(await (await request.get("/tax")).text()).toBe("2"));
  test("adds (it's $1)", { tag: "@sum" }, async ({ request }) => {
    expect(await (await request.get("/")).text()).toBe("3");
  });
});
"#;

fn served_shop(scripts: &str) -> (Project, TcpListener) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let files = [
        ("server.js", SERVER),
        ("playwright.config.js", PLAYWRIGHT),
        ("e2e/cart.spec.js", END_TO_END),
    ];
    let number = port.local_addr().unwrap().port().to_string();
    (site(scripts, &files).with_env("SHOP_PORT", number), port)
}

#[test]
fn playwright_tells_the_story_against_each_sides_own_server() {
    require_all!("playwright");
    let (project, _) = served_shop(r#""test": "playwright install && playwright test --ui""#);
    Story {
        old: Bug {
            edit: ("cart.js", "a / 5", "a / 4"),
            breaks: "e2e/cart.spec.js > [shop (a)] > cart > taxes",
        },
        new: Bug {
            edit: ("cart.js", "a + b", "a - b"),
            breaks: "e2e/cart.spec.js > [shop (a)] > cart > adds (it's $1)",
        },
        skip: ("e2e/cart.spec.js", "test(\"adds", "test.skip(\"adds"),
    }
    .tell(&project);
}

#[test]
fn playwright_beside_unit_tests_takes_no_running_server_and_hides_nothing_behind_only() {
    require_all!("playwright", "chromium");
    let (project, server) =
        served_shop(r#""test": "node --test unit.test.js", "test:e2e": "playwright test""#);
    project.write(
        "unit.test.js",
        "require('node:test')('a', () => require('node:assert').ok(require('./cart.js')));\n",
    );
    project.commit();
    project.check().is("STOP", &["no_evidence"]).says("a server was already running");
    project.json("check --profile fast").is("PROCEED", &[]).says("the profile fast leaves it out");
    drop(server);

    project.edit("cart.js", "a + b", "a - b");
    let focused = r#"const { expect, test } = require("@playwright/test");
test.only("shows the tax", async ({ page }) => {
  await page.goto("/tax");
  await expect(page.locator("body")).toHaveText("2");
});
"#;
    project.write("e2e/page.spec.js", focused);
    let hidden = project.check();
    assert_eq!(hidden.at("/violations/0/rule"), "failure_hidden", "{}", hidden.stdout);
    assert_eq!(hidden.tests("added"), ["e2e/page.spec.js > [shop (a)] > shows the tax"]);
}

/// Breaks both tests of a project, and skips the one that adds.
fn breaks_one_and_hides_one(project: &Project, (from, to): (&str, &str)) -> Ran {
    project.write("cart.js", &CART.replace('+', "-").replace('5', "4"));
    project.edit("test/cart.test.js", from, to);
    let ran = project.check();
    let mut rules = ran.each("/violations", "rule");
    rules.sort_unstable();
    assert_eq!(rules, ["failure_hidden", "test_broke"], "{}", ran.stdout);
    ran
}

#[test]
fn karma_runs_once_without_a_window() {
    require_all!("karma", "chromium");
    let settings = "module.exports = (config) => config.set({
      frameworks: ['jasmine'], plugins: ['karma-jasmine', 'karma-chrome-launcher'], browsers: ['Chrome'],
      files: ['cart.js', 'test/*.js'], autoWatch: true, listenAddress: '127.0.0.1', hostname: '127.0.0.1',
    });";
    let tests = "describe('cart', () => {
      it('adds', () => { expect(total(1, 2)).toBe(3); });
      it('taxes', () => { expect(tax(10)).toBe(2); });
    });";
    let scripts = r#""test": "NODE_OPTIONS=--no-warnings karma start""#;
    let project = site(scripts, &[("karma.conf.js", settings), ("test/cart.test.js", tests)]);
    let ran = breaks_one_and_hides_one(&project, ("it('adds", "xit('adds"));
    assert_eq!(ran.says("Expected 2.5 to be 2").tests("broke"), ["cart > taxes"]);
}

#[test]
fn web_test_runner_keeps_the_projects_settings() {
    require_all!("wtr", "chromium");
    let settings = "export default { files: 'test/*.js', hostname: '127.0.0.1', watch: true };";
    let tests = "import '../cart.js';
    const assertEqual = (a, b) => { if (a !== b) throw new Error(`${a} is not ${b}`); };
    describe('cart', () => {
      it('adds', () => assertEqual(total(1, 2), 3));
      it('taxes', () => assertEqual(tax(10), 2));
    });";
    let files = [("web-test-runner.config.mjs", settings), ("test/cart.test.js", tests)];
    let ran =
        breaks_one_and_hides_one(&site(r#""test": "wtr""#, &files), ("it('adds", "it.skip('adds"));
    assert_eq!(ran.tests("broke"), ["test/cart.test.js > cart > taxes"]);
    assert!(!ran.each("/not_measured", "what").contains(&"coverage"), "{}", ran.stdout);
}

#[test]
fn testem_reports_qunits_tests() {
    require_all!("testem", "chromium");
    let settings = "module.exports = {
      test_page: 'index.html', host: '127.0.0.1', launch_in_ci: ['Chrome'],
      browser_paths: { Chrome: process.env.CHROME_BIN },
      browser_args: { Chrome: ['--headless', '--remote-debugging-port=0'] },
    };";
    let scripts =
        ["node_modules/qunit/qunit/qunit.js", "/testem.js", "cart.js", "test/cart.test.js"];
    let page = scripts.map(|path| format!("<script src='{path}'></script>")).concat();
    let tests = "const { module, test } = QUnit;
    module('cart', () => {
      test('adds', (assert) => { assert.equal(total(1, 2), 3); });
      test('taxes', (assert) => { assert.equal(tax(10), 2); });
    });";
    let files = [("testem.js", settings), ("index.html", &page), ("test/cart.test.js", tests)];
    let project = site(r#""test": "testem --port=0""#, &files);
    let ran = breaks_one_and_hides_one(&project, ("test('adds", "test.skip('adds"));
    assert_eq!(ran.says("actual: 2.5").tests("broke"), ["[Chrome] > cart > taxes"]);
}
