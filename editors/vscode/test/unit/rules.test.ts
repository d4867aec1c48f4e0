import assert from "node:assert/strict";
import { test } from "node:test";
import { readPlaces } from "../../src/core/places";
import { checkRules, subjectOf } from "../../src/core/rules";
import { BAD_RULE, Sandbox } from "../sandbox";

const sandbox = new Sandbox();

test("a rule file is known by its folder or by its schema", async () => {
  sandbox.write("home/squeeze-home/config.toml", 'rules = ["more"]\n');
  const more = sandbox.write("home/squeeze-home/more/a.toml", "id = 'a'\nabout = 'A.'\n");
  const { ruleFolders } = await readPlaces(sandbox.program);
  for (const [file, subject] of [
    ["/shop/.squeeze/rules/ci/a.toml", "/shop/.squeeze/rules"],
    [sandbox.path("home/squeeze-home/rules/a.toml"), sandbox.path("home/squeeze-home/rules")],
    [more, sandbox.path("home/squeeze-home/more")],
    ["/shop/.squeeze/rules/.draft.toml", undefined],
    ["/shop/.squeeze/rules/Cargo.toml", undefined],
    ["/shop/rules/a.toml", undefined],
  ] as const) {
    assert.equal(subjectOf(file, "", ruleFolders), subject, file);
  }
  assert.equal(subjectOf("/a.toml", "#:schema ./rule.schema.json\r\n", []), "/a.toml");
});

test("errors have their places, whatever the encoding", async () => {
  const marked = `\ufeff${BAD_RULE.replaceAll("\n", "\r\n")}`;
  for (const content of [BAD_RULE, marked, Buffer.from(marked, "utf16le")]) {
    const file = sandbox.write("-a b/bad.toml", content);
    const errors = await checkRules(sandbox.program, file);
    assert.deepEqual(
      errors.map(({ code, path, start, end }) => [code, path, start, end]),
      [["unknown-hole", file, { line: 3, column: 21 }, { line: 3, column: 24 }]],
    );
  }
});

test("a binary that is too old is named as the cause", async () => {
  const script = `console.error("error: unexpected argument '--json' found"); process.exit(2)`;
  const program = { file: process.execPath, prefix: ["-e", script], env: {} };
  await assert.rejects(checkRules(program, sandbox.path("old.toml")), /older than this extension/);
});

test("a folder's rules are checked together", async () => {
  sandbox.write("rules/a.toml", "id = 'a'\nabout = 'A.'\nuse = 'b'\n");
  const first = sandbox.write("rules/b.toml", "id = 'b'\nabout = 'B.'\n");
  assert.deepEqual(await checkRules(sandbox.program, sandbox.path("rules")), []);
  const second = sandbox.write("rules/c.toml", "id = 'b'\nabout = 'C.'\n");
  const [error] = await checkRules(sandbox.program, sandbox.path("rules"));
  assert.deepEqual([error?.code, error?.path, error?.related?.path], ["duplicate-id", second, first]);
  await assert.rejects(checkRules(sandbox.program, sandbox.path("rules/gone.toml")), /cannot read rules/);
});
