// Runs before each Jest test file, and skips the tests that come after a failure. `--bail` would finish the file.
"use strict";

const { stop, hasStopped } = require("./stop.cjs");

/**
 * @param {any} node A test, or a block of them.
 * @returns {boolean}
 */
function hasFailed(node) {
  return node.children ? node.children.some(hasFailed) : node.errors?.length > 0;
}

const key = Object.getOwnPropertySymbols(globalThis).find((it) => it.description === "JEST_STATE_SYMBOL");
const state = key && Reflect.get(globalThis, key);
if (state && process.env.TRUEGREEN_STOPS) {
  // Jest asks this before each test.
  const pattern = state.testNamePattern;
  state.testNamePattern = {
    test(/** @type {string} */ title) {
      if (pattern && !pattern.test(title)) {
        return false;
      }
      if (hasFailed(state.rootDescribeBlock)) {
        stop();
      }
      return !hasStopped();
    },
  };
}
