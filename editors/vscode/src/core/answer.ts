// Answering a model's tool call, across a workspace's folders and within the caller's tokens.

import { type Folder, type Place, folderOfFile, foldersFor, refuse } from "./folders";
import type { Program } from "./locate";
import { type Tool, callTool } from "./mcp";
import { messageOf } from "./run";

/** The budgets that `context` and `map` take. */
const [MIN_BUDGET, DEFAULT_BUDGET, MAX_BUDGET] = [256, 3000, 32_000];
/** No page of `expand` has more tokens, since that is its size in bytes. */
const PAGE = 24_000;

const POINTERS = /^(\n\n\[squeeze: also likely; )squeeze expand --path PATH --lines A-B\]/;
const SERVERS_EXPAND = /(?<=: )tool expand(?=, id [0-9a-f]{12}[,\]])/g;

export interface Input extends Place {
  budget?: number | null;
  [argument: string]: unknown;
}

/** How long a result may be, by the tokenizer of the model that reads it. */
export interface Limit {
  tokens: number;
  count(text: string): PromiseLike<number>;
}

export interface Call {
  program: Program;
  folders: Folder[];
  tool: Tool;
  input: Input;
  limit?: Limit;
  signal?: AbortSignal;
}

/** The name under which the manifest offers a tool. */
export function offeredName(tool: Tool): string {
  return `squeeze_${tool}`;
}

export async function answer(call: Call): Promise<string> {
  const { tool, input, limit } = call;
  if (tool === "expand") {
    const root = input.path ? folderOfFile({ ...input, path: input.path }, call.folders) : call.folders[0];
    return fit((budget) => ask(call, root, budget), PAGE, MIN_BUDGET, limit);
  }
  const folders = foldersFor(input, call.folders);
  const least = MIN_BUDGET * folders.length;
  const wanted = Math.min(input.budget || DEFAULT_BUDGET, MAX_BUDGET);
  if (folders.length === 1) {
    return fit((budget) => ask(call, folders[0], budget), wanted, least, limit);
  }
  if (limit && limit.tokens < least) {
    refuse(`${limit.tokens} tokens are too few for ${folders.length} folders`, folders);
  }
  return fit((budget) => askEach(call, folders, budget), wanted, least, limit);
}

/** Asks with a smaller budget until the answer fits, since squeeze counts with another tokenizer. */
async function fit(
  askWith: (budget: number) => Promise<string>,
  wanted: number,
  least: number,
  limit?: Limit,
) {
  let budget = Math.min(wanted, limit?.tokens ?? wanted);
  for (;;) {
    const text = await askWith(Math.max(Math.floor(budget), least));
    const tokens = (await limit?.count(text)) ?? 0;
    if (!limit || tokens <= limit.tokens) {
      return text;
    }
    if (budget <= least) {
      throw new Error(`the shortest answer has ${tokens} tokens, and only ${limit.tokens} are left`);
    }
    budget *= (0.9 * limit.tokens) / tokens;
  }
}

/** Each folder's answer under its path. One that fails does not hide the others. */
async function askEach(call: Call, folders: Folder[], budget: number): Promise<string> {
  const parts = [];
  let hasAnswer = false;
  for (const folder of folders) {
    try {
      const text = await ask(call, folder, Math.floor(budget / folders.length));
      parts.push(`[squeeze: in the folder ${folder.path}]\n${text}`);
      hasAnswer = true;
    } catch (error) {
      call.signal?.throwIfAborted();
      parts.push(`[squeeze: in the folder ${folder.path}: ${messageOf(error)}]\n`);
    }
  }
  if (!hasAnswer) {
    throw new Error(parts.join(""));
  }
  return parts.join("\n");
}

async function ask({ program, tool, input, signal }: Call, root: Folder | undefined, budget: number) {
  const text = await callTool(program, root?.path, tool, { ...input, folder: undefined, budget }, signal);
  // The model may have no shell, and knows `expand` by another name than the server does.
  // Only the markers that this call wrote are changed: an original comes back as it is.
  const expand = `tool ${offeredName("expand")}`;
  if (tool === "context") {
    const lastParagraph = Math.max(text.lastIndexOf("\n\n"), 0);
    const pointers = text.slice(lastParagraph).replace(POINTERS, `$1${expand}, path PATH, lines A-B]`);
    return text.slice(0, lastParagraph) + pointers;
  }
  return tool === "expand" && input.query ? text.replace(SERVERS_EXPAND, expand) : text;
}
