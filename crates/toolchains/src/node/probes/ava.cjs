// Loaded before AVA, which takes no reporter: listens to what its workers tell it.
"use strict";

const childProcess = require("node:child_process");
const threads = require("node:worker_threads");
const { emit, describe } = require("./events.cjs");

const PROGRAM = /[\\/](\.bin[\\/]ava|ava[\\/](entrypoints[\\/])?cli\.m?js)$/;
const OF_THE_FILE = ["hook-failed", "uncaught-exception", "unhandled-rejection", "internal-error"];
const UNFINISHED = { status: "failed", message: "it never finished: AVA timed out, or its process ended" };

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
  /** @type {Map<string, {status: string, line?: number, message?: string} | undefined>} */
  const results = new Map();
  /** @type {string[]} Errors that belong to no one test. */
  const strays = [];
  worker.on("message", (message) => {
    const { type, title, err, skip, todo, knownFailing } = message?.ava ?? {};
    if (type === "selected-test" && !skip && !todo) {
      results.set(title, undefined);
    } else if (["selected-test", "test-passed", "test-failed"].includes(type)) {
      const status = err ? "failed" : skip || todo || knownFailing ? "skipped" : "passed";
      results.set(title, { status, line: err?.source?.line, message: err && explain(err) });
    } else if (OF_THE_FILE.includes(type)) {
      strays.push(explain(err));
    }
  });
  worker.on("error", (error) => strays.push(explain(error)));
  worker.on("exit", () => {
    // A test that fails may leave promises behind, which does not mean that its file could not run.
    const culprit = [...results.values()].find((result) => result?.status === "failed");
    if (culprit) {
      culprit.message = [culprit.message, ...strays].join("\n");
    } else if (strays.length > 0) {
      emit("result", { suite: file, file, scope: "suite", status: "failed", message: strays.join("\n") });
    }
    for (const [title, result] of results) {
      if (result || culprit || strays.length === 0) {
        emit("result", { suite: file, file, names: [title], ...(result ?? UNFINISHED) });
      }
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
