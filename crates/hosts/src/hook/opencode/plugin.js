// @ts-check
// Calls truegreen's hooks from OpenCode 1 (`server`) and OpenCode 2 (`setup`).
/* global AbortController */

const INSTALLED = { program: "truegreen", global: false };

/** How long a hook may take, in milliseconds. It keeps to less by itself. */
const TIME_LIMIT = { start: 30_000, prompt: 30_000, tool: 30_000, stop: 600_000 };

/** How long to wait, after a piece of text, for a tool call that shows it was not the last. */
const PAUSE = 250;

/**
 * @typedef {object} Reply
 * @property {"block" | "deny"} [decision]
 * @property {string} [reason] For the agent.
 * @property {string} [systemMessage] For the user.
 * @property {string} [context] For the agent, at the start and with a message.
 * @property {boolean} [is_green]
 */

/** @typedef {{ id: string, parentID?: string, agent?: string }} Session */

/**
 * Runs a hook. This never fails.
 * @param {keyof typeof TIME_LIMIT} event
 * @param {{ cwd: string } & Record<string, unknown>} input
 * @param {AbortSignal} [signal] Asks it to end early. What it answers still counts.
 * @returns {Promise<Reply>}
 */
async function call(event, input, signal) {
  const { execFile } = await import("node:child_process");
  const words = ["hook", "opencode", event, ...(INSTALLED.global ? ["--global"] : [])];
  const options = { cwd: input.cwd, timeout: TIME_LIMIT[event] };
  try {
    return JSON.parse(
      await new Promise((resolve, reject) => {
        const hook = execFile(INSTALLED.program, words, options, (error, output) =>
          output ? resolve(output) : reject(error),
        );
        signal?.addEventListener("abort", () => hook.kill());
        hook.stdin?.on("error", () => {}).end(JSON.stringify(input));
      }),
    );
  } catch (error) {
    return { systemMessage: `[truegreen] This work is unchecked: the hook failed. ${error}` };
  }
}

/**
 * The hooks, for the sessions of one folder.
 * @param {string} cwd
 * @param {(id: string) => Promise<Session | undefined>} find
 */
function hooksIn(cwd, find) {
  /**
   * What the start hook had to tell each session that has begun.
   * @type {Map<string, string | undefined>}
   */
  const guidance = new Map();

  /**
   * A subagent works under the name of the session at the top.
   * @param {string} id
   * @param {string} [agent]
   */
  async function inputFor(id, agent) {
    const lookUp = (/** @type {string} */ id) => find(id).catch(() => undefined);
    const own = await lookUp(id);
    let session_id = id;
    for (let above = own; above?.parentID; above = await lookUp(session_id)) {
      session_id = above.parentID;
    }
    const permission_mode = (agent ?? own?.agent) === "plan" ? "plan" : "default";
    return { cwd, session_id, agent_id: own?.parentID && id, permission_mode };
  }

  /** @type {(id: string, agent?: string) => Promise<void>} */
  async function start(id, agent) {
    guidance.set(id, (await call("start", await inputFor(id, agent))).context);
  }

  return {
    guidance,
    start,

    /** @type {(id: string, prompt: string, agent?: string) => Promise<Reply>} */
    async prompt(id, prompt, agent) {
      if (!guidance.has(id)) await start(id, agent);
      return call("prompt", { ...(await inputFor(id, agent)), prompt });
    },

    /** @type {(id: string, name: string, args: unknown, takes_back?: boolean) => Promise<void>} */
    async tool(id, tool_name, tool_input, takes_back) {
      const reply = await call("tool", { ...(await inputFor(id)), tool_name, tool_input, takes_back });
      if (reply.decision === "deny") throw new Error(reply.reason);
    },

    /** @type {(id: string, how?: { agent?: string, status?: string, text?: string, signal?: AbortSignal }) => Promise<Reply>} */
    async stop(id, { agent, status, text, signal } = {}) {
      const input = { ...(await inputFor(id, agent)), status, last_assistant_message: text };
      return signal?.aborted ? {} : call("stop", input, signal);
    },
  };
}

/**
 * The words of a message, without what a host or a plugin has put into it.
 * @param {{ type: string, text?: string, synthetic?: boolean }[]} parts
 */
function textOf(parts) {
  const own = parts.filter((part) => part.type === "text" && !part.synthetic);
  return own.map((part) => part.text).join("\n");
}

/**
 * One answer of the model in OpenCode 1.
 * @typedef {object} Step
 * @property {AbortController} goesOn Aborted once the answer proves not to be the last.
 * @property {Promise<string | undefined>} [sentBack] The message that refused its stop, if one did.
 */

/**
 * OpenCode 1 awaits no hook when an agent stops, only one after each piece of its text. That may
 * be followed by a tool call, which then ends the check, and withdraws any message that it led to.
 * @param {{ client: any, directory: string }} host
 */
