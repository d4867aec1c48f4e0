// Times the case that run.py sends, and prints the medians of `compress` and `compressAsync` in ms.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** @type {typeof import("../../bindings/node/types/index.js")} */
const squeeze = createRequire(join(process.argv[2], "package.json"))("squeeze-filter");
/** @type {{ text: string, options: object, is_shrunk: boolean, calls: number, warm_up: number }} */
const task = JSON.parse(readFileSync(0, "utf8"));

const medians = [];
for (const compress of [squeeze.compress, squeeze.compressAsync]) {
  const times = [];
  for (let number = 0; number < task.warm_up + task.calls; number++) {
    const text = task.text.replace("{n}", `${compress.name} ${number}`);
    const start = performance.now();
    const { handle } = await compress(text, task.options);
    times.push(performance.now() - start);
    assert.equal(handle !== null, task.is_shrunk);
  }
  medians.push(times.slice(task.warm_up).sort((one, other) => one - other)[task.calls >> 1]);
}
console.log(JSON.stringify(medians));
