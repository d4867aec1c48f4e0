import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { SettingsError, SqueezeError, compress, compressAsync, expand } from "squeeze-filter";
import { FAILURE, LOG, SECRET, cargoLog, inEmptyHomes, lines, run, stored } from "./support.mjs";

const ORDERS = lines(900, (n) => `order ${n} went to depot ${n % 7}`);

inEmptyHomes();

/** @param {string} word It starts the secrets that the rule masks. */
function rule(word) {
  const secret = `id = "${word}"\nkeywords = ["${word}"]\nregex = '${word}-[0-9]{6}'\n`;
  return `id = "${word}"\nabout = "Ours."\n[[secret]]\n${secret}`;
}

test("text and bytes give what the command prints", async () => {
  const [printed, bytes] = [run(["apply"], LOG), new TextEncoder().encode(LOG)];
  assert.match(printed, /\[squeeze 2-501: passing tests\]\ntest last/);
  const view = Buffer.from(`..${LOG}..`).subarray(2, -2);
  for (const content of [LOG, bytes, bytes.buffer, view, Buffer.from(`\ufeff${LOG}`, "utf16le")]) {
    assert.equal(compress(content).text, printed);
    assert.equal((await compressAsync(content)).text, printed);
  }
});

test("each option acts as its flag", () => {
  /** @type {[string, string, unknown][]} */
  const cases = [
    [ORDERS, "budget", 100],
    [ORDERS, "budget", "none"],
    [ORDERS, "query", "order 417"],
    [LOG, "fidelity", "lossless"],
    [LOG, "kind", "code"],
    [LOG, "command", "cat lib.rs"],
  ];
  for (const [content, name, value] of cases) {
    const { text } = compress(content, { [name]: value });
    assert.equal(text, run(["apply", `--${name}=${value}`], content));
    assert.notEqual(text, compress(content).text);
  }
  assert.equal(compress(LOG, { exitCode: 101 }).text, run(["apply", "--exit-code=101"], LOG));
});

test("an object is JSON", () => {
  const data = { items: Array.from({ length: 2000 }, (_, id) => ({ id, name: `café ${id}` })) };
  const { text, handle } = compress(data, { budget: 300 });
  assert(handle && text.length < 2000);
  assert.deepEqual(JSON.parse(expand(handle)), data);
  assert.equal(JSON.parse(expand(handle, { pointer: "/items/7/name" })), "café 7");
});

test("a whole text has no handle", async () => {
  const cases = [
    ["", ""],
    [new Uint8Array(), ""],
    ["a\0b", "a\0b"],
    [[1, null], "[1,null]"],
    ["\ud800", "\ufffd"],
  ];
  for (const [content, text] of cases) {
    assert.deepEqual(compress(content, { query: undefined }), { text, handle: null });
    assert.deepEqual(await compressAsync(content), { text, handle: null });
  }
});

test("secrets are neither shown nor stored", () => {
  const { text, handle } = compress(`${LOG}error: ${SECRET} was refused\n`);
  assert(handle);
  for (const shown of [text, expand(handle)])
    assert.match(shown, /error: \[REDACTED:.*\] was refused/);
});

test("bad arguments are named", async () => {
  const circle = { list: /** @type {unknown[]} */ ([]) };
  circle.list.push(circle);
  const [type, value] = [
    { name: "TypeError", code: "ERR_INVALID_ARG_TYPE" },
    { name: "RangeError", code: "ERR_INVALID_ARG_VALUE" },
  ];
  /** @type {[unknown, any, object, RegExp][]} */
  const cases = [
    [LOG, { exit_code: 1 }, type, /unknown option `exit_code`.*`exitCode`/],
    [LOG, { exitCode: "1" }, type, /`exitCode` must be an integer, not a string/],
    [LOG, { query: 7 }, type, /`query` must be a string, not 7/],
    [LOG, { budget: NaN }, type, /`budget` cannot be NaN/],
    [LOG, { command: () => "" }, type, /`command` cannot be a function/],
    [LOG, 200, type, /options must be an object/],
    [{}, "log", type, /options must be an object/],
    [LOG, { budget: 3 }, value, /`budget`.*64 or more/],
    [LOG, { kind: "x" }, value, /`kind`/],
    [LOG, { fidelity: "x" }, value, /`fidelity`/],
    [undefined, {}, type, /undefined/],
    [Promise.resolve(LOG), {}, type, /Promise/],
    [circle, {}, type, /circular/],
  ];
  for (const [content, options, kind, message] of cases) {
    assert.throws(() => compress(content, options), { ...kind, message });
    await assert.rejects(compressAsync(content, options), { ...kind, message });
  }
});

