import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Call, type Input, answer } from "../../src/core/answer";
import type { Tool } from "../../src/core/mcp";
import { Sandbox, TEST_RUN } from "../sandbox";

const sandbox = new Sandbox();
const [shop, bank] = [
  sandbox.project("shop", "retry_delay"),
  sandbox.project("-a bank & co", "interest_rate"),
];
const { id } = sandbox.shrink(TEST_RUN);

function ask(tool: Tool, input: Input, more: Partial<Call> = {}): Promise<string> {
  return answer({ program: sandbox.program, folders: [shop], tool, input, ...more });
}

/** A tokenizer that counts far more than squeeze's does. */
const limitOf = (tokens: number) => ({ tokens, count: (text: string) => Promise.resolve(text.length / 2) });

test("markers name the tool that the model has, and following them works", async () => {
  const context = await ask("context", { query: "retry delay attempt", budget: 256 });
  const [, path, lines, name] =
    /^\[squeeze: also likely; tool squeeze_expand, path PATH, lines A-B\]\n(.+):(\S+) (\w+)/m.exec(context) ??
    [];
  assert.ok(name, context);
  assert.match(await ask("expand", { path, lines }), new RegExp(`^def ${name}\\(`));

  assert.match(
    await ask("expand", { id, query: "case_77" }),
    new RegExp(`tool squeeze_expand, id ${id}, lines A-B`),
  );
  const json = sandbox.shrink(JSON.stringify([...Array(9000).keys()].map((n) => ({ name: `n${n}` }))), []);
  assert.match(
    await ask("expand", { id: json.id, query: "n4321" }),
    /items: tool squeeze_expand, id \w+, pointer/,
  );
});

test("a file that quotes markers comes back as it is", async () => {
  const text = `a\n\n[squeeze: also likely; squeeze expand --path PATH --lines A-B]\n[squeeze: a; all: tool expand, id ${id}]\n`;
  sandbox.write("shop/notes.txt", text);
  assert.equal(await ask("expand", { path: "notes.txt" }), text);
});

test("answers fit the caller's tokens, and pages add up to the original", async () => {
  assert.ok((await ask("map", {})).length > 2000);
  for (const folders of [[shop], [shop, bank]]) {
    assert.ok((await ask("map", {}, { folders, limit: limitOf(1000) })).length <= 2000);
  }
  let [text, lines]: [string, string?] = ["", "1-"];
  while (lines) {
    const page = await ask("expand", { id, lines }, { limit: limitOf(2000) });
    assert.ok(page.length <= 4000);
    const [shown, next] = page.split(/\[squeeze: the page ends here; next: lines (.*)\]\n/);
    [text, lines] = [text + String(shown), next];
  }
  assert.equal(text, TEST_RUN);
  await assert.rejects(ask("map", {}, { limit: limitOf(20) }), /only 20 are left/);
  assert.equal(await ask("expand", { id, lines: "7" }, { limit: limitOf(20) }), "test case_7 ... ok\n");
});

test("a model's budget is brought into range, and its empty arguments are passed over", async () => {
  for (const budget of [1, 1e9, null]) {
    assert.match(await ask("map", { budget, path: "", folder: "", query: null }), /retry_delay1\b/);
  }
});

test("several folders are all asked, unless the call picks one", async () => {
  const more = { folders: [shop, bank] };
  assert.match(
    await ask("map", {}, more),
    /folder \S+shop\]\n.*retry_delay.*folder .*& co\]\n.*interest_rate/s,
  );
  for (const input of [
    { folder: bank.name },
    { folder: `${bank.path}/` },
    { path: `${bank.path}/main.py` },
  ]) {
    assert.match(await ask("map", input, more), /^main.py\n.*interest_rate/);
  }
  sandbox.write(`${bank.name}/only.py`, "def alone(): pass\n");
  assert.match(await ask("map", { path: "only.py" }, more), /alone/);
  assert.equal(await ask("expand", { path: "only.py" }, more), "def alone(): pass\n");
  await assert.rejects(ask("expand", { path: "main.py" }, more), /several folders have main.py; set folder/);
  await assert.rejects(ask("map", { folder: sandbox.root }, more), /has no folder/);
  await assert.rejects(ask("map", { path: "absent.py" }, more), /absent.py/);
  await assert.rejects(ask("map", {}, { ...more, limit: limitOf(300) }), /too few for 2 folders/);
});

test("without a folder only ids are answered", async () => {
  assert.equal(await ask("expand", { id, lines: "301" }, { folders: [] }), "test rounding ... FAILED\n");
  await assert.rejects(ask("expand", { path: "mcp.js" }, { folders: [] }), /no folder is open/);
  await assert.rejects(ask("context", { query: "a" }, { folders: [] }), /no folder is open/);
});

test("a model's text stays text, and a refusal names its cause", async () => {
  const query = `--root=/ "$(retry_delay7)" %PATH% \0 \ud800\n${"retry_delay7 ".repeat(15_000)}`;
  assert.match(await ask("context", { query }), /def retry_delay7\(/);
  sandbox.write("shop/.env", "A=1\n");
  await assert.rejects(ask("expand", { path: ".env" }), /secret/);
  await assert.rejects(ask("expand", { path: `${bank.path}/main.py` }), /outside/);
  await assert.rejects(ask("expand", { id: "0123456789ab" }), /expired/);
  await assert.rejects(ask("map", { root: "/" }), /unknown field `root`/);
});

test("a program that is not squeeze is an error, and no wait", async () => {
  const fake = (script: string) => ({
    program: { file: process.execPath, prefix: ["-e", script, "--"], env: {} },
  });
  await assert.rejects(ask("map", {}, fake("console.error('broken'); process.exit(3)")), /broken/);
  await assert.rejects(
    ask("map", {}, fake("console.log('hello'); process.stdin.resume()")),
    /hello is not an answer/,
  );
});

test("cancelling ends the process", async () => {
  const record = sandbox.write("pid", "");
  const script = "fs.writeFileSync(process.argv[1], String(process.pid)); setTimeout(() => {}, 60000)";
  const [program, controller] = [
    { file: process.execPath, prefix: ["-e", script, record], env: {} },
    new AbortController(),
  ];
  const call = ask("map", {}, { program, folders: [shop, bank], signal: controller.signal });
  while (!readFileSync(record, "utf8")) {
    await setTimeout(10);
  }
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  await assert.rejects(async () => {
    for (let tries = 0; tries < 1000; tries++) {
      process.kill(Number(readFileSync(record, "utf8")), 0);
      await setTimeout(10);
    }
  }, /ESRCH/);
});
