import { ask } from "./ask.js";

/**
 * @typedef {{ type: string, toolCallId: string, parentToolCallId?: string, toolName: string, input: unknown }} Call
 * @typedef {{ content?: unknown, details?: unknown, structuredContent?: unknown }} Result
 * @typedef {(call: Call & Result, context: { cwd: string }) => Promise<object | undefined>} Handler
 */

/** @param {Call} call @param {string} cwd */
const event = (call, cwd) => ({
  hook_event_name: call.type, cwd, tool_use_id: call.toolCallId, tool_name: call.toolName, tool_input: call.input,
});

/** @param {{ on(event: string, handler: Handler): void }} pi */
export default function squeeze(pi) {
  pi.on("tool_call", async (call, { cwd }) => {
    const { refusal } = await ask("pi", event(call, cwd));
    return refusal ? { block: true, reason: refusal } : undefined;
  });
  pi.on("tool_result", async (call, { cwd }) => {
    // A script reads this result, and the model reads only the script's.
    if (call.parentToolCallId) return undefined;
    const { content, details, structuredContent } = call;
    const { result } = await ask("pi", { ...event(call, cwd), tool_response: { content, details, structuredContent } });
    return result;
  });
}
