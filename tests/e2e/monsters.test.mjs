// What monsters do, under each of the four drives. Times are in milliseconds.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { fairFights } from "./monsters/fair.mjs";
import { arenaWith } from "./support/arena.mjs";
import { Command, complaintOf } from "./support/command.mjs";
import { eventsOf, scenarioFile } from "./support/scenario.mjs";
import { range } from "./support/wait.mjs";

const BUFFS = [
  { name: "stun", duration_ms: 3000, tags: "stun" },
  { name: "root", duration_ms: 3000, tags: "root" },
  { name: "slow", duration_ms: 30000, modifiers: "speed-50%" },
  { name: "curse", duration_ms: 20000 },
  { name: "hide", modifiers: "damage+5" },
];

const threat = (t, from, amount, to = "m") => ({ t, do: "threat", from, to, amount });
const damage = (t, from, amount, to = "m") => ({ t, do: "damage", from, to, amount });
const move = (t, unit, x, y = 0) => ({ t, do: "move", unit, at: [x, y] });
const apply = (t, buff) => ({ t, do: "apply", buff, to: "m" });
const explain = (t, unit = "m") => ({ t, do: "explain", unit });
const hp = (t) => ({ t, do: "stat", unit: "m", stat: "hp" });

const gaps = (times) => times.slice(1).map((time, i) => time - times[i]);
const away = ({ x, y }) => Math.hypot(x, y);

function assertBetween(value, least, most) {
  assert.ok(value >= least && value <= most, `${value} is not from ${least} to ${most}`);
}

function assertCadence(hits) {
  for (const gap of gaps(hits)) assertBetween(gap, 1500, 1600);
}

