// Links from markers to originals, in editors and terminals.

import * as vscode from "vscode";
import { type Target, findLinks } from "../core/markers";
import { TooLarge } from "../core/run";
import { command } from "./commands";
import { type Documents, addressOf } from "./documents";

const OPEN = "squeeze.openOriginal";
const ID = /^[0-9a-f]{4,12}$/;
const NO_ID = "An id has 4 to 12 hexadecimal digits.";

/** A terminal offers one line at a time, so there a gap cannot learn its id. */
const terminalLinks: vscode.TerminalLinkProvider<vscode.TerminalLink & { target: Target }> = {
  provideTerminalLinks: ({ line }) =>
    findLinks(line).map(({ start, end, ...target }) =>
      Object.assign(new vscode.TerminalLink(start, end - start, tooltipOf(target)), { target }),
    ),
  handleTerminalLink: ({ target }) => vscode.commands.executeCommand(OPEN, target),
};

export function registerLinks(documents: Documents): vscode.Disposable {
  return vscode.Disposable.from(
    command(OPEN, async (given) => {
      const target = (given as Target | undefined) ?? (await askForTarget());
      if (target) {
        await open(documents, target);
      }
    }),
    vscode.languages.registerDocumentLinkProvider("*", {
      provideDocumentLinks: (document) =>
        findLinks(document.getText()).map(({ start, end, ...target }) => {
          const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
          const call = vscode.Uri.from({ scheme: "command", path: OPEN, query: JSON.stringify([target]) });
          return Object.assign(new vscode.DocumentLink(range, call), { tooltip: tooltipOf(target) });
        }),
    }),
    vscode.window.registerTerminalLinkProvider(terminalLinks),
  );
}

function tooltipOf({ lines }: Target): string {
  return lines ? `Open the original at lines ${lines.first}-${lines.last}` : "Open the original";
}

async function askForTarget(): Promise<Target | undefined> {
  const typed = await vscode.window.showInputBox({
    prompt: "The id in a marker",
    validateInput: (text) => (ID.test(text.trim().toLowerCase()) ? undefined : NO_ID),
  });
  return typed === undefined ? undefined : { id: typed.trim().toLowerCase() };
}

async function open(documents: Documents, { id, lines }: Target): Promise<void> {
  if (!ID.test(id)) {
    throw new Error(NO_ID);
  }
  try {
    await documents.show(addressOf({ id }), lines && new vscode.Range(lines.first - 1, 0, lines.last, 0));
  } catch (error) {
    if (!(error instanceof TooLarge && lines)) {
      throw error;
    }
    await documents.show(addressOf({ id, lines }));
  }
}
