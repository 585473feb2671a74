// How the page turns readings into the series that it draws.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

// Unlike import, require finds the build's packages through NODE_PATH.
const { transformSync } = createRequire(import.meta.url)("esbuild");
const source = readFileSync(new URL("../../web/console/history.ts", import.meta.url), "utf8");
const { code } = transformSync(source, { loader: "ts" });
const { EMPTY_HISTORY, HISTORY_SECONDS, interrupt, record, total } = await import(
  `data:text/javascript,${encodeURIComponent(code)}`
);

function reading(uptime_ms, counts, started_unix_ms = 1) {
  const cores = counts.map((messages, index) => ({ index, messages }));
  return { started_unix_ms, uptime_ms, cores };
}

const rates = ({ samples }) => samples.map((sample) => total(sample, "message_rate"));
const gaps = ({ samples }) => samples.filter((sample) => sample.cores.length === 0).length;
const begun = record(EMPTY_HISTORY, reading(1000, [100, 200]), 50);

test("a rate needs two readings, and goes by the server's clock", () => {
  const history = record(begun, reading(1500, [110, 240]), 53);
  assert.deepEqual([rates(history), gaps(history)], [[null, 100], 0]);
});

test("a restart leaves a gap, not a negative rate", () => {
  const restarted = record(begun, reading(1200, [5], 2), 52);
  const history = record(restarted, reading(2200, [12], 2), 53);
  assert.deepEqual([rates(history), gaps(history)], [[null, null, null, 7], 1]);
});

test("no line is drawn across a failed poll or a long pause", () => {
  assert.equal(gaps(record(interrupt(begun), reading(3000, [300, 400]), 52)), 1);
  assert.equal(gaps(record(begun, reading(61_000, [300, 400]), 110)), 1);
});

test("samples stay in order when the clock is set back", () => {
  const { samples } = record(begun, reading(2000, [300, 400]), 20);
  assert.deepEqual(
    samples.map((sample) => sample.time),
    [20],
  );
});

test("the history is bounded, however fast readings come", () => {
  for (const interval of [1, 0.001]) {
    let history = EMPTY_HISTORY;
    for (let i = 1; i <= 2000; i++) history = record(history, reading(i, [i]), i * interval);
    assert.ok(history.samples.length <= 2 * HISTORY_SECONDS);
    assert.ok(history.samples.at(-1).time - history.samples[0].time <= HISTORY_SECONDS);
  }
});
