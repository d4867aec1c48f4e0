// One call to `squeeze mcp`. Unlike the commands, it answers in pages, and takes a model's text as
// JSON, of any length. Each call has a process of its own, so that cancelling it stops the work.

import { createInterface } from "node:readline";
import type { Program } from "./locate";
import { failure, outcomeOf, refusal, start } from "./run";

export type Tool = "context" | "expand" | "map";

interface Reply {
  id?: number;
  result?: { content: { text: string }[]; isError?: boolean };
  error?: { message: string };
}

const [HELLO, CALL] = [1, 2];

/** The tool's answer for the project at `root`, or for none. Its refusal is thrown. */
export async function callTool(
  program: Program,
  root: string | undefined,
  name: Tool,
  input: object,
  signal?: AbortSignal,
): Promise<string> {
  const child = start(program, root === undefined ? ["mcp"] : ["mcp", `--root=${root}`], { signal });
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let answer: Reply | undefined;
  createInterface(child.stdout).on("line", (line) => {
    const reply = parse(line);
    if (reply.id === HELLO && reply.result) {
      send({ method: "notifications/initialized" });
      send({ id: CALL, method: "tools/call", params: { name, arguments: input } });
    } else if (reply.id === CALL || reply.error) {
      answer = reply;
      child.stdin.end();
    }
  });
  const clientInfo = { name: "squeeze-vscode", version: "1" };
  send({
    id: HELLO,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });

  const outcome = await outcomeOf(child);
  if (!answer?.result) {
    throw answer?.error ? new Error(answer.error.message) : failure(outcome);
  }
  const text = answer.result.content.map((block) => block.text).join("");
  if (answer.result.isError) {
    throw refusal(text);
  }
  return text;
}

function parse(line: string): Reply {
  try {
    return { ...(JSON.parse(line) as Reply) };
  } catch {
    return { error: { message: `${line.slice(0, 200)} is not an answer of squeeze's` } };
  }
}
