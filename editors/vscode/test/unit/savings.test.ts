import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { readPlaces } from "../../src/core/places";
import { readSavings } from "../../src/core/savings";
import { throttled } from "../../src/core/throttle";
import { Sandbox, TEST_RUN } from "../sandbox";

test("the savings are those of gain, and are recorded where they are watched for", async () => {
  const sandbox = new Sandbox();
  assert.match((await readSavings(sandbox.program)).long, /no savings yet/);
  sandbox.shrink(TEST_RUN);
  const { short, long } = await readSavings(sandbox.program);
  const saved = Number(/"tokens_saved":(\d+)/.exec(sandbox.squeeze(["gain", "--json"]))?.[1]);
  assert.match(short, /^\d(\.\d)?K tokens saved$/);
  assert.equal(long, `squeeze has saved ${saved.toLocaleString("en")} tokens in 1 result.`);
  assert.ok(existsSync((await readPlaces(sandbox.program)).stats ?? ""));
});

test("a burst of requests makes one run at once and one later, and then none", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const job = mock.fn(() => Promise.resolve());
  const { request } = throttled(job, 1000);
  const runs = [];
  [1, 2, 3].forEach(request);
  for (const pause of [999, 1, 1000, 1000]) {
    await setImmediate();
    mock.timers.tick(pause);
    runs.push(job.mock.callCount());
  }
  request();
  assert.deepEqual([...runs, job.mock.callCount()], [1, 2, 2, 2, 3]);
});
