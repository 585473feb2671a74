// What each client library's mirror must make of frames: written ones, and those of the server's seeds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { range } from "../e2e/support/wait.mjs";
import * as wire from "./frames.mjs";
import { readFrame } from "./library.mjs";
import { assertEventsLeadTo, assertSameSight } from "./sights.mjs";

const { answer, blow, field, frame, gone, health, identity, part, record, stat, ZONE } = wire;

const SEEDS = process.env.TICKYARD_SEEDS ?? 6;

/** The own unit 10, and a wolf 20. */
const first = (head) =>
  frame(
    { sequence: 1, zone: ZONE, ...head },
    record(1, identity(10), health(100)),
    record(2, identity(20, "wolf"), health(60)),
  );
const OPENING = [`zone ${ZONE}`, "entered 10", "entered 20"];
const hurt = (head, hp) => frame({ asks: true, ...head }, record(1, health(hp)));

const sightIn = (line) => JSON.parse(line.slice("sight ".length));

/** `replay` is as in replay.mjs. */
export function defineMirrors(replay) {
  /** The lines that follow the first frame's. */
  const after = async (...steps) => {
    const lines = await replay([first(), ...steps]);
    assert.deepEqual(lines.splice(0, OPENING.length), OPENING);
    return lines;
  };
  defineEvents(after);
  defineStreams(replay, after);
  defineBadFrames(after);

  test("it comes to equal the server's view, by frames that were delayed, reordered and lost", async () => {
    recordings ??= recordSeeds();
    assert.equal((await recordings).length, 5 * SEEDS);
    const words = new Set();
    for (const recorded of await recordings) {
      const real = recorded.at(-1).slice("sight ".length);
      const isAnswer = (line) => line.startsWith("answer");
      const steps = recorded.slice(0, -1).filter((line) => !isAnswer(line));
      const lines = await replay([...steps, "sight"]);
      assertSameSight(lines.pop().slice("sight ".length), real, 50 + latenessOfLast(steps));
      assertEventsLeadTo(lines, real);
      assert.deepEqual(lines.filter(isAnswer), recorded.filter(isAnswer));
      for (const word of lines.join(" ").split(/[ ,]/)) words.add(word);
    }
    const wanted =
      "left blow landed interrupted looks teleport state target buffs cast cooldowns stats";
    assert.deepEqual(
      wanted.split(" ").filter((word) => !words.has(word)),
      [],
    );
  });
}

/** The clock may be behind by this much, if no later frame sets it right. Zones start at time 0. */
function latenessOfLast(steps) {
  const index = steps.findLastIndex((step) => step.startsWith("frame="));
  const [comes, hex] = [steps[index - 1], steps[index]].map((step) => step.split("=")[1]);
  return comes - readFrame(Buffer.from(hex, "hex"))[0].time;
}

let recordings;

