// Knowing a rule file, and checking it.

import * as path from "node:path";
import { holds } from "./folders";
import type { Program } from "./locate";
import { failure, run } from "./run";

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface Remark {
  message: string;
  path: string;
  start: Position;
  end: Position;
}

export interface RuleError extends Remark {
  code: string;
  help: string | null;
  related: Remark | null;
}

const USUAL_FOLDER = /^.*[\\/]\.?squeeze[\\/]rules(?=[\\/])/;
const SCHEMA_COMMENT = /^#:schema .*rule\.schema\.json\s*$/m;

/**
 * What to check for `file`, which starts with `head`: its folder of rules, since these may use each
 * other; or itself, if it only names the schema; or nothing, if it is no rule file.
 */
export function subjectOf(file: string, head: string, usersFolders: string[]): string | undefined {
  if (path.extname(file) !== ".toml" || path.basename(file) === "Cargo.toml") {
    return undefined;
  }
  const folder = USUAL_FOLDER.exec(file)?.[0] ?? usersFolders.find((candidate) => holds(candidate, file));
  const isLoaded =
    folder &&
    !path
      .relative(folder, file)
      .split(path.sep)
      .some((name) => name.startsWith("."));
  return isLoaded ? folder : SCHEMA_COMMENT.test(head) ? file : undefined;
}

export async function checkRules(
  program: Program,
  subject: string,
  signal?: AbortSignal,
): Promise<RuleError[]> {
  // From there squeeze finds the project whose rules the subject may use.
  const cwd = path.dirname(subject);
  const outcome = await run(program, ["rules", "check", "--json", "--", subject], { cwd, signal });
  if (!outcome.stdout) {
    throw failure(outcome);
  }
  return (JSON.parse(outcome.stdout) as { errors: RuleError[] }).errors;
}
