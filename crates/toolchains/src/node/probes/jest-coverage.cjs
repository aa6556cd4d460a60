// A Jest reporter that has the test files measured too, to notice an assertion that no longer runs.
"use strict";

const TESTS = ["**/*.{test,spec}.*", "**/__tests__/**"];

module.exports = class Reporter {
  /** @param {{context: any}} test */
  onTestStart({ context }) {
    const { forceCoverageMatch } = context.config;
    if (!forceCoverageMatch.includes(TESTS[0])) {
      context.config = { ...context.config, forceCoverageMatch: [...forceCoverageMatch, ...TESTS] };
    }
  }
};
