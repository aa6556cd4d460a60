// Loaded before Karma, alone or under `ng test`: has it run once, and reports each test to truegreen.
"use strict";

const whenLoaded = require("./when-loaded.cjs");
const { emit } = require("./events.cjs");

/** @param {any} config */
function runOnce(config) {
  Object.assign(config, { singleRun: true, autoWatch: false, restartOnFileChange: false, failOnEmptyTestSuite: false });
  // A window would need a display, and would take the focus from the user.
  const headless = (/** @type {string} */ name) => name.replace(/^(Chrome|Chromium|Firefox)$/, "$1Headless");
  config.browsers = [...new Set(config.browsers.map(headless))];
  const { jasmine, mocha } = config.client;
  Object.assign(jasmine ?? {}, { failFast: false, stopOnSpecFailure: false });
  Object.assign(mocha ?? {}, { bail: false });
  if (process.env.TRUEGREEN_COVERAGE) {
    const report = { type: "lcovonly", dir: process.env.TRUEGREEN_COVERAGE, subdir: ".", file: "lcov.info" };
    config.coverageReporter = { ...config.coverageReporter, reporters: [report], check: undefined };
  }
}

/**
 * Karma's port and its files' checksums differ from run to run.
 * @param {unknown} text
 * @returns {string}
 */
function steady(text) {
  return String(text).replace(/https?:\/\/[^/\s]+\/(base\/|absolute)?|\?[0-9a-f]{40}/g, "");
}

/** @param {any} server */
function report(server) {
  const isShared = server.get("config").browsers.length > 1;
  const label = (/** @type {any} */ browser) => (isShared ? [`[${browser.name.replace(/ [0-9].*/, "")}]`] : []);
  emit("start");
  server.on("spec_complete", (/** @type {any} */ browser, /** @type {any} */ spec) => {
    const status = spec.skipped ? "skipped" : spec.success ? "passed" : "failed";
    const names = [...label(browser), ...spec.suite, spec.description];
    emit("result", { suite: "", names, status, message: steady(spec.log.join("\n")) });
  });
  server.on("browser_error", (/** @type {unknown} */ _, /** @type {any} */ error) => {
    emit("result", { suite: "", scope: "suite", status: "failed", message: steady(error?.message ?? error) });
  });
  server.on("browser_complete", (/** @type {any} */ { lastResult }) => {
    const { total, success, failed, skipped, disconnected } = lastResult;
    if (disconnected || success + failed + skipped < total) {
      emit("trouble", { message: `only ${success + failed + skipped} of its ${total} tests ran` });
    }
  });
  server.once("run_complete", () => emit("end"));
}

whenLoaded("/karma/lib/server.js", ({ prototype }) => {
  const { start } = prototype;
  prototype.start = function () {
    runOnce(this.get("config"));
    report(this);
    return start.call(this);
  };
});
