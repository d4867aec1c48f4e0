// The schema of rule files. VS Code has no TOML support of its own. Even Better TOML and Tombi read
// `tomlValidation` from every manifest once their servers have started, but take only an absolute
// URL, which is not known until the extension is installed.

import * as vscode from "vscode";

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/** Makes the URLs absolute in the manifest that other extensions see. */
export function attachSchema(extension: vscode.Extension<unknown>): void {
  for (const association of (extension.packageJSON as Manifest).contributes.tomlValidation) {
    if (association.url.startsWith("./")) {
      association.url = vscode.Uri.joinPath(extension.extensionUri, association.url).toString();
    }
  }
}
