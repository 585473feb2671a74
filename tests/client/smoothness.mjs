// How each client library moves a unit, in virtual time, over links that are not even.
import assert from "node:assert/strict";
import { test } from "node:test";
import { range } from "../e2e/support/wait.mjs";
import { cast, frame, identity, record, rest, teleport, walk, ZONE } from "./frames.mjs";

const [SPEED, PERIOD_MS, DRAW_MS, DELAY_MS] = [5, 50, 16, 100];
/** The clocks have nothing to do with each other. */
const BEGAN = 3_600_000;
const STRIDE = (SPEED * DRAW_MS) / 1000;

const gap = (a, b) => Math.hypot(...a.map((each, axis) => each - b[axis]));
const near = (a, b, slack = 1e-3) =>
  assert.ok(gap([a].flat(), [b].flat()) <= slack, `${a} is not ${b}`);
const strides = (poses) => poses.slice(1).map(({ at }, index) => gap(at, poses[index].at));

function dice(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

/** A unit that turns every so often. `at` is where it is, and `partAt` its motion, at a time. */
function stroll(seed, ms) {
  const random = dice(seed);
  const legs = [];
  let from = [0, 0, 0];
  for (let began = 0; began < ms; ) {
    const [duration, angle] = [30 + Math.floor(700 * random()), 7 * random()];
    const change = [Math.cos(angle), Math.sin(angle), 0].map(
      (each) => Math.round(each * SPEED * duration) / 1000,
    );
    legs.push({ began, from, duration, change });
    from = from.map((each, axis) => Math.round(1000 * (each + change[axis])) / 1000);
    began += duration;
    if (began >= ms) legs.push({ began, from, duration: Infinity, change: [0, 0, 0] });
  }
  const legAt = (time) => legs.findLast(({ began }) => began <= Math.max(time, 0));
  return {
    end: from,
    at(time) {
      const { began, from, duration, change } = legAt(time);
      return from.map((each, axis) => each + (change[axis] * Math.max(time - began, 0)) / duration);
    },
    partAt(time) {
      const { began, from, duration, change } = legAt(time);
      return duration < Infinity
        ? walk(BEGAN + began, from, duration, change)
        : rest(BEGAN + began, from);
    },
  };
}

/** A frame for each period. `arrival` gives the client's time for the zone's, or nothing to skip it. */
function sendings(path, ms, arrival) {
  return range(ms / PERIOD_MS)
    .map((index) => [arrival(index * PERIOD_MS), index * PERIOD_MS])
    .filter(([comes]) => comes !== undefined)
    .map(([comes, time]) => [comes, time, path.partAt(time)]);
}

export function defineSmoothness(replay) {
  /** Each sending is when it comes, its time, and parts. They come in order, as over TCP. */
  async function film(sent, ms, ...first) {
    const steps = [...first];
    const times = [];
    for (let time = 0, next = 0; time < ms; time += DRAW_MS) {
      steps.push(`time=${time}`);
      for (; sent[next]?.[0] <= time; next++) {
        const [, zoneTime, ...parts] = sent[next];
        const head = { sequence: next, time: BEGAN + zoneTime, zone: next ? undefined : ZONE };
        steps.push(frame(head, record(1, ...(next ? [] : [identity(10)]), ...parts)));
      }
      if (next > 0) times.push(time) && steps.push("pose");
    }
    const poses = (await replay(steps)).filter((line) => line.startsWith("pose"));
    return poses.map((line, index) => {
      const [at, latest, velocity, facing, progress] = JSON.parse(line.slice("pose ".length));
      return { time: times[index], at, latest, velocity, facing, progress };
    });
  }

  test("a unit is drawn where it was a delay ago, with that velocity and facing", async () => {
    const parts = [walk(BEGAN, [0, 0, 1], 1000, [0, 4, 2]), cast("bolt", BEGAN, BEGAN + 1000)];
    for (const delay of [DELAY_MS, 0, 300]) {
      const poses = await film(
        [[0, 0, ...parts]],
        1500,
        ...(delay === DELAY_MS ? [] : [`delay=${delay}`]),
      );
      const share = (800 - delay) / 1000;
      const { at, latest, velocity, facing, progress } = poses.find(({ time }) => time === 800);
      near([...at, ...latest], [0, 4 * share, 1 + 2 * share, 0, 3.2, 2.6]);
      near([...velocity, facing, progress], [0, 4, 2, Math.PI / 2, 0.8]);
      const last = poses.at(-1);
      assert.deepEqual([last.at, last.velocity, last.progress], [[0, 4, 3], [0, 0, 0], 1]);
      near(last.facing, Math.PI / 2);
    }
  });

  test("jitter within the delay leaves it on its course, at its own pace", async () => {
    const [path, random] = [stroll(1, 8000), dice(1)];
    const poses = await film(
      sendings(path, 9000, (time) => time + 30 * random()),
      10_000,
    );
    // A turn that is over within one period is never sent.
    const strays = poses.filter(
      ({ time, at }) => gap(at, path.at(time - DELAY_MS - 10)) > 2 * STRIDE,
    );
    assert.ok(strays.length < poses.length / 50, `${strays.length} strays`);
    const hurried = strides(poses).filter((stride) => stride > 1.05 * STRIDE);
    assert.ok(hurried.length < poses.length / 50, `${hurried.length} hurried strides`);
  });

  test("through jitter, gaps and bursts it never jumps, and comes exactly to rest", async () => {
    for (const seed of range(4)) {
      const [path, random] = [stroll(seed, 6000), dice(seed)];
      const arrival = [
        (time) => time + 300 * random(),
        (time) => (time % 400 === 0 ? time + 60 * random() : undefined),
        (time) => (time % 2000 > 1500 ? Math.ceil(time / 2000) * 2000 : time),
        (time) => time + (time > 3000 ? 0 : 350),
      ][seed];
      const poses = await film(sendings(path, 7500, arrival), 9500);
      // It makes up an error at its own speed, by a clock that may run a tenth fast.
      const longest = Math.max(...strides(poses));
      assert.ok(longest <= 2.21 * STRIDE, `a stride of ${longest / STRIDE} with seed ${seed}`);
      assert.deepEqual(poses.at(-1).at.map(Math.fround), path.end.map(Math.fround));
    }
  });

  /** The zone's clock as the client has it, by a walk of one length a second. */
  async function clockOf(arrival, sentMs, ms) {
    const path = { partAt: () => walk(BEGAN, [0, 0, 0], 1e6, [1000, 0, 0]) };
    const poses = await film(sendings(path, sentMs, arrival), ms);
    for (const [index, { at }] of poses.slice(1).entries()) assert.ok(at[0] >= poses[index].at[0]);
    return poses.map(({ time, latest }) => ({ time, zoneTime: 1000 * latest[0] }));
  }

  test("its clock follows drift either way and a slower route, and never steps back", async () => {
    for (const rate of [0.99, 1.01]) {
      const { time, zoneTime } = (await clockOf((sent) => sent * rate, 21_000, 20_000)).at(-1);
      near(zoneTime, time / rate, 25);
    }
    const slower = await clockOf((sent) => sent + (sent > 1000 ? 200 : 0), 20_000, 20_000);
    near(slower.at(-1).zoneTime, slower.at(-1).time - 200, 25);
  });

  test("stale frames after a resume barely move its clock, and a late start is made up", async () => {
    const resumed = await clockOf((sent) => (sent < 1000 ? sent : 9000), 2000, 14_000);
    for (const { time, zoneTime } of resumed) near(zoneTime, time, 25);
    const [{ time, zoneTime }] = (await clockOf((sent) => Math.max(sent, 4000), 6000, 6000)).slice(
      -1,
    );
    near(zoneTime, time, 25);
  });

  test("a small correction is blended, and a teleport or a large one is a single jump", async () => {
    const before = [0, 0, walk(BEGAN, [0, 0, 0], 200, [1, 0, 0])];
    const jumps = async (...parts) => {
      const poses = await film([before, [500, 500, ...parts]], 2000);
      return strides(poses.filter(({ time }) => time > 400)).filter((stride) => stride > 0);
    };
    const blended = await jumps(rest(BEGAN + 500, [2, 0, 0]));
    near(
      blended.reduce((sum, stride) => sum + stride),
      1,
    );
    assert.ok(Math.max(...blended) <= 1.01 * STRIDE);
    assert.deepEqual(await jumps(rest(BEGAN + 500, [2, 0, 0]), teleport(BEGAN + 500)), [1]);
    assert.deepEqual(await jumps(rest(BEGAN + 500, [21, 0, 0])), [20]);
  });
}
