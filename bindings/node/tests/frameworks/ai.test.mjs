// The middleware, under the real SDK and its mock model.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { squeezeTools } from "squeeze-filter/ai";
import { z } from "zod";
import { FAILURE, LOG, SECRET, cargoLog, inEmptyHomes, lines } from "../support.mjs";

/** @typedef {{ type: string, value: any }} Seen What the model was sent of a result. */
/** @typedef {(last: Seen) => [tool: string, input: object]} Turn */

const GAP = "[squeeze 2-501: passing tests]\n";
const LEAK = `${LOG}error: ${SECRET} was refused\n`;

inEmptyHomes();

/**
 * Runs an agent whose model makes these calls, one at a time.
 *
 * @param {import("ai").ToolSet} tools
 * @param {Turn[]} turns
 */
async function converse(tools, turns, { streams = false } = {}) {
  /** @type {Seen[]} */
  let seen = [];
  /** @param {{ prompt: any[] }} request */
  const reply = ({ prompt }) => {
    seen = prompt
      .flatMap(({ role, content }) => (role === "tool" ? content : []))
      .map(({ output }) => output);
    const [toolName, input] = turns[seen.length]?.(seen[seen.length - 1]) ?? [];
    const call = {
      type: "tool-call",
      toolCallId: `call-${seen.length}`,
      toolName,
      input: JSON.stringify(input),
    };
    const finishReason = { unified: toolName ? "tool-calls" : "stop" };
    const usage = { inputTokens: {}, outputTokens: {} };
    return /** @type {any} */ ({
      content: toolName ? [call] : [],
      finishReason,
      usage,
      warnings: [],
    });
  };
  const model = new MockLanguageModelV4({
    doGenerate: async (request) => reply(request),
    doStream: async (request) => {
      const { content, ...end } = reply(request);
      return {
        stream: simulateReadableStream({ chunks: [...content, { type: "finish", ...end }] }),
      };
    },
  });
  const options = {
    model,
    tools,
    prompt: "Go.",
    stopWhen: stepCountIs(20),
    telemetry: { isEnabled: false },
  };
  const steps = await (streams ? streamText(options) : await generateText(options)).steps;
  assert.equal(seen.length, turns.length);
  assert(!JSON.stringify(seen).includes(SECRET));
  return {
    seen,
    model,
    outputs: steps.flatMap((step) => step.toolResults.map(({ output }) => output)),
  };
}

/** @param {(input: any) => any} execute */
function toolOf(execute) {
  return tool({ inputSchema: z.looseObject({}), execute });
}

/** @param {unknown} text */
function idIn(text) {
  return /, id (\w{12})/.exec(JSON.stringify(text))?.[1];
}

test("a result is shrunk for the model, which gets the rest from the tool that the marker names", async () => {
  for (const streams of [false, true]) {
    const tools = squeezeTools({ bash: toolOf(() => LEAK) }, { expandTool: "more" });
    const { seen, model, outputs } = await converse(
      tools,
      [
        () => ["bash", { command: "cargo test" }],
        (last) => ["more", { id: idIn(last), grep: "", query: null }],
      ],
      { streams },
    );
    assert(seen[0].value.includes(GAP + FAILURE) && seen[0].value.includes("tool more, id "));
    assert.match(seen[1].value.replace(LOG, ""), /^error: \[REDACTED:.*\] was refused\n$/);
    assert.equal(outputs[0], seen[1].value);
    const [request] = streams ? model.doStreamCalls : model.doGenerateCalls;
    assert.match(JSON.stringify(request.tools?.[1]), /"name":"more".*"required":\["id"\]/);
  }
});

test("a long original comes in pages, and a bad request gets advice", async () => {
  const log = cargoLog(2000);
  let id = "";
  const { seen } = await converse(squeezeTools({ tests: toolOf(async () => log) }), [
    () => ["tests", {}],
    (last) => ["squeeze_expand", { id: (id = `${idIn(last)}`) }],
    (last) => ["squeeze_expand", { id, lines: /next: lines (\d+-)\]/.exec(last.value)?.[1] }],
    () => ["squeeze_expand", { id, query: "case_250" }],
    () => ["squeeze_expand", { id, lines: "9-2" }],
    () => ["squeeze_expand", { id: id.slice(0, 6) }],
  ]);
  assert.equal(seen[1].value.replace(/\[squeeze: the page ends.*\n/, "") + seen[2].value, log);
  assert.match(seen[3].value, /case_250 [^]*tool squeeze_expand/);
  assert.match(seen[4].value, /bad value for `lines`/);
  assert.match(seen[5].value, /no original has the id/);
});

test("objects stay objects", async () => {
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, name: `row ${id}` }));
  const small = { when: new Date(0), count: 2 };
  const tools = squeezeTools({
    bash: toolOf(() => ({ stdout: LEAK, stderr: "", exitCode: 101 })),
    query: toolOf(() => ({ rows })),
    small: toolOf(() => small),
    login: toolOf(() => ({ user: "ada", token: SECRET })),
    nothing: toolOf(() => undefined),
  });
  const { seen, outputs } = await converse(tools, [
    () => ["bash", { command: "cargo test" }],
    () => ["query", {}],
    (last) => ["squeeze_expand", { id: idIn(last), pointer: "/rows/1500" }],
    () => ["small", {}],
    () => ["login", {}],
    () => ["nothing", {}],
  ]);
  assert(seen[0].value.stdout.includes(GAP + FAILURE) && seen[0].value.exitCode === 101);
  assert(JSON.stringify(seen[1]).length < JSON.stringify(rows).length / 4);
  assert.deepEqual(JSON.parse(seen[2].value), rows[1500]);
  assert.deepEqual(seen[3].value, { when: "1970-01-01T00:00:00.000Z", count: 2 });
  assert.equal(outputs[3], small);
  assert.equal(seen[4].value.user, "ada");
  assert.deepEqual(seen[5], { type: "json", value: null });
});