for (const drive of ["managed", "self", "event", "hybrid"]) {
  /** The monster "m" has its home at the origin. `players` gives each one's place. */
  async function play(t, players, steps, { row = {}, more = [], ...rest } = {}) {
    const stats = { hp: 100000, speed: 4 };
    const story = {
      seed: 1,
      until_ms: 20000,
      buffs: BUFFS,
      monsters: [{ name: "wolf", wander_radius: 0, drive, ...row }],
      units: [
        { id: "m", monster: "wolf" },
        ...more,
        ...Object.entries(players).map(([id, at]) => ({ id, at, stats })),
      ],
      steps,
      ...rest,
    };
    const events = await eventsOf(t, scenarioFile(t, story));
    const all = (event, unit = "m") =>
      events.filter((each) => each.event === event && each.unit === unit);
    const each = (event, field, unit) => all(event, unit).map((one) => one[field]);
    return {
      events,
      all,
      each,
      states: each("state", "state").slice(1),
      hits: each("hit", "t"),
      targets: each("target", "target"),
    };
  }
  const BLIND = { row: { sight_threat: 0 } };
  const FIGHT = ["chase", "attack", "return", "idle"];

  describe(`a monster with the drive ${drive}`, { concurrency: 2 }, () => {
    fairFights(play);

    test("chases, hits five times, and goes home", async (t) => {
      for (const seed of range(5)) {
        const steps = [
          threat(0, "p", 50),
          move(3000, "p", 1, 1),
          threat(3000, "p", 20),
          move(7500, "p", 20, 20),
        ];
        const { states, hits, all } = await play(t, { p: [3, 2] }, steps, { seed });
        assert.deepEqual(states, FIGHT);
        assert.equal(away(all("state").at(-1)), 0);
        assert.equal(hits.length, 5);
        assertBetween(hits[0], 400, 900);
        assertCadence(hits);
      }
    });

    test("stays idle at a sighting, and fights when provoked", async (t) => {
      for (const seed of range(5)) {
        const steps = [
          explain(999),
          threat(1000, "p", 50),
          move(3000, "p", 1, 1),
          move(5500, "p", 20, 20),
        ];
        const { states, hits, each } = await play(t, { p: [3, 2] }, steps, { seed });
        assert.deepEqual(each("threat", "table"), [[{ foe: "p", threat: 5, needs: 10 }]]);
        assert.deepEqual(states, FIGHT);
        assert.equal(hits.length, 3);
        assertBetween(hits[0], 1400, 1900);
      }
    });

    test("runs and hits at the same rate when its target moves 1,000 times a second", async (t) => {
      const jitter = range(10000).map((i) => move(i, "p", 9, (i % 2) / 100));
      for (const steps of [[], jitter]) {
        const { hits, all, each } = await play(t, { p: [9, 0] }, [threat(0, "p", 50), ...steps], {
          until_ms: 10000,
        });
        const [, chase, attack] = all("state");
        assertBetween(attack.t - chase.t, 1750, 2000);
        assert.equal(Math.max(...each("moved", "speed")), 4);
        assert.equal(hits.length, 6);
        assertCadence(hits);
      }
    });

    test("keeps its cooldown when the target steps out of range and back", async (t) => {
      const { hits, states } = await play(t, { p: [1, 0] }, [
        threat(0, "p", 50),
        move(400, "p", 5),
        move(700, "p", 1),
      ]);
      assert.deepEqual(states, ["chase", "attack", "chase", "attack"]);
      assertCadence(hits);
    });

    test("turns to the next target or goes home when one leaves or dies, in any state", async (t) => {
      for (const at of [300, 3000]) {
        for (const end of [{ t: at, do: "leave", unit: "a" }, damage(at, "b", 100000, "a")]) {
          const alone = await play(t, { a: [7, 0], b: [50, 0] }, [threat(0, "a", 50), end]);
          assert.deepEqual(alone.states.slice(-2), ["return", "idle"]);
          assert.ok(alone.hits.every((time) => time <= at));
          const { targets, all } = await play(t, { a: [7, 0], b: [1, 1] }, [
            threat(0, "a", 50),
            threat(0, "b", 20),
            end,
          ]);
          assert.deepEqual(targets, ["a", "b"]);
          assert.deepEqual(
            [
              ...new Set(
                all("hit")
                  .filter((hit) => hit.t > at)
                  .map((hit) => hit.target),
              ),
            ],
            ["b"],
          );
        }
      }
    });

    test("drops only the foe that passes chase_range", async (t) => {
      const steps = [threat(0, "a", 500), threat(0, "b", 20), move(1000, "a", 15), explain(1000)];
      const { targets, states, each } = await play(t, { a: [1, 0], b: [0, 1] }, steps);
      assert.deepEqual(targets, ["a", "b"]);
      assert.deepEqual(each("threat", "table"), [[{ foe: "b", threat: 25, needs: 0 }]]);
      assert.ok(!states.includes("return"));
    });

    test("gives up past leash_range on a target that keeps just ahead", async (t) => {
      const { states, all, hits } = await play(t, { p: [5, 0] }, [
        threat(0, "p", 50),
        { t: 0, do: "walk", unit: "p", at: [200, 0] },
      ]);
      assert.deepEqual(states, ["chase", "return", "idle"]);
      assertBetween(away(all("state")[2]), 30, 31);
      assert.deepEqual(hits, []);
    });

    test("can't be hurt or provoked on its way home, heals there, and fights again", async (t) => {
      const steps = [
        damage(0, "p", 60),
        move(4000, "p", 50),
        move(4500, "p", 8),
        damage(4500, "p", 30),
        threat(4500, "p", 99),
        hp(4500),
        hp(9000),
        damage(9000, "p", 30),
      ];
      const { states, each } = await play(t, { p: [9, 0] }, steps);
      assert.deepEqual(each("stat", "value"), [40, 100]);
      assert.deepEqual(states, [...FIGHT, "chase", "attack"]);
      assert.deepEqual(each("target", "t"), [0, 4000, 9000]);
    });

    test("changes its target past 110% nearby, and past 130% from afar", async (t) => {
      for (const [place, tie, reason] of [
        [[0, 1], 1100, "overtook_near"],
        [[0, 7], 1300, "overtook_far"],
      ]) {
        const steps = [threat(0, "a", 1000), threat(0, "b", tie), threat(2000, "b", 1)];
        const { all } = await play(t, { a: [1, 0], b: place }, steps, BLIND);
        assert.deepEqual(
          all("target").map((one) => [one.t, one.target, one.reason]),
          [
            [0, "a", "highest"],
            [2000, "b", reason],
          ],
        );
      }
      const steps = [threat(0, "a", 1000), threat(1000, "far", 1250), threat(1000, "near", 1150)];
      assert.deepEqual(
        (await play(t, { a: [1, 0], far: [0, 7], near: [0, 1] }, steps, BLIND)).targets,
        ["a", "near"],
      );
    });

    test("takes the earlier of equals", async (t) => {
      const steps = [
        threat(0, "a", 90),
        threat(0, "c", 50),
        threat(0, "b", 50),
        { t: 1000, do: "leave", unit: "a" },
      ];
      assert.deepEqual((await play(t, { a: [1, 0], b: [1, 0], c: [1, 0] }, steps, BLIND)).targets, [
        "a",
        "c",
      ]);
    });

    test("stays with a taunter, unless it is overtaken by the time the taunt ends", async (t) => {
      const steps = [
        threat(0, "a", 2000),
        threat(0, "b", 1000),
        { t: 1000, do: "taunt", from: "b", to: "m", ms: 3000 },
      ];
      const kept = await play(t, { a: [1, 0], b: [0, 1] }, [...steps, explain(9000)], BLIND);
      assert.deepEqual(kept.targets, ["a", "b"]);
      assert.deepEqual(
        kept.all("threat").map(({ why, table }) => [why, table[1].threat]),
        [["it taunted", 2000]],
      );
      const lost = await play(
        t,
        { a: [1, 0], b: [0, 1] },
        [...steps, threat(2000, "a", 500)],
        BLIND,
      );
      assert.deepEqual(lost.targets, ["a", "b", "a"]);
      assertBetween(lost.each("target", "t")[2], 4000, 4100);
    });

    test("takes threat from damage, and a share of that from healing", async (t) => {
      const ids = ["m", "n", "o"];
      const steps = [
        damage(0, null, 5000, "p"),
        ...ids.map((id) => damage(0, "p", 40, id)),
        { t: 0, do: "heal", from: "h", to: "p", amount: 600 },
        ...ids.map((id) => explain(0, id)),
      ];
      const more = ["n", "o", "bystander"].map((id) => ({ id, monster: "wolf" }));
      const { each } = await play(t, { p: [3, 0], h: [0, 6] }, steps, { ...BLIND, more });
      for (const id of ids)
        assert.deepEqual(
          each("threat", "table", id)[0].map((entry) => entry.threat),
          [40, 100],
        );
    });

    test("does nothing while stunned, stays put while rooted, and is slowed", async (t) => {
      const firstHit = async (x, buff) =>
        (await play(t, { p: [x, 0] }, [apply(0, buff), threat(0, "p", 50)])).hits[0];
      assertBetween(await firstHit(1, "stun"), 3000, 3200);
      assertBetween(await firstHit(1, "root"), 0, 200);
      assertBetween(await firstHit(6, "root"), 4000, 4300);
      assertBetween(await firstHit(6, "slow"), 2000, 2500);
      const { hits } = await play(t, { p: [6, 0] }, [threat(0, "p", 50), apply(500, "stun")]);
      assertBetween(hits[0], 4000, 4500);
    });

    test("wanders for an hour, at its speed and within its radius", async (t) => {
      const row = { wander_radius: 3, sight_threat: 0 };
      const { all } = await play(t, { p: [4, 0] }, [], { row, until_ms: 3600000 });
      const moves = all("moved");
      assert.ok(moves.at(-1).t > 3590000 && Math.max(...gaps(moves.map((one) => one.t))) < 5100);
      moves.slice(1).forEach((now, i) => {
        assertBetween(away(now), 0, 3.001);
        const length = Math.hypot(now.x - moves[i].x, now.y - moves[i].y);
        assertBetween(length - (moves[i].speed * (now.t - moves[i].t)) / 1000, -0.01, 0.01);
      });
    });

    test("wakes when it spawns beside a player who stands still", async (t) => {
      const units = [
        { id: "p", at: [2, 0] },
        { id: "m", monster: "wolf" },
      ];
      const { each, hits } = await play(t, {}, [], { units, row: { sight_threat: 10 } });
      assert.deepEqual(each("woke", "t"), [0]);
      assert.ok(hits.length > 0);
    });

    test("sleeps once it has been alone for a while, but not in a fight or on its way home", async (t) => {
      const alone = await play(t, { p: [5, 0] }, [apply(0, "curse"), move(1000, "p", 50)]);
      assert.deepEqual(
        [alone.each("slept", "t"), alone.each("buff_ended", "t")],
        [[6000], [20000]],
      );
      const row = { sight_range: 1, speed: 0.5 };
      const { all, each } = await play(
        t,
        { p: [9, 0] },
        [threat(0, "p", 50), move(20000, "p", 50)],
        { row, until_ms: 60000 },
      );
      assert.deepEqual(each("slept", "t"), [all("state").at(-1).t + 5000]);
      assertBetween(all("state").at(-1).t, 34000, 35000);
    });

    test("sees with a margin", async (t) => {
      const steps = [39, 44, 46].map((x, i) => move(1000 * (i + 1), "p", x));
      const { each } = await play(t, { p: [41, 0] }, steps, {
        row: { sight_range: 40 },
        zone: { sight_margin: 5 },
      });
      assert.deepEqual(
        [each("enter", "t"), each("leave", "t"), each("leave", "other")],
        [[1000], [3000], ["p"]],
      );
    });

    test("dies once, forgets its foes, and respawns at home if its row says so", async (t) => {
      const steps = [
        threat(0, "p", 50),
        damage(3000, "p", 100),
        damage(3000, "p", 100),
        explain(3000),
        hp(9000),
      ];
      const gone = await play(t, { p: [7, 0] }, steps);
      assert.deepEqual(
        [gone.each("died", "killer"), gone.each("threat", "table"), gone.states.at(-1)],
        [["p"], [[]], "dead"],
      );
      assert.ok(gone.hits.every((time) => time <= 3000));
      const { all, each } = await play(t, { p: [7, 0] }, steps, {
        row: { respawn_ms: 5000, buffs: "hide" },
      });
      const { t: time, state, x } = all("state").at(-1);
      assert.deepEqual([time, state, x, each("stat", "value")], [8000, "idle", 0, [100]]);
      assert.deepEqual([each("buff_applied", "t"), each("hit", "amount")[0]], [[0, 8000], 15]);
    });

    test("with the example's brain patrols, casts its skills, hits and flees", async (t) => {
      const row = {
        brain: "caster",
        states: "flee",
        route: "4 0|4 4",
        skills: "curse|slow",
        attack_range: 9,
        sight_range: 20,
        sight_threat: 0,
      };
      const steps = [threat(20000, "p", 50), damage(25000, "p", 80)];
      const { all, each, states } = await play(t, { p: [0, 1] }, steps, {
        row,
        modules: ["caster"],
        until_ms: 40000,
      });
      const rests = all("state").filter((one) => one.state === "idle");
      assert.deepEqual(
        rests.slice(0, 4).map(({ x, y }) => [x, y]),
        [
          [0, 0],
          [4, 0],
          [4, 4],
          [4, 0],
        ],
      );
      assert.deepEqual(each("cast", "buff"), ["curse", "slow"]);
      assert.equal(all("hit").length, 2);
      assert.deepEqual(states.slice(states.indexOf("chase")).slice(0, 5), [
        "chase",
        "cast",
        "flee",
        "return",
        "idle",
      ]);
    });

    test("gives one trace for one seed", async (t) => {
      const trace = async (seed) =>
        (await play(t, { p: [4, 0] }, [], { seed, row: { wander_radius: 3 } })).events;
      assert.deepEqual(await trace(7), await trace(7));
      assert.notDeepEqual(await trace(7), await trace(8));
    });
  });
}

