// The language model tools. A tool set would be one name for all three, but it is not stable API.
// So `#squeeze` is `context`, whose tags in the manifest have Copilot turn on the other two.

import * as vscode from "vscode";
import { type Input, answer, offeredName } from "../core/answer";
import type { Tool } from "../core/mcp";
import { program } from "./binary";
import { requireTrust } from "./commands";

/** These are shown as Markdown, so they hold nothing that a model wrote. */
const PROGRESS: [Tool, string][] = [
  ["context", "Finding the relevant code"],
  ["expand", "Reading what squeeze left out"],
  ["map", "Listing definitions"],
];

export function registerTools(): vscode.Disposable {
  return vscode.Disposable.from(
    ...PROGRESS.map(([tool, invocationMessage]) =>
      vscode.lm.registerTool<Input>(offeredName(tool), {
        prepareInvocation: () => ({ invocationMessage }),
        invoke: (options, token) => invoke(tool, options, token),
      }),
    ),
  );
}

async function invoke(
  tool: Tool,
  { input, tokenizationOptions: tokenizer }: vscode.LanguageModelToolInvocationOptions<Input>,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  // The manifest's `when` hides a tool, but does not stop a call.
  requireTrust();
  const controller = new AbortController();
  const listener = token.onCancellationRequested(() => controller.abort());
  try {
    const text = await answer({
      program: program(),
      folders: (vscode.workspace.workspaceFolders ?? [])
        .filter(({ uri }) => uri.scheme === "file")
        .map(({ name, uri }) => ({ name, path: uri.fsPath })),
      tool,
      input,
      limit: tokenizer && {
        tokens: tokenizer.tokenBudget,
        count: (text) => tokenizer.countTokens(text, token),
      },
      signal: controller.signal,
    });
    return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
  } catch (error) {
    throw token.isCancellationRequested ? new vscode.CancellationError() : error;
  } finally {
    listener.dispose();
  }
}
