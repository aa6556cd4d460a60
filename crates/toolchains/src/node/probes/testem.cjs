// Loaded before Testem, alone or under `ember test`: reports each test to truegreen.
"use strict";

const whenLoaded = require("./when-loaded.cjs");
const { emit } = require("./events.cjs");

/**
 * @param {any} [error]
 * @returns {string}
 */
function describe(error = {}) {
  const values = ["expected", "actual"].filter((key) => error[key] !== undefined);
  return [error.message ?? "", ...values.map((key) => `${key}: ${JSON.stringify(error[key])}`)].join("\n").trim();
}

/**
 * @param {string} browser
 * @param {any} result
 */
function report(browser, result) {
  const name = String(result.name).trim();
  // Testem gives up on a browser that dies or throws outside a test, and calls that one failure.
  if (!result.passed && (!result.originalResultObj || name.startsWith("Global error: "))) {
    const why = describe(result.error) || name;
    emit("trouble", { message: `the run ended early: ${why.split("\n")[0]}` });
    return;
  }
  // QUnit's adapter joins the modules with ` > `, and puts the test after a colon.
  const [, modules, title] = /^(.*?): ([^]*)$/.exec(name) ?? [];
  const names = [`[${browser.replace(/ [0-9].*/, "")}]`, ...(modules ? [...modules.split(" > "), title] : [name])];
  const isExpected = result.todo ? !result.passed : result.passed;
  const status = result.skipped || (result.todo && isExpected) ? "skipped" : isExpected ? "passed" : "failed";
  emit("result", { suite: "", names, status, message: describe(result.error ?? undefined) });
}

whenLoaded("/testem/lib/utils/reporter.js", ({ prototype }) => {
  const { report: passOn, close } = prototype;
  emit("start");
  prototype.report = function (/** @type {string | null} */ browser, /** @type {any} */ result) {
    // With no browser, it is Testem's summing up of the failures that came before.
    if (browser || this.hasPassed()) {
      report(browser ?? "", result);
    }
    return passOn.call(this, browser, result);
  };
  prototype.close = function () {
    emit("end");
    return close.call(this);
  };
});
