// Loaded before AVA, which takes no reporter: listens to what its workers tell it.
"use strict";

const childProcess = require("node:child_process");
const threads = require("node:worker_threads");
const { emit, describe } = require("./events.cjs");

const PROGRAM = /[\\/](\.bin[\\/]ava|ava[\\/](entrypoints[\\/])?cli\.m?js)$/;
const OF_THE_FILE = ["hook-failed", "uncaught-exception", "unhandled-rejection", "internal-error"];

/**
 * @param {any} error As AVA passes it between threads.
 * @returns {string}
 */
function explain(error) {
  /** @type {{label: string, formatted: string}[]} */
  const details = error?.formattedDetails ?? error?.values ?? [];
  const diff = details.map(({ label, formatted }) => `${label}\n${formatted}`).join("\n") || undefined;
  return error?.formattedError ?? describe({ ...error, diff });
}

/**
 * Reports on the one test file that a thread or a process runs.
 * @param {import("node:events").EventEmitter} worker
 * @param {string} file
 */
function watch(worker, file) {
  /** @type {Set<string>} */
  const unfinished = new Set();
  let isExplained = false;
  /** @param {object} fields */
  const report = (fields) => emit("result", { suite: file, file, ...fields });
  /** @param {any} error */
  const failFile = (error) => {
    isExplained = true;
    report({ scope: "suite", status: "failed", message: explain(error) });
  };
  worker.on("message", (message) => {
    const { type, title, err, skip, todo, knownFailing } = message?.ava ?? {};
    if (type === "selected-test" && !skip && !todo) {
      unfinished.add(title);
    } else if (["selected-test", "test-passed", "test-failed"].includes(type)) {
      unfinished.delete(title);
      const status = err ? "failed" : skip || todo || knownFailing ? "skipped" : "passed";
      report({ names: [title], status, line: err?.source?.line, message: err && explain(err) });
    } else if (OF_THE_FILE.includes(type)) {
      failFile(err);
    }
  });
  worker.on("error", failFile);
  worker.on("exit", () => {
    const message = "it never finished: AVA timed out, or its process ended";
    for (const title of isExplained ? [] : unfinished) {
      report({ names: [title], status: "failed", message });
    }
  });
}

function watchThreads() {
  const { Worker } = threads;
  threads.Worker = class extends Worker {
    /**
     * @param {string | URL} script
     * @param {import("node:worker_threads").WorkerOptions} [settings]
     */
    constructor(script, settings) {
      const options = settings?.workerData?.options;
      super(script, options?.file ? { ...settings, workerData: { options: readOnly(options) } } : settings);
      if (options?.file) {
        watch(this, options.file);
      }
    }
  };
}

function watchProcesses() {
  /** @type {any} */
  const processes = childProcess;
  const { fork } = processes;
  processes.fork = (/** @type {any[]} */ ...given) => {
    const child = fork(...given);
    const { send } = child;
    child.send = (/** @type {any} */ message, /** @type {any[]} */ ...rest) => {
      if (message?.ava?.type === "options") {
        message.ava.options = readOnly(message.ava.options);
        watch(child, message.ava.options.file);
      }
      return send.call(child, message, ...rest);
    };
    return child;
  };
}

/** @param {object} options A worker's. */
function readOnly(options) {
  return { ...options, recordNewSnapshots: false, updateSnapshots: false };
}

// A test may start AVA itself, and that run is none of ours.
if (threads.isMainThread && PROGRAM.test(process.argv[1] ?? "") && !process.env.TRUEGREEN_AVA_WATCHED) {
  process.env.TRUEGREEN_AVA_WATCHED = "1";
  watchThreads();
  watchProcesses();
  require("node:module").syncBuiltinESMExports();
  emit("start");
  process.on("exit", () => emit("end"));
}
