"use strict";
// `types/index.d.ts` describes this module. `import` loads it too, so there is one copy of each class.

const { types } = require("node:util");
const { SettingsError, SqueezeError, StoreError, UnknownIdError, errorOf } = require("./errors.js");
const { run, runAsync } = require("./native.js");

/** @import * as Api from "../types/index.js" */
/** @import { Content, Reply } from "./native.js" */

class Handle {
  /** @param {string} id */
  constructor(id) {
    if (typeof id !== "string") throw errorOf.Type(`an id must be a string, not ${typeof id}`);
    /** @readonly */
    this.id = id;
    Object.freeze(this);
  }

  /** @returns {Api.SavedHandle} */
  toJSON() {
    return JSON.parse(String(run("write_handle", {}, this.id).output));
  }

  /** @param {string | Api.SavedHandle} saved */
  static fromJSON(saved) {
    const json = typeof saved === "string" ? saved : JSON.stringify(saved ?? null);
    return new Handle(String(run("read_handle", {}, json).output));
  }
}

/** @type {typeof Api.compress} */
function compress(content, options) {
  return compressed(run("compress", ...toCompress(content, options)));
}

/** @type {typeof Api.compressAsync} */
async function compressAsync(content, options) {
  return compressed(await runAsync("compress", ...toCompress(content, options)));
}

/** @type {typeof Api.expand} */
function expand(handle, options) {
  return String(run("expand", spelled(options), idOf(handle)).output);
}

/** @type {typeof Api.expandAsync} */
async function expandAsync(handle, options) {
  return String((await runAsync("expand", spelled(options), idOf(handle))).output);
}

/** @type {typeof Api.expandBytes} */
function expandBytes(handle, options) {
  return /** @type {Buffer} */ (run("expand_bytes", spelled(options), idOf(handle)).output);
}

/** @type {typeof Api.expandBytesAsync} */
async function expandBytesAsync(handle, options) {
  const { output } = await runAsync("expand_bytes", spelled(options), idOf(handle));
  return /** @type {Buffer} */ (output);
}

/**
 * @param {unknown} content
 * @param {Api.CompressOptions | undefined} options
 * @returns {[options: unknown, content: Content]}
 */
function toCompress(content, options) {
  if (typeof content === "string") return [options, content];
  if (types.isAnyArrayBuffer(content)) return [options, new Uint8Array(content)];
  if (ArrayBuffer.isView(content)) {
    return [options, new Uint8Array(content.buffer, content.byteOffset, content.byteLength)];
  }
  const about = options ?? {};
  return [isRecord(about) ? { ...about, kind: about.kind ?? "json" } : about, jsonOf(content)];
}

/** @param {unknown} content */
function jsonOf(content) {
  /** @param {string} cause */
  const refusal = (cause) => errorOf.Type(`the content cannot be written as JSON: ${cause}`);
  let json;
  try {
    json = JSON.stringify(content);
  } catch (error) {
    throw error instanceof TypeError ? refusal(error.message) : error;
  }
  if (json === undefined) throw refusal(`it is of type ${typeof content}`);
  // A promise, an error, a map or a response would be lost without a word.
  const tag = json === "{}" ? Object.prototype.toString.call(content).slice(8, -1) : "Object";
  if (tag !== "Object") throw refusal(`it is of type ${tag}`);
  return json;
}

/**
 * @param {Reply} reply
 * @returns {Api.Compressed}
 */
function compressed({ output, id }) {
  return { text: String(output), handle: id ? new Handle(id) : null };
}

/** @param {Api.Original} handle */
function idOf(handle) {
  if (typeof handle === "string") return handle;
  if (isRecord(handle) && typeof handle.id === "string") {
    // A handle that went to another thread is a plain object.
    return "version" in handle ? Handle.fromJSON(handle).id : handle.id;
  }
  const given = handle === null ? "null: nothing was left out of that text" : typeof handle;
  throw errorOf.Type(`expected a Handle or an id, not ${given}`);
}

/**
 * The options, with their ranges written as in a marker.
 *
 * @param {Api.Selection | undefined} options
 */
function spelled(options) {
  if (!isRecord(options)) return options;
  const [lines, byteRange] = [options.lines, options.byteRange];
  return { ...options, lines: range("lines", lines), byteRange: range("byteRange", byteRange) };
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {unknown}
 */
function range(name, value) {
  if (!Array.isArray(value)) return value;
  if (!value.every((member) => typeof member === "number")) {
    return value.map((member) => String(range(name, member))).join(",");
  }
  if (value.length === 2) return value.join("-");
  throw errorOf.Value(
    `bad value for \`${name}\`: give [first, last], or a string such as "2-9,40"`,
  );
}

/**
 * @template T
 * @param {T} value
 * @returns {value is T & object}
 */
function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

module.exports = {
  Handle,
  SettingsError,
  SqueezeError,
  StoreError,
  UnknownIdError,
  compress,
  compressAsync,
  expand,
  expandAsync,
  expandBytes,
  expandBytesAsync,
};
