// The errors of `squeeze rules check`, for each folder of rules that has a file in a tab.
// squeeze reads the disk, so a folder is checked when it is first shown and when it changes there.

import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { holds } from "../core/folders";
import { readPlaces } from "../core/places";
import { type Remark, type RuleError, checkRules, subjectOf } from "../core/rules";
import { messageOf } from "../core/run";
import { onDidChangeProgram, program } from "./binary";
import { watch } from "./watch";

/** Where a comment that names the schema is looked for. */
const HEAD = new vscode.Range(0, 0, 10, 0);
/** Changes within so many milliseconds share a check. */
const SETTLING = 100;

export function registerDiagnostics(): vscode.Disposable {
  const subjects = new Map<string, Subject>();
  let usersFolders: string[] = [];

  const follow = () => {
    const shown = new Map<string, vscode.Uri>();
    for (const document of vscode.workspace.isTrusted ? filesInTabs() : []) {
      const name = subjectOf(document.fileName, document.getText(HEAD), usersFolders);
      if (name) {
        shown.set(name, document.uri);
      }
    }
    for (const [name, subject] of subjects) {
      if (!shown.has(name)) {
        subject.dispose();
        subjects.delete(name);
      }
    }
    for (const [name, file] of shown) {
      subjects.set(name, subjects.get(name) ?? new Subject(name, file));
    }
  };
  const restart = async () => {
    try {
      usersFolders = (await readPlaces(program())).ruleFolders;
    } catch {
      // The status bar tells of that, and the usual folders are still known.
    }
    follow();
    subjects.forEach((subject) => void subject.check());
  };
  void restart();

  return vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(follow),
    vscode.workspace.onDidOpenTextDocument(follow),
    // A save is seen even where the user's settings exclude the folder from watching.
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
      follow();
      subjects.forEach((subject, name) => holds(name, fileName) && void subject.check());
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(follow),
    onDidChangeProgram(() => void restart()),
    { dispose: () => subjects.forEach((subject) => subject.dispose()) },
  );
}

/** A document may stay open for minutes after its tab has closed. */
function filesInTabs(): vscode.TextDocument[] {
  const inputs = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.input));
  const addresses = new Set(
    inputs.map((input) => {
      const side = input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
      return (input instanceof vscode.TabInputText ? input.uri : side)?.toString();
    }),
  );
  return vscode.workspace.textDocuments.filter(
    ({ uri }) => uri.scheme === "file" && addresses.has(uri.toString()),
  );
}

/** A folder of rules or a lone rule file, whose errors are kept up to date. */
class Subject {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection();
  private readonly watcher: vscode.Disposable;
  private latest?: AbortController;

  /** If the check itself fails, that is shown on `file`. */
  constructor(
    private readonly name: string,
    private readonly file: vscode.Uri,
  ) {
    const [folder, pattern] = name === file.fsPath ? [path.dirname(name), "*.toml"] : [name, "**"];
    this.watcher = watch(folder, pattern, () => void this.check());
    void this.check();
  }

  async check(): Promise<void> {
    this.latest?.abort();
    const { signal } = (this.latest = new AbortController());
    let found: [vscode.Uri, vscode.Diagnostic[]][];
    try {
      await setTimeout(SETTLING, undefined, { signal });
      const errors = await checkRules(program(), this.name, signal);
      found = errors.map((error) => [locationOf(error).uri, [diagnosticOf(error)]]);
    } catch (error) {
      const [range, message] = [
        new vscode.Range(0, 0, 0, 0),
        `squeeze did not check the rules: ${messageOf(error)}`,
      ];
      found = [[this.file, [new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning)]]];
    }
    if (!signal.aborted) {
      this.diagnostics.clear();
      this.diagnostics.set(found);
    }
  }

  dispose(): void {
    this.latest?.abort();
    this.watcher.dispose();
    this.diagnostics.dispose();
  }
}

function locationOf({ path, start, end }: Remark): vscode.Location {
  const range = new vscode.Range(start.line - 1, start.column - 1, end.line - 1, end.column - 1);
  return new vscode.Location(vscode.Uri.file(path), range);
}

function diagnosticOf(error: RuleError): vscode.Diagnostic {
  const { message, help, code, related } = error;
  const diagnostic = new vscode.Diagnostic(locationOf(error).range, help ? `${message}\n${help}` : message);
  const relatedInformation = related
    ? [new vscode.DiagnosticRelatedInformation(locationOf(related), related.message)]
    : [];
  return Object.assign(diagnostic, { source: "squeeze", code, relatedInformation });
}
