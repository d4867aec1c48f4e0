"use strict";
// `types/ai.d.ts` describes this module. It loads nothing of the SDK, which is an ES module.

const { Call } = require("./call.js");
const { errorOf } = require("./errors.js");
const { run, runAsync } = require("./native.js");

/** @import { JSONValue, Tool, ToolResultPart } from "ai" with { "resolution-mode": "import" } */
/** @import * as Api from "../types/ai.js" */
/** @typedef {ToolResultPart["output"]} ModelOutput */
/** @typedef {Extract<ModelOutput, { type: "content" }>["value"][number]} Part */

/** @type {typeof Api.squeezeTools} */
function squeezeTools(tools, options) {
  if (typeof tools !== "object" || tools === null || Array.isArray(tools)) {
    throw errorOf.Type("the tools must be an object that has them by name");
  }
  /** @type {{ name: string, description: string, schema: Record<string, unknown> }} */
  const { name, description, schema } = JSON.parse(
    String(run("describe_tool", options, "").output),
  );
  if (Object.hasOwn(tools, name)) {
    throw errorOf.Value(`a tool is already named \`${name}\`: pass another \`expandTool\``);
  }
  /** @type {Tool} */
  const expand = {
    description,
    inputSchema: standardSchema(schema),
    // Strict mode would make the model give every argument.
    strict: false,
    execute: async (input) => (await runAsync("call_tool", options, JSON.stringify(input))).output,
  };
  const all = Object.entries(tools).map(([key, tool]) => [key, wrapped(key, tool, options)]);
  return Object.fromEntries([...all, [name, expand]]);
}

/**
 * The tool checks its input itself, in words that the model can act on.
 *
 * @param {Record<string, unknown>} schema
 */
function standardSchema(schema) {
  const copy = () => structuredClone(schema);
  const validate = (/** @type {unknown} */ value) => ({ value });
  const about = /** @type {const} */ ({ version: 1, vendor: "squeeze" });
  return { "~standard": { ...about, validate, jsonSchema: { input: copy, output: copy } } };
}

/**
 * @param {string} name
 * @param {Tool} tool
 * @param {unknown} options
 * @returns {Tool}
 */
function wrapped(name, tool, options) {
  if (typeof tool !== "object" || tool === null) throw errorOf.Type(`\`${name}\` is not a tool`);
  const { execute, toModelOutput } = tool;
  if (tool.type === "provider" && !execute && tool.isProviderExecuted !== false) return tool;

  const copy = { ...tool };
  copy.toModelOutput = async (result) => {
    const output = await (toModelOutput?.call(tool, result) ?? plainOutput(result.output));
    return shrunk(new Call(options, name, result.input), output);
  };
  if (!execute) return copy;

  copy.execute = (input, context) => {
    const call = new Call(options, name, input);
    // A saved chat may reach a model without `toModelOutput`, so secrets go at once. But a tool's
    // own `toModelOutput` must get the very value that it expects.
    const mask = (/** @type {unknown} */ output) =>
      toModelOutput ? output : call.shrinkValue(output, { onlyMask: true });
    const start = () => execute.call(tool, input, context);
    return outputsOf(call, start, mask);
  };
  return copy;
}

/**
 * @param {Call} call
 * @param {() => unknown} start
 * @param {(output: unknown) => unknown} mask
 */
function outputsOf(call, start, mask) {
  let result;
  try {
    // The SDK must learn at once whether the tool streams, so the guard cannot be awaited.
    call.check();
    result = start();
  } catch (error) {
    result = Promise.reject(error);
  }
  const fail = async (/** @type {unknown} */ error) =>
    Promise.reject(await call.shrinkError(error));
  if (!isAsyncIterable(result)) return Promise.resolve(result).then(mask, fail);
  return (async function* () {
    try {
      for await (const output of result) yield mask(output);
    } catch (error) {
      await fail(error);
    }
  })();
}

/**
 * @param {unknown} value
 * @returns {value is AsyncIterable<unknown>}
 */
function isAsyncIterable(value) {
  return typeof Object(value)[Symbol.asyncIterator] === "function";
}

/**
 * What the SDK makes of the result of a tool that has no `toModelOutput`.
 *
 * @param {unknown} output
 * @returns {ModelOutput}
 */
function plainOutput(output) {
  if (typeof output === "string") return { type: "text", value: output };
  return { type: "json", value: JSON.parse(JSON.stringify(output) ?? "null") };
}

/**
 * @param {Call} call
 * @param {ModelOutput} output
 * @returns {Promise<ModelOutput>}
 */
async function shrunk(call, output) {
  if (output.type === "content") return { ...output, value: await shrunkParts(call, output.value) };
  if (!("value" in output)) return output;
  const hasFailed = output.type.startsWith("error");
  const value = await call.shrinkValue(output.value, { hasFailed });
  if (value === output.value) return output;
  if (typeof value === "string")
    return { ...output, type: hasFailed ? "error-text" : "text", value };
  const type = hasFailed ? "error-json" : "json";
  return { ...output, type, value: /** @type {JSONValue} */ (value) };
}

/**
 * @param {Call} call
 * @param {Part[]} parts
 * @returns {Promise<Part[]>}
 */
async function shrunkParts(call, parts) {
  const copies = parts.map((part) =>
    part.type === "file" && part.data.type === "text"
      ? { ...part, data: { ...part.data } }
      : { ...part },
  );
  const holders = copies.flatMap((part) => {
    const holder = part.type === "file" ? part.data : part;
    return holder.type === "text" ? [holder] : [];
  });
  const sent = await call.shrink(holders.map(({ text }) => text));
  holders.forEach((holder, index) => (holder.text = sent[index]));
  return copies;
}

module.exports = { squeezeTools };