test("changed settings, variables and rules take effect at the next call", () => {
  const handle = stored(LOG);
  writeFileSync("config.toml", 'fidelity = "lossless"\n');
  assert.deepEqual(compress(LOG), { text: LOG, handle: null });
  assert.deepEqual(compress(LOG, { fidelity: "balanced" }).handle, handle);
  process.env.SQUEEZE_FIDELITY = "balanced";
  assert.deepEqual(compress(LOG).handle, handle);

  mkdirSync("rules");
  for (const word of ["alpha", "bravo"]) {
    writeFileSync("rules/own.toml", rule(word));
    assert.equal(compress("alpha-123456 bravo-123456").text.includes(`${word}-1`), false);
  }
  rmSync("rules", { recursive: true });
  assert.equal(compress("bravo-123456").text, "bravo-123456");

  writeFileSync("config.toml", "budget = 1\n");
  assert.throws(() => compress(LOG), { code: "ERR_SQUEEZE_SETTINGS", message: /config.toml:1/ });
  assert.throws(
    () => compress(LOG),
    (error) => error instanceof SettingsError && error instanceof SqueezeError,
  );
  assert.equal(expand(handle), LOG);
});

test("so does a change to files that have long been the same", async () => {
  const probe = () => compress(`alpha-123456 bravo-123456\n${LOG}`).text;
  mkdirSync("project/inner", { recursive: true });
  mkdirSync("more");
  const changes = [
    () => writeFileSync("config.toml", 'fidelity = "lossless"\n'),
    () => writeFileSync("config.toml", 'fidelity = "balanced"\n'),
    () => (
      mkdirSync("rules/team", { recursive: true }),
      writeFileSync("rules/team/a.toml", rule("alpha"))
    ),
    () => writeFileSync("rules/team/a.toml", rule("bravo")),
    () => writeFileSync("rules/team/b.toml", rule("alpha")),
    () => rmSync("rules", { recursive: true }),
    () => (
      writeFileSync("more/a.toml", rule("alpha")),
      (process.env.SQUEEZE_RULES = resolve("more"))
    ),
    () => writeFileSync("more/a.toml", rule("bravo")),
    () => ((process.env.SQUEEZE_HOME = resolve("other")), delete process.env.SQUEEZE_RULES),
    () => (
      process.chdir("project/inner"),
      writeFileSync("../.squeeze.toml", "disabled = true\n"),
      run(["rules", "trust"])
    ),
    () => writeFileSync("../.squeeze.toml", "disabled=true\n"),
    () => run(["rules", "trust"]),
    () => writeFileSync(".squeeze.toml", ""),
    () => rmSync(".squeeze.toml"),
    () => process.chdir("../.."),
  ];
  for (const change of changes) {
    // What is read is only kept once its files are older than a tick of their clock.
    await setTimeout(60);
    const before = probe();
    change();
    assert.notEqual(probe(), before, String(change));
  }
});

test("a project counts in its folder, once it is trusted", async () => {
  mkdirSync("project");
  writeFileSync("project/.squeeze.toml", 'fidelity = "lossless"\n');
  process.chdir("project");
  const warned = once(process, "warning");
  assert(compress(LOG).handle);
  const [warning] = await warned;
  assert.match(`${warning}`, /^SqueezeWarning: .*not trusted/);
  run(["rules", "trust"]);
  assert.equal(compress(LOG).handle, null);
  process.chdir("..");
  assert(compress(LOG).handle);
});

test("with nowhere to store, nothing is left out", async () => {
  writeFileSync("file", "");
  for (const name of ["SQUEEZE_HOME", "TMPDIR", "TMP"]) process.env[name] = resolve("file");
  const warned = once(process, "warning");
  assert.deepEqual(await compressAsync(LOG), { text: LOG, handle: null });
  assert.match((await warned)[0].message, /cannot store the original/);
});

test("the event loop turns during an async call, which keeps the bytes that it was given", async () => {
  const bytes = Buffer.from(cargoLog(200_000));
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  const result = compressAsync(bytes);
  bytes.fill(0);
  assert((await result).text.includes(FAILURE));
  assert(hasTurned);
});