/** For each viewer of each seed: its steps and the C mirror's answers, and then its unit's sight. */
async function recordSeeds() {
  const folder = mkdtempSync(join(tmpdir(), "tickyard-views-"));
  const env = { ...process.env, TICKYARD_SEEDS: SEEDS, TICKYARD_RECORDINGS: folder };
  try {
    await promisify(execFile)(env.TICKYARD_GAME_TESTS, ["--filter", "view_seeds/*"], { env });
    const read = (name) => readFileSync(join(folder, name), "utf8").split("\n");
    return readdirSync(folder).map(read);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function defineEvents(after) {
  test("each part is kept, and its change is named, but not if it is the same", async () => {
    const cases = [
      ["motion", wire.rest(0, [1.5, -2.25, 3])],
      ["health", health(2 ** 40, 2 ** 41, 7)],
      ["state", wire.mind("chase", "")],
      ["phase", wire.mind("chase", "enragé")],
      ["target", wire.target(2n ** 64n - 2n)],
      ["buffs", wire.buffs(["burn", 2, 3000], ["aura", 1, -1])],
      ["cast", wire.cast("bolt", 0, 2000, 20)],
      ["cooldowns", wire.cooldowns(["bolt", 0, 5000], ["spent", 0, 500])],
      ["stats", stat("speed", -4.5)],
      ["teleport", wire.teleport(1)],
      ["fields", field(2, [0x10, 5])],
    ];
    const twice = cases.flatMap(([, each]) => [each, each]);
    const frames = twice.map((each, index) => frame({ sequence: 2 + index }, record(1, each)));
    const lines = await after(...frames, "time=1000", "sight");
    assert.deepEqual(sightIn(lines.pop()).units[10], {
      ...{ monster: "", state: "chase", phase: "enragé", hp: 2 ** 40, maxHp: 2 ** 41, shield: 7 },
      ...{ target: "18446744073709551614", x: 1.5, y: -2.25, height: 3 },
      buffs: [
        { name: "burn", stacks: 2, leftMs: 2000 },
        { name: "aura", stacks: 1, leftMs: -1 },
      ],
      cast: { name: "bolt", target: "20", x: 1, y: 2, leftMs: 1000 },
      cooldowns: [{ name: "bolt", leftMs: 4000 }],
      stats: { speed: -4.5 },
      looks: "1005",
    });
    assert.deepEqual(lines, [...cases.map(([name]) => `changed 10 ${name}`), "looks 10"]);
  });

  test("units enter first and leave last, so that news is of units that the game has", async () => {
    const records = [
      record(2, health(0), blow(3, -60, 4, "burn"), wire.skill("bite", 1, 1)),
      record(2, gone()),
      record(1, blow(2, -3), blow(99, 8), wire.skill("bolt", 2)),
      record(3, identity(30), field(2, [0x10, 1])),
      record(98, gone()),
      record(97, health(1)),
    ];
    assert.deepEqual(await after(frame({ sequence: 2 }, ...records)), [
      "entered 30",
      "changed 20 health",
      "blow 20 30 -60 4 burn",
      "skill 20 bite 10 interrupted",
      "blow 10 20 -3 0 ",
      "blow 10 0 8 0 ",
      "skill 10 bolt 20 landed",
      "looks 30",
      "left 20",
    ]);
  });

  test("a field that is cleared, or is another message's, is no part of the message", async () => {
    const lines = await after(
      frame({ sequence: 2 }, record(1, field(1, "\x0a\x01A"), field(2, [0x10, 5]))),
      "sight",
      frame({ sequence: 3 }, record(1, field(1, "\x0a\x01B", 3001))),
      frame({ sequence: 4 }, record(1, field(1, []))),
      "sight",
    );
    const brief = (line) => (/^sight/.test(line) ? sightIn(line).units[10].looks.length / 2 : line);
    const changed = "changed 10 fields";
    assert.deepEqual(lines.map(brief), [changed, "looks 10", 5, changed, changed, "looks 10", 2]);
  });

  test("a fresh frame of the same zone keeps the units that come again, with only what it has", async () => {
    const extras = [wire.buffs(["burn", 1, -1]), stat("mana", 1), field(2, [0x10, 5])];
    const lines = await after(
      frame({ sequence: 2 }, record(1, ...extras), record(3, identity(30), health(5))),
      frame(
        { stream: 4, sequence: 1, zone: ZONE, own: 7 },
        record(7, identity(30), health(5)),
        record(2, identity(10), health(100)),
        record(1, identity(40)),
      ),
      frame({ stream: 4, sequence: 2 }, record(2, gone()), record(8, identity(10), health(99))),
      "sight",
    );
    const { own, units } = sightIn(lines.pop());
    assert.deepEqual(lines.slice(3), [
      "entered 40",
      "changed 30 own",
      "changed 10 buffs,fields,own,stats",
      "looks 10",
      "left 20",
      "changed 10 health",
    ]);
    assert.deepEqual([own, units[10].buffs, units[10].stats, units[10].looks], ["30", [], {}, ""]);
  });

  test("in another zone, and at the view's end, all leave before the zone changes", async () => {
    const lines = await after(first({ sequence: 5, zone: 88 }), frame({ sequence: 9, ends: true }));
    const leaving = ["left 10", "left 20"];
    const order = lines.map((line) => line.replace(/left .*/, "left"));
    assert.deepEqual(order, [
      "left",
      "left",
      "zone 88",
      ...OPENING.slice(1),
      "left",
      "left",
      "zone 0",
    ]);
    assert.deepEqual([lines.slice(0, 2).sort(), lines.slice(5, 7).sort()], [leaving, leaving]);
  });
}

function defineStreams(replay, after) {
  test("it takes only the next frame of its stream, or a later fresh one, and says so", async () => {
    const lines = await after(
      hurt({ sequence: 2 }, 90),
      hurt({ sequence: 2 }, 80),
      hurt({ sequence: 3, stream: 8 }, 70),
      frame({ sequence: 3, stream: 8, ends: true }),
      frame({ sequence: 1, ends: true }),
      first({ sequence: 2, asks: true }),
      hurt({ sequence: 4 }, 60),
      "resume",
      first({ sequence: 6 }),
      "resume",
    );
    assert.deepEqual(lines, [
      ...[answer(2, 1), "changed 10 health", answer(2, 0), answer(3, 0, 8), answer(2, 0)],
      ...[answer(4, 0), answer(4, 0), "changed 10 health", answer(6, 1)],
    ]);
  });

  test("it starts only with a fresh frame, and follows a sequence that wraps", async () => {
    const last = 2 ** 32 - 1;
    const steps = ["resume", hurt({ sequence: 1, stream: 0 }, 1), first({ sequence: last })];
    assert.deepEqual(await replay([...steps, hurt({ sequence: 0 }, 90)]), [
      ...[answer(1, 0, 0), ...OPENING, answer(0, 1), "changed 10 health"],
    ]);
  });

  test("what a later server may add is skipped", async () => {
    const longer = part(4, [90, 100, 0, 12345].map(wire.number));
    const lines = await after(
      frame({ sequence: 2 }, record(1, part(300, Buffer.alloc(9)), longer)),
    );
    assert.deepEqual(lines, ["changed 10 health"]);
  });
}

function defineBadFrames(after) {
  test("a frame that does not parse changes nothing, and only a fresh one is then taken", async () => {
    for (const bad of [
      record(2, health(1)).subarray(0, -1),
      record(0, health(1)),
      record(2, part(4, wire.number(1))),
      record(2, part(4, Buffer.alloc(11, 0x80), Buffer.alloc(3))),
      Buffer.concat([2, 4, 2n ** 63n].map(wire.number)),
      record(2, wire.mind("x".repeat(256), "")),
      record(2, wire.buffs(...range(33).map(() => ["a", 1, -1]))),
      record(2, wire.cooldowns(...range(65).map(() => ["a", 1, 2]))),
      Buffer.concat(range(65_537).map(() => record(2))),
    ]) {
      const lines = await after(
        frame({ sequence: 2, asks: true }, record(1, health(1)), bad),
        frame({ sequence: 3, zone: 88 }, bad),
        hurt({ sequence: 2 }, 1),
        first({ sequence: 4, asks: true }),
      );
      assert.deepEqual(lines, [answer(2, 0), answer(2, 0), answer(4, 1)]);
    }
    assert.deepEqual(await after("frame=", "frame=0209", hurt({ sequence: 2 }, 1)), [answer(2, 0)]);
  });

  test("a unit's stats and fields are bounded, and the server is told", async () => {
    for (const many of [
      range(257).map((index) => stat(`s${index}`, 1)),
      range(257).map((index) => field(index, [1], 3001)),
      range(3).map((index) => field(index, Buffer.alloc(12_000), 3001)),
    ]) {
      const [said] = await after(frame({ sequence: 2, asks: true }, record(1, ...many)));
      assert.equal(said, answer(2, 0));
    }
  });

  test("no damaged frame throws, or has the events disagree with the mirror", async () => {
    const parts = [wire.walk(5, [1, 2, 3], 900, [4, 5, 6]), wire.cast("b", 1, 9), stat("s", 1)];
    const good = (sequence) =>
      frame(
        { sequence, zone: ZONE },
        record(1, identity(10), ...parts, blow(2, -1), wire.buffs(["a", 1, 7])),
        record(2, identity(11), field(1, [8, 1]), wire.skill("b", 1)),
        record(2, gone()),
        record(3, identity(12)),
      );
    const size = (good(1000).length - "frame=".length) / 2;
    const damaged = range(size * 6).map((index) => {
      const bytes = Buffer.from(good(1000 + index).split("=")[1], "hex");
      // The stream is another each time, so that a sequence which is damaged bars no later frame.
      bytes[1] = index % 100;
      bytes[index % size] = [0, 1, 2, 10, 0x7f, 0xff][Math.floor(index / size)];
      return `frame=${bytes.toString("hex")}`;
    });
    const lines = await after(...damaged, first({ stream: 101 }), "sight");
    assertEventsLeadTo([...OPENING, ...lines], lines.at(-1).slice("sight ".length));
    assert.ok(lines.length > size);
  });
}
