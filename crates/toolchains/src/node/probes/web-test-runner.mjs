// Stands in for Web Test Runner's settings: the project's own, with a reporter for truegreen.
import { createRequire } from "node:module";
import { relative, sep } from "node:path";
import { pathToFileURL } from "node:url";

/** @type {typeof import("./events.cjs")} */
const { emit, describe } = createRequire(`${process.env.TRUEGREEN_OUT}/`)("./events.cjs");

const { TRUEGREEN_SETTINGS: settings, TRUEGREEN_COVERAGE: coverageFolder } = process.env;
const own = settings ? await (await import(pathToFileURL(settings).href)).default : {};

/** @param {{status: string, suite: string, names: string[], message: string, scope?: string}} result */
function tell(result) {
  emit("result", { ...result, file: result.suite });
  if (result.status === "failed") {
    process.stdout.write(`${[result.suite, ...result.names].join(" > ")}\n${result.message}\n\n`);
  }
}

/**
 * @param {any} group
 * @param {string} suite
 * @param {string[]} outer
 */
function report(group, suite, outer) {
  for (const { name, passed, skipped, error } of group.tests) {
    // A test that a failed hook kept from running has neither passed nor an error.
    const status = passed ? "passed" : skipped || !error ? "skipped" : "failed";
    tell({ suite, names: [...outer, name], status, message: error ? describe(error) : "" });
  }
  for (const inner of group.suites) {
    report(inner, suite, [...outer, inner.name]);
  }
}

const reporter = {
  start: () => emit("start"),
  /** @param {{sessions: any[]}} run */
  onTestRunFinished({ sessions }) {
    const isShared = new Set(sessions.map((session) => session.browser.name)).size > 1;
    for (const { testFile, browser, testResults, errors } of sessions) {
      const suite = relative(process.cwd(), testFile).replaceAll(sep, "/");
      const names = isShared ? [`[${browser.name}]`] : [];
      if (testResults) {
        report(testResults, suite, names);
      }
      if (errors.length > 0) {
        tell({ suite, names, scope: "suite", status: "failed", message: errors.map(describe).join("\n") });
      }
    }
    emit("end");
  },
};

const covering = coverageFolder && {
  coverage: true,
  coverageConfig: {
    ...own.coverageConfig,
    // A threshold is in force only where the project's own command collects coverage.
    ...(!own.coverage && !process.argv.includes("--coverage") && { threshold: undefined }),
    report: true,
    reportDir: coverageFolder,
    reporters: ["lcovonly"],
  },
};

const testFramework = { ...own.testFramework, config: { ...own.testFramework?.config, bail: false } };

export default { ...own, ...covering, testFramework, watch: false, manual: false, reporters: [reporter] };
