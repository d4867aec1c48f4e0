// A temporary home, with the real binary that `SQUEEZE_BINARY` names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import type { Folder } from "../src/core/folders";
import type { Program } from "../src/core/locate";

export const BINARY = path.resolve(process.env.SQUEEZE_BINARY ?? "../../target/debug/squeeze");

export class Sandbox {
  readonly root = realpathSync(mkdtempSync(path.join(tmpdir(), "squeeze-vscode-")));
  readonly env = {
    HOME: this.path("home"),
    SQUEEZE_HOME: this.path("home/squeeze-home"),
    TMPDIR: this.path("tmp"),
  };
  readonly program: Program = { file: BINARY, prefix: [], env: this.env };

  constructor() {
    mkdirSync(this.env.HOME);
    mkdirSync(this.env.TMPDIR);
    process.once("exit", () => rmSync(this.root, { recursive: true, force: true, maxRetries: 5 }));
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  write(name: string, content: string | Buffer, mode?: number): string {
    mkdirSync(path.dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  squeeze(args: string[], input = ""): string {
    const { env, root: cwd } = this;
    return execFileSync(BINARY, args, { input, env, cwd, encoding: "utf8", stdio: "pipe" });
  }

  /** What squeeze prints for `output`, and the id of the original. */
  shrink(output: string, options = ["--command", "cargo test"]): { text: string; id: string } {
    const text = this.squeeze(["apply", ...options], output);
    const id = /squeeze expand (\w{12})/.exec(text)?.[1];
    assert.ok(id, text);
    return { text, id };
  }

  /** A project with a hundred functions whose names start with `stem`. */
  project(name: string, stem: string): Folder {
    this.write(
      `${name}/main.py`,
      numbered(1, 100, (n) => `def ${stem}${n}(attempt):\n    return attempt * ${n}\n`),
    );
    return { name, path: this.path(name) };
  }
}

export function numbered(first: number, last: number, line: (n: number) => string): string {
  return Array.from({ length: last - first + 1 }, (_, index) => `${line(first + index)}\n`).join("");
}

const passes = (first: number, last: number) => numbered(first, last, (n) => `test case_${n} ... ok`);

/** A run of cargo's tests that fails at line 301. Its other lines hold their own numbers. */
export const TEST_RUN = `${passes(1, 300)}test rounding ... FAILED\n${passes(302, 600)}error: test failed\n`;

/** A rule whose unknown hole is at line 3, columns 21 to 24, in UTF-16 units. */
export const BAD_RULE = "id = 'bad'\nabout = 'A rule.'\ndetect = ['😀 b', '{nmu} c']\n";
