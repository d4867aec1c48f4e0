// Written by squeeze, to carry tool calls to `squeeze hook`. `squeeze setup --undo` removes it.
import { execFile } from "node:child_process";

/**
 * @typedef {object} HookEvent
 * @property {string} hook_event_name
 * @property {string} cwd
 * @property {string} [session_id]
 * @property {string} tool_use_id
 * @property {string} tool_name
 * @property {unknown} tool_input
 * @property {unknown} [tool_response]
 */

/** Set in the copy that `squeeze wrap` leaves for one run. In any other run, it does nothing. */
export const onlyRun = "{run}";

/**
 * Gives the hook's answer. If the hook fails, that is empty, and the agent goes on.
 * @param {string} agent
 * @param {HookEvent} event
 * @param {number} [timeout] In milliseconds.
 * @returns {Promise<{ refusal?: string, result?: object }>}
 */
export async function ask(agent, event, timeout = 60000) {
  if (onlyRun && process.env.SQUEEZE_WRAP_RUN !== onlyRun) return {};
  const options = { timeout, maxBuffer: 2 ** 30, windowsHide: true };
  /** @type {Promise<string>} */
  const answered = new Promise((done) => {
    const child = execFile("{program}", ["hook", agent], options, (_, answer) => done(answer));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
  return answered.then(JSON.parse).catch(() => ({}));
}
