import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { installInstructions } from "../../src/core/instructions";
import { Sandbox } from "../sandbox";

test("the instructions hold setup's, and a file that exists is never changed", async () => {
  const sandbox = new Sandbox();
  const { file, outcome } = await installInstructions(sandbox.path("shop"));
  const text = readFileSync(file, "utf8");
  const settings = process.platform === "darwin" ? "Library/Application Support" : ".config";
  sandbox.squeeze(["setup", "vscode", "--instructions", "--yes"]);
  const setups = readFileSync(
    sandbox.path(`home/${settings}/Code/User/prompts/squeeze.instructions.md`),
    "utf8",
  );
  assert.ok(outcome === "written" && text.startsWith(setups), text);

  for (const [content, expected] of [
    [Buffer.from(text), "present"],
    [
      Buffer.from(`\ufeff${text.replace("**", "src/**").replaceAll("\n", "\r\n")}Mine.`, "utf16le"),
      "present",
    ],
    [Buffer.from(text.replace("noisy", "slow")), "different"],
  ] as const) {
    writeFileSync(file, content);
    assert.equal((await installInstructions(sandbox.path("shop"))).outcome, expected);
    assert.deepEqual(readFileSync(file), content);
  }
});
