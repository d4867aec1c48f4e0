// Where squeeze keeps the user's things.

import * as path from "node:path";
import type { Program } from "./locate";
import { print } from "./run";

interface Config {
  state: string | null;
  user_file: string | null;
  settings: { rules: { value: string[] } };
}

export interface Places {
  /** The folder of the record of savings, which may not exist yet. */
  stats?: string;
  ruleFolders: string[];
}

export async function readPlaces(program: Program): Promise<Places> {
  const config = JSON.parse(await print(program, ["config", "--json"])) as Config;
  const own = config.user_file ? [path.join(path.dirname(config.user_file), "rules")] : [];
  return {
    stats: config.state ? path.join(config.state, "stats") : undefined,
    ruleFolders: [...own, ...config.settings.rules.value].filter((folder) => path.isAbsolute(folder)),
  };
}
