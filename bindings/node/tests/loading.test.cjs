"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

test("require and import give the very same exports, which are those that the types declare", async () => {
  /** @type {Record<string, unknown>} */
  const imported = await import("squeeze-filter");
  /** @type {typeof import("squeeze-filter")} */
  const declared = /** @type {typeof import("../lib/index.js")} */ (require("squeeze-filter"));
  assert.equal(Object.keys(declared).length, 11);
  for (const [name, value] of Object.entries(declared)) assert.equal(imported[name], value, name);
});

test("the middleware loads without its framework", async () => {
  const { squeezeTools } = await import("squeeze-filter/ai");
  assert.equal(require("squeeze-filter/ai").squeezeTools, squeezeTools);
});
