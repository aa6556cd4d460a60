// The Mocha reporter, keeping this shard's test files. All are loaded, as any may hold a root hook.
"use strict";

const Reporter = require("./mocha.cjs");
const { isOwn } = require("./share.cjs");

module.exports = class extends Reporter {
  /** @param {any} runner */
  constructor(runner) {
    super(runner);
    // By then `.only` has had its effect.
    runner.once("start", () => {
      const root = runner.suite;
      const all = runner.grepTotal(root);
      root.suites = root.suites.filter((/** @type {any} */ suite) => isOwn(suite.file));
      root.tests = root.tests.filter((/** @type {any} */ test) => isOwn(test.file));
      runner.total -= all - runner.grepTotal(root);
    });
  }
};
