// What the tests share. They test the installed archive: `check.sh` runs them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach } from "node:test";
import { compress } from "squeeze-filter";

export const IS_WINDOWS = process.platform === "win32";
export const PACKAGE = dirname(
  createRequire(import.meta.url).resolve("squeeze-filter/package.json"),
);
/** What `npx squeeze` runs. On Windows that is a batch file, which Node does not start. */
export const COMMAND = join(PACKAGE, IS_WINDOWS ? "bin/squeeze.exe" : "../.bin/squeeze");
export const FAILURE = "test last ... FAILED\n";
export const SECRET = "ghp_" + "x7Kq9ZpL2mVb8RtY4wNc6HdJ3sFg5AeU1oXi";
export const LOG = cargoLog(500);

/**
 * Written after the output of `cargo test`.
 *
 * @param {number} passes
 */
export function cargoLog(passes) {
  return `running ${passes + 1} tests\n${lines(passes, (n) => `test case_${n} ... ok`)}${FAILURE}`;
}

/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
export function lines(count, line) {
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
}

/**
 * What the installed command prints.
 *
 * @param {string[]} words
 */
export function run(words, input = "") {
  return execFileSync(COMMAND, words, { input, encoding: "utf8" });
}

/** @param {unknown} content */
export function stored(content) {
  const { handle } = compress(content);
  assert(handle);
  return handle;
}

/** Gives each test of a file a home, which is also its working folder, and no settings. */
export function inEmptyHomes() {
  const [start, temporary] = [process.cwd(), realpathSync(tmpdir())];
  let home = "";
  beforeEach(() => {
    home = mkdtempSync(join(temporary, "squeeze-test-"));
    for (const name of Object.keys(process.env)) {
      if (!/^(PATH|SYSTEMROOT|LD_LIBRARY_PATH)$/i.test(name)) delete process.env[name];
    }
    for (const name of ["HOME", "USERPROFILE", "SQUEEZE_HOME", "TMPDIR", "TMP"])
      process.env[name] = home;
    process.chdir(home);
  });
  afterEach(() => {
    process.chdir(start);
    rmSync(home, { recursive: true });
  });
}
