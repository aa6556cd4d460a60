// A Vitest reporter that adds truegreen's coverage report, and leaves the project's own as they are.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";

const report = `${process.env.TRUEGREEN_OUT}/covered/lcov.info`;
/** @type {{isAskedFor: boolean, sources: string[]}} */
const { isAskedFor, sources } = JSON.parse(process.env.TRUEGREEN_COVERAGE ?? "");

const TEST = /\.(test|spec)\.\w+$|(^|[/\\])(tests?|__tests__)[/\\]/;
// Mapping a file's data to its lines takes time, and without one of these its assertions all run.
const MAY_BRANCH = /\b(if|for|while|switch|catch)\b|\.(forEach|map|every|some|then|on|once|subscribe)\(/;

export default class Reporter {
  /** @type {Set<string>} */
  tests = new Set();
  /** @type {any} */
  vitest;

  /** @param {any} vitest */
  onInit(vitest) {
    // The provider holds the same object.
    const options = vitest.config.coverage;
    // The config file's settings, without those of the command line.
    const own = (vitest.vite ?? vitest.server).config.test?.coverage ?? {};
    if (isAskedFor || own.enabled) {
      if (!isAskedFor) {
        options.reportsDirectory = resolve(vitest.config.root, own.reportsDirectory ?? "coverage");
      }
    } else {
      this.vitest = vitest;
      Object.assign(options, { thresholds: undefined, reporter: [] });
      if (own.include === undefined && sources.length > 0) {
        options.include = sources;
      }
    }
    const file = relative(options.reportsDirectory, report);
    options.reporter.push(["lcovonly", { file, projectRoot: process.cwd() }]);
    options.reportOnFailure = true;
  }

  /**
   * Has V8's data on a test file reported too, to notice an assertion that no longer runs.
   * @param {{moduleId: string}} module
   */
  onTestModuleEnd({ moduleId: file }) {
    const provider = this.vitest?.coverageProvider;
    const isTest = TEST.test(relative(process.cwd(), file));
    if (provider?.name !== "v8" || !isTest || !MAY_BRANCH.test(readFileSync(file, "utf8"))) {
      return;
    }
    if (this.tests.size === 0) {
      // Vitest 3 asks the first, and later versions the second.
      const [owner, name] = provider.testExclude ? [provider.testExclude, "shouldInstrument"] : [provider, "isIncluded"];
      const isIncluded = owner[name]?.bind(owner);
      owner[name] = (/** @type {string} */ path, /** @type {unknown[]} */ ...rest) =>
        this.tests.has(path) || isIncluded(path, ...rest);
    }
    this.tests.add(file);
  }
}
