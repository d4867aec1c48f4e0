import { ask, onlyRun } from "./ask.js";

/**
 * @typedef {{ toolCall: { toolCallId: string, toolName: string }, input: unknown }} Call
 * @typedef {{ output: unknown }} Result
 */

/** Cline gives a hook three seconds, and drops a plugin that keeps failing. */
const TIMEOUT = 2800;
const SHELL = "run_commands";
let cwd = process.cwd();

/**
 * The inputs of a call to the shell, one for each command, in whichever form the model gave them.
 * @param {unknown} input
 * @returns {unknown[]}
 */
function commands(input) {
  if (Array.isArray(input)) return input.flatMap(commands);
  if (typeof input !== "object" || input === null) return [{ command: input }];
  if ("commands" in input) return commands(input.commands);
  if ("command" in input && "args" in input && Array.isArray(input.args) && input.args.length > 0) {
    return [{ command: [input.command, ...input.args] }];
  }
  return [input];
}

/** @param {Call} call */
const inputs = ({ toolCall, input }) => (toolCall.toolName === SHELL ? commands(input) : [input]);

/** @param {string} name @param {Call} call @param {unknown} input @param {unknown} [response] */
function tell(name, { toolCall }, input, response) {
  const call = { cwd, tool_use_id: toolCall.toolCallId, tool_name: toolCall.toolName, tool_input: input };
  return ask("cline", { hook_event_name: name, ...call, tool_response: response }, TIMEOUT);
}

export default {
  // Cline keeps one plugin of each name, which could be the idle copy of another run.
  name: onlyRun || "squeeze",
  manifest: { capabilities: ["hooks"] },
  /** @param {unknown} _ @param {{ cwd?: string }} [context] */
  setup(_, context) {
    cwd = context?.cwd ?? cwd;
  },
  hooks: {
    /** @param {Call} call */
    async beforeTool(call) {
      const answers = await Promise.all(inputs(call).map((input) => tell("beforeTool", call, input)));
      const reason = answers.find((answer) => answer.refusal)?.refusal;
      return reason ? { skip: true, reason } : undefined;
    },
    /** @param {Call & { result: Result }} call */
    async afterTool(call) {
      /** @param {unknown} input @param {unknown} output */
      const shrunk = async (input, output) => (await tell("afterTool", call, input, output)).result ?? output;
      const { output } = call.result;
      const given = inputs(call);
      // Each command has a result of its own, and its own rules.
      const isBatch = call.toolCall.toolName === SHELL && Array.isArray(output);
      const sent = isBatch
        ? await Promise.all(output.map((part, index) => shrunk(given[index], part)))
        : await shrunk(call.input, output);
      return { result: { ...call.result, output: sent } };
    },
  },
};
