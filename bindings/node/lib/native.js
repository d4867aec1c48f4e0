"use strict";
// Calls the addon. `bindings/shared` lists its operations.

const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { errorOf } = require("./errors.js");

/**
 * @typedef {string | Uint8Array} Content
 * @typedef {{ output: string | Buffer, id?: string, warnings: string[] }} Reply
 * @typedef {Reply & { fault?: keyof typeof errorOf }} Answer
 * @typedef {[operation: string, options: string, content: Content]} Request
 * @typedef {{ run(...request: Request): Answer, runAsync(...request: Request): Promise<Answer> }} Addon
 */

/** The most warnings that are remembered, so that each is given once. */
const MAX_WARNED = 256;

const platform = `${process.platform}-${process.arch}`;
const file = join(__dirname, "..", "native", `squeeze.${platform}.node`);
if (!existsSync(file)) {
  throw new Error(
    `this copy of squeeze-filter was not built for ${platform}: ` +
      "install that platform's archive, or make one with `npm pack` in bindings/node",
  );
}
/** @type {Addon} */
const addon = require(file);

/** @type {Set<string>} */
const warned = new Set();

/**
 * @param {string} operation
 * @param {unknown} options
 * @param {Content} content
 * @returns {Reply}
 */
function run(operation, options, content) {
  return accept(addon.run(operation, optionsJson(options), content));
}

/**
 * @param {string} operation
 * @param {unknown} options
 * @param {Content} content
 * @returns {Promise<Reply>}
 */
async function runAsync(operation, options, content) {
  return accept(await addon.runAsync(operation, optionsJson(options), content));
}

/** @param {Answer} answer */
function accept(answer) {
  if (answer.fault) throw errorOf[answer.fault](String(answer.output));
  for (const warning of answer.warnings) {
    if (warned.has(warning)) continue;
    if (warned.size === MAX_WARNED) warned.clear();
    warned.add(warning);
    process.emitWarning(warning, "SqueezeWarning");
  }
  return answer;
}

/**
 * Refuses the values that JSON would drop or turn into null.
 *
 * @param {unknown} options
 */
function optionsJson(options) {
  return JSON.stringify(options ?? {}, (name, /** @type {unknown} */ value) => {
    const type = typeof value;
    const isLost = type === "function" || type === "symbol" || type === "bigint";
    if (isLost || (type === "number" && !Number.isFinite(value))) {
      const what = isLost ? `a ${type}` : String(value);
      throw errorOf.Type(`${name ? `\`${name}\`` : "the options"} cannot be ${what}`);
    }
    return value;
  });
}

module.exports = { run, runAsync };
