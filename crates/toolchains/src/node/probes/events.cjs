// Writes the events that truegreen reads, one JSON object to a line.
"use strict";

const { appendFileSync } = require("node:fs");

// Bound now, as tests may replace these or change the environment.
const { stringify } = JSON;
const file = `${process.env.TRUEGREEN_OUT}/events.jsonl`;

/**
 * @param {"start" | "result" | "trouble" | "end"} event
 * @param {object} [fields]
 */
function emit(event, fields) {
  // JSON can hold a lone surrogate, but its readers refuse one.
  const line = stringify({ event, ...fields }, (_, value) =>
    typeof value === "string" ? Buffer.from(value).toString() : value,
  );
  appendFileSync(file, `${line}\n`);
}

/**
 * An error's own words, and the first frame of its stack that is the project's.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  if (typeof error?.message !== "string") {
    return String(error);
  }
  const frames = String(error.stack ?? "").split("\n");
  const frame = frames.find((line) => /^\s+at .*[/\\]/.test(line) && !/node_modules|node:/.test(line));
  const headline = `${error.name ?? "Error"}: ${error.message.trimEnd()}`;
  return [headline, error.diff, frame].filter((part) => typeof part === "string").join("\n");
}

module.exports = { emit, describe };