async function server({ client, directory }) {
  const hooks = hooksIn(directory, async (id) => (await client.session.get({ path: { id } })).data);
  /** @type {Map<string, { agent: string, model: object, variant?: string }>} */
  const settings = new Map();
  /** @type {Map<string, Step>} */
  const steps = new Map();
  /** @type {Set<string>} */
  const withdrawn = new Set();

  /** @param {Reply} reply */
  function toast({ systemMessage: message, is_green }) {
    const body = { message, variant: is_green ? "success" : "warning", duration: 10_000 };
    if (message) client.tui.showToast({ body }).catch(() => {});
  }

  /** @type {(id: string, signal: AbortSignal, said: { text: string }) => Promise<string | undefined>} */
  async function hold(id, signal, said) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    const reply = await hooks.stop(id, { agent: settings.get(id)?.agent, text: said.text, signal });
    if (reply.decision === "block") {
      // Without its agent, a message would turn a planning session into a building one.
      const parts = [{ type: "text", text: reply.reason, synthetic: true }];
      const body = { ...settings.get(id), noReply: true, parts };
      const sent = await client.session.prompt({ path: { id }, body });
      if (!signal.aborted) toast(reply);
      return sent.data?.info.id;
    }
    if (signal.aborted) return;
    toast(reply);
    // A toast fades, and `opencode run` shows none. Good news is left out, lest the model copy it.
    if (reply.systemMessage && !reply.is_green) said.text += `\n\n${reply.systemMessage}`;
  }

  return {
    /** @type {(input: any, output: any) => Promise<void>} */
    "chat.message": async ({ sessionID, variant }, { message: { id, agent, model }, parts }) => {
      if (parts.every((/** @type {any} */ part) => part.synthetic)) return;
      settings.set(sessionID, { agent, model, variant });
      const reply = await hooks.prompt(sessionID, textOf(parts), agent);
      toast(reply);
      if (!reply.context) return;
      // Parts are kept in the order of their ids.
      const part = { id: `${parts.at(-1).id}t`, messageID: id, sessionID };
      parts.push({ ...part, type: "text", text: reply.context, synthetic: true });
    },

    /** @type {(input: any, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = hooks.guidance.get(sessionID);
      // Some providers take only one system message.
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"));
    },

    /** @type {(input: any) => Promise<void>} */
    "experimental.session.compacting": ({ sessionID }) => hooks.start(sessionID),

    /** @type {(input: any) => Promise<void>} */
    "chat.params": async ({ sessionID, agent }) => {
      if (agent === "title") return;
      const goesOn = new AbortController();
      if (agent === "compaction") goesOn.abort();
      steps.set(sessionID, { goesOn });
    },

    /** @type {(input: any, output: any) => Promise<void>} */
    "experimental.text.complete": async ({ sessionID }, said) => {
      const step = steps.get(sessionID) ?? { goesOn: new AbortController() };
      if (step.goesOn.signal.aborted || (await step.sentBack)) return;
      step.sentBack = hold(sessionID, step.goesOn.signal, said);
      await step.sentBack;
    },

    /** @type {(input: any, output: any) => Promise<void>} */
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const step = steps.get(sessionID);
      step?.goesOn.abort();
      const premature = await step?.sentBack;
      if (premature) withdrawn.add(premature);
      await hooks.tool(sessionID, tool, args, Boolean(premature));
    },

    /** @type {(input: any, output: { messages: any[] }) => Promise<void>} */
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const kept = messages.filter((message) => !withdrawn.has(message.info.id));
      messages.splice(0, messages.length, ...kept);
    },

    // An agent that ends without a word can no longer be held, but the user can be told.
    /** @type {(input: any) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      const step = type === "session.idle" && steps.get(properties.sessionID);
      if (!step) return;
      steps.delete(properties.sessionID);
      if (step.sentBack && !step.goesOn.signal.aborted) return;
      step.goesOn.abort();
      toast(await hooks.stop(properties.sessionID, { status: "aborted" }));
    },
  };
}

/**
 * OpenCode 2 awaits a hook before a session goes idle.
 * @param {any} host
 */
async function setup({ location, session, tool }) {
  const hooks = hooksIn(location.directory, (sessionID) => session.get({ sessionID }));

  /** @type {(sessionID: string) => Promise<string>} */
  async function lastWords(sessionID) {
    const messages = await session.context({ sessionID }).catch(() => []);
    const last = messages.findLast((/** @type {any} */ message) => message.type === "assistant");
    return textOf(last?.content ?? []);
  }

  await session.hook("prompt", async (/** @type {any} */ { sessionID, prompt }) => {
    const { context } = await hooks.prompt(sessionID, prompt.text);
    if (context) prompt.text += `\n\n${context}`;
  });
  await session.hook("context", (/** @type {any} */ { sessionID, system }) => {
    const text = hooks.guidance.get(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await session.hook("compaction", (/** @type {any} */ event) => hooks.start(event.sessionID));
  await tool.hook("execute.before", (/** @type {any} */ event) =>
    hooks.tool(event.sessionID, event.tool, event.input),
  );
  await session.hook("experimental.idle", async (/** @type {any} */ { sessionID }) => {
    const text = await lastWords(sessionID);
    const { decision, reason, systemMessage: description } = await hooks.stop(sessionID, { text });
    if (decision === "block") {
      await session.synthetic({ sessionID, text: reason, description });
    } else if (description) {
      // A message that is waiting when this hook returns would start the agent again.
      const notice = { sessionID, text: description, description, resume: false };
      session
        .wait({ sessionID })
        .then(() => session.synthetic(notice))
        .catch(() => {});
    }
  });
}

export default { id: INSTALLED.global ? "truegreen-global" : "truegreen", server, setup };
