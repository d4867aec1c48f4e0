// Finding the binary. No relative path counts, since it could lead into a workspace.

import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

/** How to start squeeze without a shell. */
export interface Program {
  file: string;
  /** What comes before squeeze's own arguments. */
  prefix: string[];
  env: NodeJS.ProcessEnv;
  /** The command's folder, if a shell would not look there. */
  folderOffPath?: string;
}

export interface Machine {
  env: NodeJS.ProcessEnv;
  home: string;
  isWindows: boolean;
}

const HOW_TO_INSTALL =
  "Unpack a release, or run `cargo install --locked --path runtime/cli` in a clone of squeeze. " +
  "Then put it on your PATH, or name it in the setting squeeze.path.";

export class MissingBinary extends Error {
  constructor(cause: string) {
    super(`${cause}. ${HOW_TO_INSTALL}`);
  }
}

/** The program that `setting` names, or if that is empty, the first in the usual places. */
export function locate(
  setting: string,
  machine: Machine = { env: process.env, home: homedir(), isWindows: process.platform === "win32" },
): Program {
  const onPath = (machine.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter((folder) => path.isAbsolute(folder));
  const named = setting.trim().replace(/^~(?=[\\/])/, () => machine.home);
  if (named && !path.isAbsolute(named)) {
    throw new MissingBinary(`The setting squeeze.path is ${named}, which is not an absolute path`);
  }
  // An editor that was started from the desktop often lacks these on its PATH.
  const usual = [".cargo", ".local"].map((folder) => path.join(machine.home, folder, "bin"));
  const stems = named ? [named] : [...onPath, ...usual].map((folder) => path.join(folder, "squeeze"));
  for (const stem of stems) {
    const needsSuffix = machine.isWindows && !/\.(exe|cmd)$/i.test(stem);
    const file = (needsSuffix ? [`${stem}.exe`, `${stem}.cmd`] : [stem]).find(isExecutable);
    if (file) {
      const folder = path.dirname(file);
      const isOnPath = onPath.some((entry) => path.relative(entry, folder) === "");
      const program = /\.cmd$/i.test(file)
        ? behindShim(file, machine)
        : { file, prefix: [], env: machine.env };
      return { ...program, folderOffPath: isOnPath ? undefined : folder };
    }
  }
  throw new MissingBinary(
    named
      ? `The setting squeeze.path is ${named}, which is not a program`
      : "The squeeze binary was not found",
  );
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** What a package manager's `.cmd` file starts. The file itself needs cmd.exe, which would interpret arguments. */
function behindShim(shim: string, { env }: Machine): Program {
  const target = /"%(?:dp0%|~dp0)\\([^"]+)"\s+%\*/.exec(readFileSync(shim, "utf8"))?.[1];
  if (!target) {
    throw new MissingBinary(`${shim} is a batch file, and not one of npm's`);
  }
  const file = path.join(path.dirname(shim), ...target.split("\\"));
  // squeeze's own package has the binary beside its launcher.
  const binary = /\.exe$/i.test(file) ? file : [`${file}.exe`].find(isExecutable);
  return binary
    ? { file: binary, prefix: [], env }
    : { file: process.execPath, prefix: [file], env: { ...env, ELECTRON_RUN_AS_NODE: "1" } };
}
