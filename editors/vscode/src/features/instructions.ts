// The command that installs Copilot's instructions in a workspace folder.

import * as vscode from "vscode";
import { installInstructions } from "../core/instructions";
import { command, requireTrust, withoutLinks } from "./commands";
import { INSTRUCTIONS } from "./documents";

export function registerInstructions(): vscode.Disposable {
  return command("squeeze.installInstructions", async () => {
    requireTrust();
    const [first, second] = vscode.workspace.workspaceFolders ?? [];
    if (!first) {
      throw new Error("open a folder first");
    }
    const folder = second ? await vscode.window.showWorkspaceFolderPick() : first;
    if (!folder) {
      return;
    }
    const { file, outcome } = await installInstructions(folder.uri.fsPath);
    const [uri, name] = [vscode.Uri.file(file), vscode.workspace.asRelativePath(file)];
    if (outcome === "different") {
      await vscode.commands.executeCommand(
        "vscode.diff",
        INSTRUCTIONS,
        uri,
        "squeeze's instructions ↔ yours",
      );
    } else {
      await vscode.window.showTextDocument(uri);
    }
    const messages = {
      written: `Installed the instructions in ${name}.`,
      present: `The instructions are already in ${name}.`,
      different: `Your file differs, and was left as it is. Copy what you want into ${name}.`,
    };
    void vscode.window.showInformationMessage(withoutLinks(messages[outcome]));
  });
}
