// Commands, and what they tell the user.

import * as vscode from "vscode";
import { MissingBinary } from "../core/locate";
import { messageOf } from "../core/run";

/** A notification makes a link of `[text](target)`, even to a command, and a message may quote anyone. */
export function withoutLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

export async function showError(error: unknown): Promise<void> {
  const actions = error instanceof MissingBinary ? ["Open Settings"] : [];
  if (await vscode.window.showErrorMessage(withoutLinks(`squeeze: ${messageOf(error)}`), ...actions)) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "squeeze.path");
  }
}

/** Registers a command whose failure is shown to the user. */
export function command(name: string, action: (argument?: unknown) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, (argument?: unknown) =>
    action(argument).catch((error: unknown) => void showError(error)),
  );
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("this workspace is not trusted, so its files are left alone");
  }
}
