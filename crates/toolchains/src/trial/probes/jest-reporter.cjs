// A Jest reporter that stops the run at a failure, and then stays to run more.
"use strict";

const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { setImmediate } = require("node:timers/promises");
const { serve } = require("./stay.cjs");
const { stop, reset } = require("./stop.cjs");

const setup = join(__dirname, "jest-setup.cjs");

/** @param {any} context */
function addSetup(context) {
  const files = context.config.setupFilesAfterEnv;
  if (!files.includes(setup)) {
    context.config = { ...context.config, setupFilesAfterEnv: [setup, ...files] };
  }
}

/** @param {any} result A file's. */
function hasFailed(result) {
  return result.numFailingTests > 0 || Boolean(result.testExecError);
}

/**
 * What truegreen reads of a file's result. The rest may not be serialisable.
 * @param {any} result
 */
function reported({ testFilePath, failureMessage, testResults }) {
  const cases = testResults.map((/** @type {any} */ test) => ({ ...test, failureDetails: [] }));
  return { testFilePath, failureMessage, testResults: cases };
}

/** How many timers, sockets and the like keep this process alive. */
async function resources() {
  await setImmediate();
  return process.getActiveResourcesInfo().length;
}

module.exports = class Reporter {
  /** @param {any} config */
  constructor(config) {
    this.config = config;
  }

  /** @param {any} test */
  onTestStart(test) {
    addSetup(test.context);
  }

  /**
   * @param {unknown} _test
   * @param {any} result
   */
  onTestResult(_test, result) {
    if (hasFailed(result)) {
      stop();
    }
  }

  /** @param {Set<any>} contexts */
  async onRunComplete(contexts) {
    const loaded = Object.keys(require.cache).find((path) => /@jest\/core\/build\/(index|jest)\.js$/.test(path));
    const core = loaded && require(loaded);
    // Of several projects, any could hold a file.
    if (core?.createTestScheduler && contexts.size === 1 && this.config.projects.length <= 1) {
      await serve((files, pattern) => this.runAgain(core, [...contexts][0], files, pattern));
    }
  }

  /**
   * One file at a time, which Jest runs in this very process.
   * @param {any} core
   * @param {any} context
   * @param {string[]} files
   * @param {string} testNamePattern
   * @returns {Promise<import("./stay.cjs").Reply>}
   */
  async runAgain(core, context, files, testNamePattern) {
    const config = { ...this.config, testNamePattern, reporters: [], workerIdleMemoryLimit: undefined };
    const watcher = { isInterrupted: () => false, isWatchMode: () => false, on() {} };
    const before = await resources();
    /** @type {any[]} */
    const results = [];
    reset();
    for (const path of files) {
      if (!results.some(hasFailed)) {
        const scheduler = await core.createTestScheduler(config, {});
        results.push(...(await scheduler.scheduleTests([{ context, path }], watcher)).testResults);
      }
    }
    writeFileSync(config.outputFile, JSON.stringify({ testResults: results.map(reported) }));
    return (await resources()) > before ? "spent" : "shared";
  }
};
