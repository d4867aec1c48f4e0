import { ask } from "./ask.js";

/** @typedef {{ sessionID: string, callID: string, tool: string, args?: unknown }} Call */

/** @param {{ directory: string }} project */
export const Squeeze = async ({ directory: cwd }) => {
  /** @param {string} name @param {Call} call */
  const event = (name, call) => ({
    hook_event_name: name, cwd, session_id: call.sessionID, tool_use_id: call.callID, tool_name: call.tool,
  });
  return {
    /** @param {Call} call @param {{ args: unknown }} input */
    "tool.execute.before": async (call, input) => {
      const { refusal } = await ask("opencode", { ...event("tool.execute.before", call), tool_input: input.args });
      if (refusal) throw new Error(refusal);
    },
    /** @param {Call} call @param {object} output */
    "tool.execute.after": async (call, output) => {
      const after = { ...event("tool.execute.after", call), tool_input: call.args, tool_response: output };
      const { result } = await ask("opencode", after);
      if (result) Object.assign(output, result);
    },
  };
};