test("the arena's ogre slows its foe, goes into a frenzy at half its hp, and calms at home", async (t) => {
  const tables = join(dirname(arenaWith(t, {})), "tables");
  const path = scenarioFile(t, {
    modules: ["caster", "ogre"],
    buffs: join(tables, "buffs.csv"),
    monsters: join(tables, "monsters.csv"),
    unit_skills: join(tables, "unit_skills.csv"),
    units: [
      { id: "p", at: [2, 0], stats: { hp: 1000 } },
      { id: "m", monster: "ogre" },
    ],
    steps: [damage(3000, "p", 450), damage(5000, "p", 1), move(11000, "p", 100), hp(12000)],
    until_ms: 20000,
  });
  await new Command(t, ["check", path]).exits(0);
  const events = await eventsOf(t, path);
  const each = (event, field) => events.filter((one) => one.event === event).map(field);
  assert.deepEqual(each("cast", (one) => one.buff).join(" "), "chill frenzy daze");
  assert.match(
    each("state", (one) => one.state).join(" "),
    /^idle chase attack roar chase attack rampage chase return idle wander/,
  );
  const losses = each("damaged", (one) => `${one.unit}${one.amount}`);
  assert.equal(losses.join(" "), "p38 m450 m1 p2 p38 p38");
  assert.ok(each("buff_ended", (one) => `${one.buff} ${one.reason}`).includes("frenzy reset"));
  assert.deepEqual(
    each("stat", (one) => one.value),
    [900],
  );
});

