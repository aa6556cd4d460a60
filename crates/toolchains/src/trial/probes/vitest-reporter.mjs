// A Vitest reporter that keeps Vitest from closing, to run more with all that it has transformed.
import { rmSync } from "node:fs";
import { createRequire } from "node:module";

/** @type {typeof import("./stay.cjs")} */
const { serve } = createRequire(import.meta.url)("./stay.cjs");
const out = process.env.TRUEGREEN_OUT;

/**
 * A worker that is used again would keep the setting that it first read.
 * @param {any} project
 */
function isIsolated({ config }) {
  return ["forks", "threads"].includes(config.pool) && (config.poolOptions?.[config.pool]?.isolate ?? config.isolate);
}

/**
 * @param {any} vitest
 * @param {string[]} files
 * @param {string} pattern
 * @returns {Promise<import("./stay.cjs").Reply>}
 */
async function runAgain(vitest, files, pattern) {
  const { default: Events } = await import(`${out}/vitest.mjs`);
  const events = new Events();
  rmSync(`${out}/events.jsonl`, { force: true });
  events.onInit(vitest);
  vitest.setGlobalTestNamePattern(pattern);
  const run = await vitest.runTestSpecifications(files.flatMap((file) => vitest.getModuleSpecifications(file)));
  const modules = run.testModules.filter((/** @type {any} */ module) => files.includes(module.moduleId));
  events.onTestRunEnd(modules, run.unhandledErrors);
  return "apart";
}

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    const { close } = vitest;
    vitest.close = async () => {
      vitest.close = close;
      if (vitest.runTestSpecifications && vitest.projects.every(isIsolated)) {
        await serve((files, pattern) => runAgain(vitest, files, pattern));
      }
      return vitest.close();
    };
  }
}
