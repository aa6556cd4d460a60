// A Jest filter that keeps this shard's test files.
"use strict";

const { isOwn } = require("./share.cjs");

/** @param {string[]} paths */
module.exports = (paths) => {
  // Jest 30 looks for the paths, and earlier versions for the objects.
  return { filtered: paths.filter(isOwn).flatMap((test) => [test, { test }]) };
};
