// An extension that runs the test's functions with VS Code's API. They come over a socket in the
// test's private folder.

import { connect } from "node:net";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";
import * as vscode from "vscode";

export type Script<Argument, Result> = (api: typeof vscode, argument: Argument) => Result | Thenable<Result>;

export async function activate(): Promise<void> {
  await vscode.extensions.getExtension("squeeze.squeeze")?.activate();
  const socket = connect(process.env.DRIVER_SOCKET ?? "");
  const reply = async (line: string) => {
    const { source, argument } = JSON.parse(line) as { source: string; argument: unknown };
    try {
      return { value: await (runInThisContext(`(${source})`) as Script<unknown, unknown>)(vscode, argument) };
    } catch (error) {
      return { error: String(error) };
    }
  };
  createInterface(socket).on("line", (line) => {
    void reply(line).then((answer) => socket.write(`${JSON.stringify(answer)}\n`));
  });
}
