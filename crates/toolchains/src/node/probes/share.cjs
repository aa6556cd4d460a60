// Tells which test files are this shard's.
"use strict";

const { readFileSync, realpathSync } = require("node:fs");

/** @type {{files: Record<string, boolean>, rest: boolean}} */
const { files, rest } = JSON.parse(readFileSync(`${__dirname}/share.json`, "utf8"));

/** @param {string} path */
function real(path) {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

const listed = new Map(Object.entries(files).map(([path, isOwn]) => [real(path), isOwn]));

/**
 * @param {string | undefined} path
 * @returns {boolean}
 */
exports.isOwn = (path) => listed.get(real(path ?? "")) ?? rest;
