// Keeps a runner after its run, to take requests from truegreen: a line of JSON each, with files and a pattern.
// A thread of its own holds the socket, as a looping mutant may never give the main one back.
"use strict";

const { on } = require("node:events");
const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const { Worker, parentPort, workerData } = require("node:worker_threads");

const MILLISECONDS_TO_CLOSE = 10_000;

/**
 * Where the tests ran: in processes of their own, in this one, or in this one and leaving something running.
 * @typedef {"apart" | "shared" | "spent"} Reply
 */

/**
 * Returns when truegreen hangs up, or at once if it did not ask the runner to stay.
 * @param {(files: string[], pattern: string) => Promise<Reply>} run Writes the report as the runner does.
 */
async function serve(run) {
  const socket = process.env.TRUEGREEN_STAY;
  if (!socket) {
    return;
  }
  const porter = new Worker(__filename, { workerData: { truegreen: socket }, execArgv: [] });
  for await (const [request] of on(porter, "message")) {
    if (!request) {
      break;
    }
    const reply = run(request.files, request.pattern);
    porter.postMessage(await reply.catch((error) => console.error(error) ?? "unable"));
  }
  porter.unref();
}

/**
 * @param {string} socket
 * @param {import("node:worker_threads").MessagePort} main
 */
function relay(socket, main) {
  const line = connect(socket);
  let isBusy = false;
  createInterface({ input: line })
    .on("error", () => {})
    .on("line", (request) => {
      isBusy = true;
      main.postMessage(JSON.parse(request));
    });
  main.on("message", (reply) => {
    isBusy = false;
    line.write(`${JSON.stringify(reply)}\n`);
  });
  line.on("close", () => {
    main.postMessage(null);
    setTimeout(() => process.kill(process.pid, "SIGKILL"), isBusy ? 0 : MILLISECONDS_TO_CLOSE);
  });
}

if (parentPort && workerData?.truegreen) {
  relay(workerData.truegreen, parentPort);
}

module.exports = { serve };
