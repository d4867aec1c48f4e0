// The binary that the user's settings choose.

import * as path from "node:path";
import * as vscode from "vscode";
import { type Program, locate } from "../core/locate";

/** Looked for at each use, so that it works as soon as it is installed. */
export function program(): Program {
  // The setting's scope is `machine`, so VS Code takes it from no workspace.
  return locate(vscode.workspace.getConfiguration("squeeze").get<string | null>("path") ?? "");
}

export function onDidChangeProgram(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("squeeze.path")) {
      listener();
    }
  });
}

/** Markers and the instructions name the command, so terminals must find it too. */
export function offerToTerminals(variables: vscode.EnvironmentVariableCollection): vscode.Disposable {
  const update = () => {
    let folder;
    try {
      folder = program().folderOffPath;
    } catch {
      // The status bar tells of a missing binary.
    }
    if (folder) {
      variables.append("PATH", path.delimiter + folder);
    } else {
      variables.clear();
    }
  };
  update();
  return onDidChangeProgram(update);
}
