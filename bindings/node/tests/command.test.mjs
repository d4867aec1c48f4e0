import assert from "node:assert/strict";
import { execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expand } from "squeeze-filter";
import { COMMAND, IS_WINDOWS, LOG, PACKAGE, inEmptyHomes, run } from "./support.mjs";

const onUnix = { skip: IS_WINDOWS };

inEmptyHomes();

test("it is native, and has the version of the package", () => {
  assert.notEqual(readFileSync(COMMAND).subarray(0, 2).toString(), "#!");
  const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  assert.equal(run(["--version"]).trim(), `squeeze ${version}`);
});

test("npm's link passes on the input and the exit code", () => {
  const link = `"${join(PACKAGE, "../.bin/squeeze")}"`;
  const printed = execSync(`${link} apply --json`, { input: LOG, encoding: "utf8" });
  assert.equal(expand(JSON.parse(printed).id), LOG);
  assert.equal(spawnSync(`${link} expand 0123456789ab`, { shell: true }).status, 1);
});

test("a signal reaches it", onUnix, async () => {
  const child = spawn(COMMAND, ["redact"]);
  await once(child, "spawn");
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "exit"), [null, "SIGTERM"]);
});

test("setup records a command that runs with neither Node nor a PATH", onUnix, () => {
  run(["setup", "cursor"]);
  const { command } = JSON.parse(readFileSync(".cursor/mcp.json", "utf8")).mcpServers.squeeze;
  assert.match(
    spawnSync(command, ["--version"], { env: {}, encoding: "utf8" }).stdout,
    /^squeeze /,
  );
});
