// Mocha root hooks that tell the switches which test is running.
"use strict";

/** @type {string | undefined} */
let title;
Object.assign(process, { truegreenTest: () => title });

exports.mochaHooks = {
  /** @this {any} */
  beforeEach() {
    title = this.currentTest?.fullTitle();
  },
  afterEach() {
    title = undefined;
  },
};
