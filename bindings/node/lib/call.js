"use strict";

const { run, runAsync } = require("./native.js");

/** One call to one of an agent's tools, in no framework's terms. */
class Call {
  #options;
  #call;

  /**
   * @param {unknown} options The middleware's.
   * @param {string} tool
   * @param {unknown} input
   */
  constructor(options, tool, input) {
    this.#options = options;
    this.#call = { tool, input };
  }

  /** Throws if the call would save a placeholder or a marker. The message is for the model. */
  check() {
    const objection = String(run("check_call", this.#options, this.#json({})).output);
    if (objection) throw new Error(objection);
  }

  /**
   * The texts of its result as the model is sent them. They share one budget.
   *
   * @param {string[]} texts
   * @param {{ hasFailed?: boolean, onlyMask?: boolean }} [about]
   * @returns {Promise<string[]>}
   */
  async shrink(texts, { hasFailed = false, onlyMask = false } = {}) {
    const result = { texts, exit_code: hasFailed ? 1 : null, only_mask: onlyMask };
    const { output } = await runAsync("shrink_result", this.#options, this.#json(result));
    return JSON.parse(String(output));
  }

  /**
   * A string, or what can be written as JSON. If it loses nothing, it is the same value.
   *
   * @param {unknown} value
   * @param {{ hasFailed?: boolean, onlyMask?: boolean }} [about]
   * @returns {Promise<unknown>}
   */
  async shrinkValue(value, about) {
    const written = typeof value === "string" ? value : JSON.stringify(value);
    if (written === undefined) return value;
    const [sent] = await this.shrink([written], about);
    if (sent === written) return value;
    try {
      return typeof value === "string" ? sent : JSON.parse(sent);
    } catch {
      return sent;
    }
  }

  /**
   * What to throw for `error`: itself, unless its message must change and cannot.
   *
   * @param {unknown} error
   */
  async shrinkError(error) {
    if (!(error instanceof Error)) return this.shrinkValue(error, { hasFailed: true });
    const isPlain = String(error) === `${error.name}: ${error.message}`;
    const message = isPlain ? String(error.message) : `${error}`;
    const texts = message.includes(error.message) ? [message] : [message, String(error.message)];
    const sent = await this.shrink(texts, { hasFailed: true });
    if (sent.every((text, index) => text === texts[index])) return error;
    if (isPlain && reword(error, sent[0])) return error;
    return Object.assign(new Error(sent.join("\n"), { cause: error }), { name: error.name });
  }

  /** @param {object} result */
  #json(result) {
    // A schema may have turned an argument into a bigint.
    return JSON.stringify({ ...this.#call, ...result }, (_, value) =>
      typeof value === "bigint" ? String(value) : value,
    );
  }
}

/**
 * Changes an error's message in place, so that it keeps its class and fields, if that works.
 *
 * @param {Error} error
 * @param {string} message
 */
function reword(error, message) {
  const stack = String(error.stack).replace(error.message, () => message);
  const set = (/** @type {string} */ key, /** @type {string} */ value) =>
    Reflect.defineProperty(error, key, { value, writable: true, configurable: true });
  return (
    set("message", message) && set("stack", stack) && `${error}` === `${error.name}: ${message}`
  );
}

module.exports = { Call };