test("text parts are shrunk, and images pass", async () => {
  const image = /** @type {const} */ ({
    type: "file",
    mediaType: "image/png",
    data: { type: "data", data: "iVBORw0KGgo=" },
  });
  const shot = tool({
    inputSchema: z.object({}),
    execute: () => new Map([["log", LEAK]]),
    toModelOutput: ({ output }) => ({
      type: "content",
      value: [{ type: "text", text: `${output.get("log")}` }, image],
    }),
  });
  const { seen } = await converse(squeezeTools({ shot }), [() => ["shot", {}]]);
  assert(seen[0].value[0].text.includes(GAP));
  assert.deepEqual(seen[0].value[1].data, image.data);
});

test("the last value of a streaming tool is shrunk", async () => {
  const tests = toolOf(async function* () {
    yield "compiling";
    yield LEAK;
  });
  const { seen } = await converse(squeezeTools({ tests }), [() => ["tests", {}]], {
    streams: true,
  });
  assert(seen[0].value.includes(GAP));
});

test("what a tool throws is shrunk and masked", async () => {
  const fail = (/** @type {unknown} */ thrown) => {
    throw thrown;
  };
  const tools = {
    sync: toolOf(() => fail(new Error(LEAK))),
    later: toolOf(async () => fail(LEAK)),
    object: toolOf(() => fail({ output: LEAK })),
    streaming: toolOf(async function* () {
      yield "compiling";
      fail(new TypeError(LEAK));
    }),
  };
  const { seen } = await converse(
    squeezeTools(tools),
    Object.keys(tools).map((name) => () => [name, {}]),
  );
  for (const { type, value } of seen)
    assert(type === "error-text" && value.includes(GAP.trim()), value);

  const plain = new RangeError("no such page");
  const { execute } = squeezeTools({ page: toolOf(() => fail(plain)) }).page;
  await assert.rejects(
    async () => execute({}, /** @type {any} */ ({})),
    (error) => error === plain,
  );
});

test("an error keeps its class and fields, or else becomes the cause", async () => {
  const thrownFor = (/** @type {Error} */ error) => {
    const { execute } = squeezeTools({ login: toolOf(() => Promise.reject(error)) }).login;
    return Promise.resolve(execute({}, /** @type {any} */ ({}))).catch((thrown) => thrown);
  };
  const refusal = `${SECRET} was refused`;
  const [own, frozen] = [new RangeError(refusal), Object.freeze(new RangeError(refusal))];
  const [same, other] = [await thrownFor(own), await thrownFor(frozen)];
  assert(same === own && other.cause === frozen);
  for (const error of [same, other]) {
    assert.match(`${error}`, /^RangeError: \[REDACTED:.*\] was refused$/);
    assert(!error.stack.includes(SECRET));
  }
});

test("reads stay verbatim", async () => {
  const text = `${LOG}${lines(3000, () => "the same line")}`;
  const [read, wrapped] = [toolOf(() => text), toolOf(() => ({ content: text }))];
  const tools = squeezeTools(
    { readFile: read, bash: read, load: read, read_file: wrapped },
    { verbatim: ["load"], budget: 100 },
  );
  const { seen } = await converse(tools, [
    () => ["readFile", { path: "a.log" }],
    () => ["bash", { command: "cat a.txt" }],
    () => ["load", {}],
    () => ["read_file", { path: "a.log" }],
  ]);
  assert.deepEqual(
    seen.map(({ value }) => value),
    [text, text, text, { content: text }],
  );
});

test("a placeholder is not written over its secret", async () => {
  writeFileSync("app.env", `TOKEN=${SECRET}\n`);
  const tools = squeezeTools({
    readFile: toolOf(({ path }) => readFileSync(path, "utf8")),
    writeFile: toolOf(({ path, content }) => writeFileSync(path, content)),
  });
  const { seen } = await converse(tools, [
    () => ["readFile", { path: "app.env" }],
    (last) => ["writeFile", { path: "app.env", content: `${last.value}DEBUG=1\n` }],
    () => ["writeFile", { path: "other.env", content: "DEBUG=1\n" }],
  ]);
  assert.match(seen[1].value, /this would save \[REDACTED:.*\] into app.env/);
  assert.equal(readFileSync("app.env", "utf8"), `TOKEN=${SECRET}\n`);
  assert.equal(readFileSync("other.env", "utf8"), "DEBUG=1\n");
});

test("mistakes are refused before any agent runs", () => {
  // @ts-expect-error: there is no such option.
  assert.throws(() => squeezeTools({}, { query: "x" }), /unknown option `query`/);
  assert.throws(() => squeezeTools({}, { expandTool: "two words" }), /`expandTool`/);
  assert.throws(() => squeezeTools(squeezeTools({})), /already named `squeeze_expand`/);
});
