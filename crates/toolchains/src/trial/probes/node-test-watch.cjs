// Loaded into each test file's process. node:test can neither name the running test nor stop at a failure.
// Where its internals are not as expected, whole files run, and to their end.
"use strict";

const { AsyncLocalStorage, createHook } = require("node:async_hooks");
const { readFileSync } = require("node:fs");
const { stop, hasStopped } = require("./stop.cjs");

const isRecording = readFileSync(`${__dirname}/setting`, "utf8") === "-1";
/** @type {AsyncLocalStorage<string>} */
const titles = new AsyncLocalStorage();

/**
 * A subtest runs only within its parent, and so goes by that one's title.
 * @param {any} test
 * @returns {string}
 */
function titleOf({ parent, name }) {
  if (!parent.parent) {
    return name;
  }
  return parent.constructor.name === "Test" ? titleOf(parent) : `${titleOf(parent)} ${name}`;
}

/** @param {any} prototype That of every test, suite and hook. */
function watch(prototype) {
  const { run, fail } = prototype;
  prototype.fail = function (/** @type {unknown[]} */ ...rest) {
    if (!this.isTodo && !this.expectFailure) {
      stop();
    }
    return fail.apply(this, rest);
  };
  /** @this {any} */
  prototype.run = function (/** @type {unknown[]} */ ...rest) {
    const isTest = this.constructor.name === "Test" && this.parent;
    if (isTest && hasStopped()) {
      Object.assign(this, { fn: () => {}, skipped: true });
    } else if (isTest && isRecording) {
      // A proxy keeps the function's length, which says whether it takes a callback.
      const apply = (/** @type {any} */ fn, /** @type {unknown} */ self, /** @type {unknown[]} */ given) =>
        titles.run(titleOf(this), () => fn.apply(self, given));
      this.fn = new Proxy(this.fn, { apply });
    }
    return run.apply(this, rest);
  };
}

if (process.env.NODE_TEST_CONTEXT) {
  Object.assign(process, { truegreenTest: () => titles.getStore() });
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type === "Test" && resource.constructor.name === "Test") {
        hook.disable();
        watch(Object.getPrototypeOf(resource));
      }
    },
  }).enable();
}
