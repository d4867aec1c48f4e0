// Running the binary.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Program } from "./locate";

/** VS Code shows no document of an extension's that has over 50 MiB. */
export const MAX_OUTPUT_MIB = 32;

/** How a binary refuses the arguments that came with this extension. */
const TOO_OLD = /unknown field `budget`|unexpected argument '--json'/;

export interface Options {
  env?: NodeJS.ProcessEnv;
  /** By default the extension's own folder, so that squeeze finds no workspace around it. */
  cwd?: string;
  signal?: AbortSignal;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export class TooLarge extends Error {}

export function start(
  program: Program,
  args: string[],
  options: Options = {},
): ChildProcessWithoutNullStreams {
  options.signal?.throwIfAborted();
  const child = spawn(program.file, [...program.prefix, ...args], {
    cwd: options.cwd ?? __dirname,
    env: { ...program.env, ...options.env },
    signal: options.signal,
    windowsHide: true,
  });
  // A command that ends early does not read its input, and its outcome says why.
  child.stdin.on("error", () => undefined);
  return child;
}

export function outcomeOf(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    let size = 0;
    const collect = (stream: NodeJS.ReadableStream) => {
      const chunks: Buffer[] = [];
      stream.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_OUTPUT_MIB << 20) {
          chunks.push(chunk);
        } else {
          child.kill();
          reject(new TooLarge(`squeeze printed more than ${MAX_OUTPUT_MIB} MiB`));
        }
      });
      return () => Buffer.concat(chunks).toString();
    };
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    child.on("error", reject);
    child.on("close", (code) => resolve({ code, stdout: stdout(), stderr: stderr() }));
  });
}

export function run(program: Program, args: string[], options?: Options): Promise<Outcome> {
  const child = start(program, args, options);
  child.stdin.end();
  return outcomeOf(child);
}

/** The standard output of a run that must succeed. */
export async function print(program: Program, args: string[], options?: Options): Promise<string> {
  const outcome = await run(program, args, options);
  if (outcome.code !== 0) {
    throw failure(outcome);
  }
  return outcome.stdout;
}

export function failure({ code, stderr }: Outcome): Error {
  return refusal(stderr.trim().replace(/^squeeze: /, "") || `squeeze ended with ${code ?? "a signal"}`);
}

/** An error in squeeze's own words, unless they would hide that it is too old. */
export function refusal(words: string): Error {
  return new Error(TOO_OLD.test(words) ? "the squeeze binary is older than this extension; update it" : words);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
