// A Playwright reporter that reports each test to truegreen.
"use strict";

const { stripVTControlCharacters } = require("node:util");
const { emit } = require("./events.cjs");

const REUSED =
  "a server was already running where `webServer` points, and may not serve this code; stop it, and check again";
const NO_BROWSER = /Executable doesn't exist|executable doesn't exist|distribution '.*' is not found/;

/**
 * Without the call log's later lines, which count the attempts that there was time for.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  const text = stripVTControlCharacters(error.message ?? error.value ?? "");
  const place = error.location ? `\n    at ${error.location.file}:${error.location.line}:${error.location.column}` : "";
  return text.replace(/(\nCall log:\n.*)[^]*/, "$1").trimEnd() + place;
}

/**
 * @param {any} test
 * @returns {"passed" | "failed" | "flaky" | "skipped"}
 */
function statusOf(test) {
  switch (test.outcome()) {
    case "unexpected":
      return "failed";
    case "flaky":
      return "flaky";
    default:
      // `test.fail()` expects a failure, which is no pass.
      return test.outcome() === "expected" && test.expectedStatus === "passed" ? "passed" : "skipped";
  }
}

/** @param {any} test */
function resultOf(test) {
  const [, project, , ...titles] = test.titlePath();
  let file = test.parent;
  while (file.parent?.location) {
    file = file.parent;
  }
  const attempt = test.results.findLast((/** @type {any} */ result) => result.errors.length > 0);
  return {
    suite: file.location.file,
    names: project ? [`[${project}]`, ...titles] : titles,
    file: test.location.file,
    line: test.location.line,
    status: statusOf(test),
    message: (attempt?.errors ?? []).map(describe).join("\n"),
  };
}

/** Playwright tells of a reused server only in its debug log, which truegreen turns on. */
function refuseRunningServers() {
  const write = process.stderr.write.bind(process.stderr);
  process.stderr.write = (/** @type {any} */ chunk, /** @type {any[]} */ ...rest) => {
    if (/pw:webserver.*WebServer is already available/.test(String(chunk))) {
      emit("trouble", { message: REUSED });
      emit("end");
      write(`${REUSED}\n`);
      process.exit(1);
    }
    return write(chunk, ...rest);
  };
}

module.exports = class Reporter {
  /** @type {any} */
  root;
  /** @type {any[]} Those that no test caught. */
  errors = [];

  constructor() {
    emit("start");
    refuseRunningServers();
  }

  printsToStdio() {
    return false;
  }

  /**
   * @param {unknown} _
   * @param {any} root
   */
  onBegin(_, root) {
    this.root = root;
  }

  /** @param {any} error */
  onError(error) {
    this.errors.push(error);
  }

  /** @param {{status: string}} run */
  onEnd({ status }) {
    /** @type {any[]} */
    const tests = this.root?.allTests() ?? [];
    const all = tests.map(resultOf);
    const results = all.filter((result) => !NO_BROWSER.test(result.message));
    results.forEach((result) => emit("result", result));
    if (this.errors.length > 0) {
      const message = this.errors.map(describe).sort().join("\n");
      emit("result", { suite: "", scope: "suite", status: "failed", message });
    }
    const unreached = tests.filter((test) => test.outcome() === "skipped" && test.expectedStatus !== "skipped");
    if (results.length < all.length) {
      emit("trouble", { message: "a browser is not installed; run `npx playwright install`" });
    } else if (status === "timedout" || status === "interrupted") {
      emit("trouble", { message: "the run was stopped before its end" });
    } else if (unreached.length > 0 && !results.some((result) => result.status === "failed")) {
      emit("trouble", { message: `${unreached.length} of its ${tests.length} tests never ran` });
    }
    emit("end");
  }
};
