// Tells the processes of one run that a test has failed, so that they skip the rest.
"use strict";

const { existsSync, rmSync, writeFileSync } = require("fs");

const marker = `${process.env.TRUEGREEN_OUT}/stopped`;
const isWanted = Boolean(process.env.TRUEGREEN_STOPS);

module.exports = {
  stop: () => isWanted && writeFileSync(marker, ""),
  hasStopped: () => isWanted && existsSync(marker),
  reset: () => rmSync(marker, { force: true }),
};
