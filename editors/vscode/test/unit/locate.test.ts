import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";
import { MissingBinary, locate } from "../../src/core/locate";
import { print } from "../../src/core/run";
import { Sandbox } from "../sandbox";

const sandbox = new Sandbox();
const install = (name: string, text = "") => sandbox.write(name, text, 0o755);
const machine = (folders: string[], isWindows = false) => ({
  env: { PATH: folders.join(path.delimiter) },
  home: sandbox.path("home"),
  isWindows,
});

test("a relative entry of the PATH does not count, and the error says how to install", () => {
  install("project/squeeze");
  sandbox.write("plain/squeeze", "");
  process.chdir(sandbox.path("project"));
  assert.throws(
    () => locate("", machine([".", "", "../project", sandbox.path("plain")])),
    /not found.*cargo install/,
  );
  assert.throws(() => locate("./squeeze", machine([])), /not an absolute path/);
});

test("the setting comes first, then the PATH, then the usual folders", () => {
  const [usual, onPath] = [install("home/.cargo/bin/squeeze"), install("bin/squeeze")];
  const here = machine([sandbox.path("bin")]);
  assert.deepEqual([locate("", here).file, locate("", here).folderOffPath], [onPath, undefined]);
  assert.equal(locate("", machine([])).folderOffPath, path.dirname(usual));
  assert.equal(locate("~/.cargo/bin/squeeze", here).file, usual);
  assert.throws(() => locate(sandbox.path("bin"), here), MissingBinary);
});

test("on Windows a shim's target is started without a shell", async () => {
  install("npm/squeeze", "#!/bin/sh");
  sandbox.write("npm/node_modules/squeeze/cli", "console.log(JSON.stringify(process.argv.slice(2)))");
  // The lines that matter, after those of npm's cmd-shim.
  const start = '@ECHO off\r\nIF EXIST "%dp0%\\node.exe" (\r\n  SET "_prog=%dp0%\\node.exe"\r\n)\r\n';
  install(
    "npm/squeeze.cmd",
    `${start}title %COMSPEC% & "%_prog%"  "%dp0%\\node_modules\\squeeze\\cli" %*\r\n`,
  );
  const [windows, args] = [machine([`"${sandbox.path("npm")}"`], true), ['a" & b', "%PATH%"]];
  assert.deepEqual(JSON.parse(await print(locate("", windows), args)), args);
  const packaged = install("npm/node_modules/squeeze/cli.exe");
  assert.equal(locate("", windows).file, packaged);

  install("npm/squeeze.cmd", '@"%~dp0\\..\\store\\squeeze.exe"   %*\r\n');
  assert.equal(locate("", windows).file, sandbox.path("store/squeeze.exe"));
  install("npm/squeeze.cmd", "@wsl squeeze %*\r\n");
  assert.throws(() => locate("", windows), /not one of npm's/);
  const binary = install("npm/squeeze.exe");
  assert.equal(locate(sandbox.path("npm/squeeze"), windows).file, binary);
});