test("a place that is not finite or is outside the zone is refused", async (t) => {
  const path = scenarioFile(
    t,
    `{"zone": {"half_size": 10}, "units": [{"id": "p", "at": [11, 0]}],
    "steps": [{"t": 0, "do": "move", "unit": "p", "at": [0, 1e999]},
      {"t": 0, "do": "threat", "from": "p", "to": "p", "amount": 1}]}`,
  );
  const said = await complaintOf(t, 2, ["sim", path]);
  assert.match(
    said,
    /:1: at: \[11, 0] is outside the zone, whose half_size is 10\n.*:2: at: \[0, 1e999] is outside/,
  );
  assert.match(said, /:3: this step is for a monster, and "p" is a player/);
});

test("a weaker application never weakens a buff", async (t) => {
  for (const refresh of ["reset", "restart", "pandemic"]) {
    const buffs = [
      { name: "ward", effect: "shield", refresh },
      { name: "burn", duration_ms: 6000, period_ms: 2000, effect: "damage", amount: 9, refresh },
    ].map((row) => ({ amount: 1, ...row }));
    const cast = (time, from, buff, more) => ({
      t: time,
      do: "apply",
      from,
      to: "u",
      buff,
      ...more,
    });
    const steps = [
      cast(0, "master", "burn"),
      cast(500, "novice", "burn", { duration_ms: 500 }),
      cast(1000, "novice", "burn", { duration_ms: 500, amount: 2 }),
      cast(7000, "master", "ward", { amount: 500 }),
      cast(7000, "novice", "ward", { amount: 20 }),
      damage(7000, null, 490, "u"),
      cast(7000, "novice", "ward", { amount: 20 }),
      damage(7000, null, 30, "u"),
    ];
    const units = ["u", "master", "novice"].map((id) => ({ id }));
    const events = await eventsOf(t, scenarioFile(t, { buffs, units, steps }));
    assert.deepEqual(
      events
        .filter(({ event }) => event === "damaged")
        .map((one) => [one.t, one.source, one.amount, one.absorbed]),
      [
        ...[2000, 4000, 6000].map((time) => [time, "master", 9, 0]),
        [7000, null, 0, 490],
        [7000, null, 10, 20],
      ],
    );
  }
});
