// A Vitest reporter that has the project's sequencer keep this shard's test files.
import { createRequire } from "node:module";

/** @type {typeof import("./share.cjs")} */
const { isOwn } = createRequire(`${process.env.TRUEGREEN_OUT}/`)("./share.cjs");

export default class Reporter {
  /** @param {any} vitest */
  onInit({ config: { sequence } }) {
    sequence.sequencer = class extends sequence.sequencer {
      /** @param {any[]} files Each is a pair of a project and a path before Vitest 2.1. */
      sort(files) {
        return super.sort(files.filter((file) => isOwn(file.moduleId ?? file[1])));
      }
    };
  }
}
