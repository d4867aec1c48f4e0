// Savings in the status bar. They are read when the record changes or the window gets the focus,
// and never on a timer. The focus also covers a record that is not on this disk.

import * as vscode from "vscode";
import { MissingBinary } from "../core/locate";
import { readPlaces } from "../core/places";
import { messageOf } from "../core/run";
import { readSavings } from "../core/savings";
import { throttled } from "../core/throttle";
import { onDidChangeProgram, program } from "./binary";
import { command } from "./commands";
import { type Documents, SAVINGS } from "./documents";
import { watch } from "./watch";

/** The least time between two readings, in milliseconds. A busy agent writes several times a second. */
const PAUSE = 5000;
const SHOW = "squeeze.showSavings";

export function registerStatus(documents: Documents): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("savings", vscode.StatusBarAlignment.Right);
  item.name = "squeeze Savings";
  item.command = SHOW;
  let watcher: vscode.Disposable | undefined;

  const update = throttled(async () => {
    try {
      watcher ??= await watchRecord(updateIfFocused);
      const { short, long } = await readSavings(program());
      item.text = `$(fold) ${short}`;
      item.tooltip = long;
      documents.refresh(SAVINGS);
    } catch (error) {
      item.text = `$(warning) squeeze${error instanceof MissingBinary ? " not found" : ""}`;
      item.tooltip = messageOf(error);
    }
    item.show();
  }, PAUSE);
  function updateIfFocused() {
    if (vscode.window.state.focused) {
      update.request();
    }
  }
  update.request();

  return vscode.Disposable.from(
    item,
    update,
    { dispose: () => void watcher?.dispose() },
    vscode.window.onDidChangeWindowState(updateIfFocused),
    onDidChangeProgram(update.request),
    command(SHOW, () => {
      update.request();
      return documents.show(SAVINGS);
    }),
  );
}

async function watchRecord(listener: () => void): Promise<vscode.Disposable | undefined> {
  const { stats } = await readPlaces(program());
  return stats ? watch(stats, "**", listener) : undefined;
}
