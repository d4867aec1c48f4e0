// Puts the addon, the command and the licence into this folder. `npm pack` runs it.
//
// SQUEEZE_PACK_BINARY   a built `squeeze` to take, in place of building one
// SQUEEZE_PACK_PROFILE  cargo's profile: `release` by default, `dev` for a check, `dist` to publish
//
// It prints only to standard error, so that standard output is the name of the archive.

import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{ target?: { name: string }, filenames?: string[], executable?: string }} Message */

const here = fileURLToPath(new URL("..", import.meta.url));
const { CARGO, INIT_CWD, SQUEEZE_PACK_BINARY, SQUEEZE_PACK_PROFILE } = process.env;
const profile = SQUEEZE_PACK_PROFILE || "release";
const isWindows = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`cannot pack squeeze: ${message}`);
  process.exit(1);
}

/**
 * @param {string} program
 * @param {string[]} words
 */
function outputOf(program, words) {
  const { error, status, stdout } = spawnSync(program, words, {
    cwd: here,
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (error) fail(`cannot run ${program}: ${error.message}`);
  if (status !== 0) fail(`${program} failed`);
  return stdout;
}

/**
 * What cargo says of the files that it built.
 *
 * @param {string[]} packages
 * @returns {Message[]}
 */
function build(packages) {
  const words = ["build", "--locked", "--profile", profile, ...packages.map((name) => `-p${name}`)];
  const printed = outputOf(CARGO || "cargo", [
    ...words,
    "--message-format=json-render-diagnostics",
  ]);
  return printed.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
}

/**
 * @param {string | undefined} built
 * @param {string} name Its place in the package.
 */
function place(built, name) {
  const path = join(here, name);
  copyFileSync(built ?? fail(`cargo built no ${name}`), path);
  chmodSync(path, 0o755);
  if (profile === "dev" && !isWindows) outputOf("strip", ["-x", path]);
}

// npm runs this in the package's folder, wherever the user is.
const given = SQUEEZE_PACK_BINARY && resolve(INIT_CWD ?? ".", SQUEEZE_PACK_BINARY);
if (given && !statSync(given, { throwIfNoEntry: false })?.isFile()) {
  fail(`SQUEEZE_PACK_BINARY names ${given}, which is not a file`);
}
const messages = build(given ? ["squeeze-node"] : ["squeeze-node", "squeeze-filter"]);
const ofTarget = (/** @type {string} */ name) =>
  messages.filter(({ target }) => target?.name === name);
const libraries = ofTarget("squeeze_node").flatMap(({ filenames }) => filenames ?? []);

for (const folder of ["bin", "native"]) {
  rmSync(join(here, folder), { recursive: true, force: true });
  mkdirSync(join(here, folder));
}
const addon = libraries.find((file) => /\.(so|dylib|dll)$/.test(file));
place(addon, `native/squeeze.${process.platform}-${process.arch}.node`);
// npm links the binary itself, so the command starts no Node. Only Windows needs a launcher.
const command = given || ofTarget("squeeze").find(({ executable }) => executable)?.executable;
place(command, isWindows ? "bin/squeeze.exe" : "bin/squeeze");
if (isWindows) copyFileSync(join(here, "scripts/launcher.js"), join(here, "bin/squeeze"));
copyFileSync(join(here, "../../LICENSE"), join(here, "LICENSE"));
