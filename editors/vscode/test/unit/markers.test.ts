import assert from "node:assert/strict";
import { test } from "node:test";
import { findLinks } from "../../src/core/markers";
import { readOriginal } from "../../src/core/original";
import { Sandbox, TEST_RUN, numbered } from "../sandbox";

const sandbox = new Sandbox();
const ID = "0123456789ab";

function linksIn(text: string): string[] {
  return findLinks(text).map(
    ({ start, end, id, lines }) =>
      `${text.slice(start, end)} -> ${id}${lines ? ` ${lines.first}-${lines.last}` : ""}`,
  );
}

test("each gap leads to its own result's original", () => {
  const [one, other] = [sandbox.shrink(TEST_RUN), sandbox.shrink(`${TEST_RUN}again\n`)];
  const expected = [one, other].flatMap(({ id }) => [
    `[squeeze 1-300: passing tests] -> ${id} 1-300`,
    `[squeeze 302-600: passing tests] -> ${id} 302-600`,
    `${id} -> ${id}`,
  ]);
  assert.deepEqual(linksIn(one.text + other.text), expected);
  assert.deepEqual(linksIn((one.text + other.text).replaceAll("\n", "\r\n")), expected);
  const withoutClosing = one.text.slice(0, one.text.lastIndexOf("[squeeze:"));
  assert.deepEqual(linksIn(withoutClosing + other.text), expected.slice(3));
});

test("cuts and JSON's gaps are links", () => {
  const cut = sandbox.shrink(`first\n${numbered(1, 9000, String).replaceAll("\n", " word ")}\n`, [
    "--budget",
    "200",
  ]);
  assert.match(linksIn(cut.text).join("\n"), new RegExp(`^\\[squeeze 2 bytes .* -> ${cut.id} 2-2$`, "m"));
  const { text, id } = sandbox.shrink(JSON.stringify([...Array(9000).keys()]), ["--budget", "200"]);
  assert.deepEqual(new Set(linksIn(text)), new Set([`${id} -> ${id}`]));
});

test("an id is found by every route, with the lines that its marker names", () => {
  for (const [text, lines] of [
    [`[squeeze: 1 of 9 lines shown; the rest: tool mcp__squeeze__expand, id ${ID}, lines A-B]`, ""],
    [`[squeeze: 1 of 9 lines shown; the rest: '/a b/sq.exe' expand ${ID} --lines A-B]`, ""],
    [`[squeeze 1-260: old read of a.rs; all: squeeze expand ${ID}]`, " 1-260"],
    [`[squeeze 3 items: squeeze expand ${ID} --pointer /a[0]/1-3]`, ""],
    [`$ squeeze expand ${ID} --lines 2-40,50-60`, " 2-40"],
    [`$ squeeze expand ${ID} --lines 0-40`, ""],
  ] as const) {
    assert.deepEqual(linksIn(text), [`${ID} -> ${ID}${lines}`], text);
  }
  assert.deepEqual(
    linksIn(`commit, id ${ID}\nsqueeze expand ${ID}0\n[squeeze 2-9: omitted]\n[squeeze 3-4]`),
    [],
  );
});

test("an original keeps its line numbers, and reading it does not count as an expansion", async () => {
  const { id } = sandbox.shrink(TEST_RUN.replace("test case_2 ", "10%\r\x1b[32m99%\x1b[0m\r\ntest case_2 "));
  assert.deepEqual((await readOriginal(sandbox.program, id)).split(/\r\n|\r|\n/).slice(1, 3), [
    "10%␍99%",
    "test case_2 ... ok",
  ]);
  assert.equal(await readOriginal(sandbox.program, id, { first: 1, last: 1 }), "test case_1 ... ok\n");
  assert.match(sandbox.squeeze(["gain", "--json"]), /"total":\{[^}]*"tokens_expanded":0,[^}]*\},"uncapped/);
  await assert.rejects(
    readOriginal(sandbox.program, ID),
    /^Error: no original has the id \w+: it has expired/,
  );
});

test("an original that is too large for an editor is refused", async () => {
  const program = {
    file: process.execPath,
    prefix: ["-e", "process.stdout.write(Buffer.alloc(33 << 20))"],
    env: {},
  };
  await assert.rejects(readOriginal(program, ID), /too large to open/);
});
