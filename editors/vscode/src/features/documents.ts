// Read-only documents. An address says all that is needed to read one again.

import * as vscode from "vscode";
import { instructions } from "../core/instructions";
import type { Target } from "../core/markers";
import { readOriginal } from "../core/original";
import { print } from "../core/run";
import { program } from "./binary";

const SCHEME = "squeeze";
const ORIGINAL = /^\/([0-9a-f]+)(?: lines (\d+)-(\d+))?\.log$/;

export const SAVINGS = vscode.Uri.from({ scheme: SCHEME, path: "/savings.txt" });
export const INSTRUCTIONS = vscode.Uri.from({ scheme: SCHEME, path: "/instructions.md" });

/** The address of an original, or of only some lines of it. */
export function addressOf({ id, lines }: Target): vscode.Uri {
  const part = lines ? ` lines ${lines.first}-${lines.last}` : "";
  return vscode.Uri.from({ scheme: SCHEME, path: `/${id}${part}.log` });
}

function read({ path }: vscode.Uri): Promise<string> {
  if (path === SAVINGS.path) {
    return print(program(), ["gain"]);
  }
  if (path === INSTRUCTIONS.path) {
    return instructions();
  }
  const [, id, first, last] = ORIGINAL.exec(path) ?? [];
  if (!id) {
    throw new Error(`${path} names no original`);
  }
  return readOriginal(program(), id, first ? { first: Number(first), last: Number(last) } : undefined);
}

export class Documents implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  /** Texts that `show` has read, until the editor asks for them. */
  private readonly waiting = new Map<string, string>();

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.changes,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string | Promise<string> {
    return this.waiting.get(uri.path) ?? read(uri);
  }

  /** Reads before it opens, since the editor would wrap a failure in words of its own. */
  async show(uri: vscode.Uri, selection?: vscode.Range): Promise<void> {
    const text = await read(uri);
    this.waiting.set(uri.path, text);
    try {
      const document = await vscode.workspace.openTextDocument(uri);
      const editor = await vscode.window.showTextDocument(document);
      if (selection) {
        editor.selection = new vscode.Selection(selection.end, selection.start);
        editor.revealRange(
          new vscode.Range(selection.start, selection.start),
          vscode.TextEditorRevealType.AtTop,
        );
      }
    } finally {
      this.waiting.delete(uri.path);
    }
  }

  /** Has the editor read a document again, if it is open. */
  refresh(uri: vscode.Uri): void {
    this.changes.fire(uri);
  }
}
