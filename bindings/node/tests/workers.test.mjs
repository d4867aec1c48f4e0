import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { expand } from "squeeze-filter";
import { LOG, PACKAGE, cargoLog, inEmptyHomes } from "./support.mjs";

inEmptyHomes();

/**
 * @param {string} body It has `squeeze`, `log` and `send`.
 * @param {string} log
 */
function start(body, log) {
  const script = `const { parentPort, workerData: log } = require("node:worker_threads");
    const [squeeze, send] = [require(${JSON.stringify(PACKAGE)}), (value) => parentPort.postMessage(value)];
    ${body}`;
  return new Worker(script, { eval: true, workerData: log });
}

test("several workers compress at once, and their handles expand here", async () => {
  const bodies = ["send(squeeze.compress(log))", "squeeze.compressAsync(log).then(send)"];
  const work = [...bodies, ...bodies].map(async (body, index) => {
    const log = cargoLog(5000 + index);
    const [{ handle }] = await once(start(body, log), "message");
    assert.equal(expand(handle), log);
  });
  await Promise.all(work);
});

test("a worker may be ended in the middle of its calls", async () => {
  const body = "for (let n = 0; n < 8; n++) squeeze.compressAsync(log.repeat(50)); send(0)";
  const worker = start(body, LOG);
  await once(worker, "message");
  await worker.terminate();
  const [{ handle }] = await once(start("send(squeeze.compress(log))", LOG), "message");
  assert.equal(expand(handle), LOG);
});
