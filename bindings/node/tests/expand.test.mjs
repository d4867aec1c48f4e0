import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import * as squeeze from "squeeze-filter";
import { FAILURE, LOG, inEmptyHomes, run, stored } from "./support.mjs";

const { Handle, expand, expandAsync, expandBytes, expandBytesAsync } = squeeze;

inEmptyHomes();

test("selections", async () => {
  const handle = stored(LOG);
  const ends = `running 501 tests\n[squeeze 2-501: omitted]\n${FAILURE}`;
  /** @type {[squeeze.Selection | undefined, string][]} */
  const cases = [
    [undefined, LOG],
    [{ lines: 502 }, FAILURE],
    [{ lines: "502-" }, FAILURE],
    [{ lines: [501, 502] }, `test case_499 ... ok\n${FAILURE}`],
    [{ lines: "1,502" }, ends],
    [{ lines: [[1, 1], "502-"] }, ends],
    [{ grep: "FAIL", context: 1 }, `501-test case_499 ... ok\n502:${FAILURE}`],
    [{ byteRange: [1, 7] }, "running"],
  ];
  for (const [selection, part] of cases) {
    assert.equal(expand(handle, selection), part);
    assert.equal(await expandAsync(handle.id.slice(0, 5), selection), part);
  }
  const answer = expand(handle, { query: "case_250" });
  assert(answer.includes("case_250 ") && !answer.includes("case_100 "));
});

test("bytes come back exactly", async () => {
  const bytes = Buffer.from(`${LOG}caf\xe9\r\n`, "latin1");
  assert.deepEqual(expandBytes(stored(bytes)), bytes);
  assert.deepEqual(await expandBytesAsync(stored(bytes)), bytes);
  assert.equal(expand(stored(bytes)), `${LOG}caf\ufffd\r\n`);
});

test("a handle is saved as JSON, and the command takes its id", () => {
  const handle = stored(LOG);
  const saved = JSON.stringify(handle);
  assert.deepEqual(JSON.parse(saved), { version: 1, id: handle.id });
  assert.deepEqual(Handle.fromJSON(saved), handle);
  assert.deepEqual(Handle.fromJSON(JSON.parse(saved)), handle);
  assert.equal(expand(JSON.parse(saved)), LOG);
  assert.equal(run(["expand", handle.id]), LOG);
  assert.throws(() => Handle.fromJSON({ version: 2, id: handle.id }), /RangeError.*version 2/);
  assert.throws(() => expand({ version: 2, id: handle.id }), /RangeError.*version 2/);
});

test("errors", async () => {
  const handle = stored(LOG);
  /** @type {any[]} */
  const bad = [
    { lines: 0 },
    { lines: 9999 },
    { lines: [1, 2, 3] },
    { grep: "(" },
    { context: 1 },
    { lines: 1, byteRange: 1 },
  ];
  for (const selection of bad) assert.throws(() => expand(handle, selection), RangeError);
  // @ts-expect-error: a pattern is a string.
  assert.throws(() => expand(handle, { grep: /FAIL/ }), /TypeError: `grep` must be a string/);
  // @ts-expect-error: bytes have no query.
  assert.throws(() => expandBytes(handle, { query: "x" }), /TypeError: unknown option `query`/);
  // @ts-expect-error: null is no handle.
  assert.throws(() => expand(null), /TypeError.*nothing was left out/);
  assert.throws(() => expand("0123456789ab"), squeeze.UnknownIdError);
  await assert.rejects(expandAsync("0123456789ab"), {
    code: "ERR_SQUEEZE_UNKNOWN_ID",
    name: "UnknownIdError",
  });

  writeFileSync(`store/v1/${handle.id}.zst`, "damaged");
  assert.throws(() => expand(handle), squeeze.StoreError);
});
