import { ask } from "./ask.js";

/**
 * @typedef {{ toolUseID: string, tool: string, input: unknown, thread?: { id: string } }} Call
 * @typedef {{ status?: string, output?: unknown, error?: string }} Result
 * @typedef {object} Amp
 * @property {(event: string, handler: (call: Call & Result) => Promise<object | undefined>) => void} on
 * @property {{ workspaceRoot?: object | null }} [system]
 * @property {{ filePathFromURI(uri: object): string }} helpers
 */

/** @param {Amp} amp */
export default function squeeze(amp) {
  /** @param {string} name @param {Call} call */
  const event = (name, call) => {
    const root = amp.system?.workspaceRoot;
    return {
      hook_event_name: name,
      cwd: root ? amp.helpers.filePathFromURI(root) : process.cwd(),
      session_id: call.thread?.id,
      tool_use_id: call.toolUseID,
      tool_name: call.tool,
      tool_input: call.input,
    };
  };
  amp.on("tool.call", async (call) => {
    const { refusal } = await ask("amp", event("tool.call", call));
    // Amp requires an answer, and `allow` is the only one that leaves a call alone.
    return refusal ? { action: "reject-and-continue", message: refusal } : { action: "allow" };
  });
  amp.on("tool.result", async (call) => {
    const { status, output, error } = call;
    const { result } = await ask("amp", { ...event("tool.result", call), tool_response: { status, output, error } });
    return result;
  });
}
