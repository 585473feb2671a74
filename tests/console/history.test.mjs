// The page's arithmetic: how it follows the server's history, and makes rates and percentiles.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

// Unlike import, require finds the build's packages through NODE_PATH.
const { transformSync } = createRequire(import.meta.url)("esbuild");

function importFromPage(name) {
  const source = readFileSync(new URL(`../../web/console/${name}`, import.meta.url), "utf8");
  const { code } = transformSync(source, { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

const { catchUp, combine, HISTORY_SECONDS } = await importFromPage("history.ts");
const { byPowerOfTwo, percentile, rate, secondsBetween } = await importFromPage("figures.ts");

/** Reads from a server that has a sample at each of `seconds`. */
function serverWith(seconds, { started_unix_ms = 1000, pageSize = 1000 } = {}) {
  return async (sinceMs = -1) => {
    const later = seconds.filter((second) => second * 1000 > sinceMs);
    const samples = later.slice(0, pageSize).map((second) => ({
      uptime_ms: second * 1000,
      cores: [{ timers: second }, { timers: 3 * second }],
    }));
    return { started_unix_ms, interval_ms: 1000, has_more: later.length > pageSize, samples };
  };
}

const series = ({ samples }, how = "sum") => samples.map((each) => combine(each, "timers", how));

test("every page is read, and later only what is new is added", async () => {
  const first = await catchUp(null, serverWith([1, 2, 3], { pageSize: 2 }));
  assert.deepEqual(series(first), [4, 8, 12]);
  const second = await catchUp(first, serverWith([2, 3, 4]));
  assert.deepEqual(series(second, "mean"), [2, 4, 6, 8]);
  assert.deepEqual(series(second, "max"), [3, 6, 9, 12]);
});

test("after a restart the new run is read from its beginning, and the old is dropped", async () => {
  const old = await catchUp(null, serverWith([4, 5]));
  const history = await catchUp(old, serverWith([1, 2], { started_unix_ms: 9000 }));
  assert.deepEqual(series(history), [4, 8]);
});

test("no line is drawn across a time with no samples", async () => {
  assert.deepEqual(series(await catchUp(null, serverWith([1, 2, 30]))), [4, 8, null, 120]);
});

test("the history is bounded", async () => {
  const { samples } = await catchUp(null, serverWith([...Array(2000).keys()]));
  assert.equal(samples.at(-1).uptimeMs, 1_999_000);
  assert.equal(samples.at(-1).time - samples[0].time, HISTORY_SECONDS);
});

test("a rate goes by the server's clock, and needs two readings of one run", () => {
  const at = (uptime_ms, started_unix_ms = 1) => ({ started_unix_ms, uptime_ms });
  assert.equal(rate(100, 150, secondsBetween(at(1000), at(1500))), 100);
  assert.equal(rate(100, 150, secondsBetween(at(1000), at(1500, 2))), null);
  assert.equal(rate(undefined, 150, secondsBetween(null, at(1500))), null);
});

test("the buckets of several cores make one histogram", () => {
  const bucket = (max_ns, count) => ({ max_ns, count });
  const buckets = [bucket(2047, 50), bucket(16_000, 1), bucket(1500, 49)];
  assert.deepEqual(
    [0.49, 0.99, 1].map((share) => percentile(buckets, share)),
    [1500, 2047, 16_000],
  );
  assert.equal(percentile([], 0.5), null);
  const merged = [bucket(2048, 99), bucket(4096, 0), bucket(8192, 0), bucket(16_384, 1)];
  assert.deepEqual(byPowerOfTwo(buckets), merged);
});
