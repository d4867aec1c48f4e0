// The extension's entry. `core` talks to the binary and knows no editor, and `features` joins it to VS Code.

import type * as vscode from "vscode";
import { offerToTerminals } from "./features/binary";
import { registerDiagnostics } from "./features/diagnostics";
import { Documents } from "./features/documents";
import { registerInstructions } from "./features/instructions";
import { registerLinks } from "./features/links";
import { attachSchema } from "./features/schema";
import { registerStatus } from "./features/status";
import { registerTools } from "./features/tools";

export function activate(context: vscode.ExtensionContext): void {
  attachSchema(context.extension);
  const documents = new Documents();
  context.subscriptions.push(
    documents.register(),
    registerTools(),
    registerLinks(documents),
    registerStatus(documents),
    registerInstructions(),
    registerDiagnostics(),
    offerToTerminals(context.environmentVariableCollection),
  );
}
