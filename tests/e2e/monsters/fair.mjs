// Nobody hurts a monster without risk, and a fight leaves no mark on it.
import assert from "node:assert/strict";
import { test } from "node:test";

const buffs = [
  { name: "rot", duration_ms: 60000, period_ms: 3000, effect: "damage", amount: 40 },
  { name: "brand", modifiers: "damage-1", survives_death: true },
  { name: "chill", duration_ms: 5000, modifiers: "speed*0.5" },
  { name: "mire", duration_ms: 5000, modifiers: "speed=0" },
  { name: "vines", duration_ms: 5000, tags: "root", diminish: "hold" },
  { name: "daze", duration_ms: 5000, tags: "stun" },
  { name: "sleep", duration_ms: 9000, tags: "stun", ends_on_damage: true },
  { name: "fury", modifiers: "damage+50%" },
  { name: "elite", modifiers: "max_hp+100" },
  { name: "shell", effect: "shield", amount: 50 },
  { name: "hide", modifiers: "armour+5", dispel: "magic" },
];

const hit = (t, from, amount) => ({ t, do: "damage", from, to: "m", amount });
const cast = (t, from, buff) => ({ t, do: "apply", from, to: "m", buff });
const threat = (t, from, amount) => ({ t, do: "threat", from, to: "m", amount });
const move = (t, unit, x) => ({ t, do: "move", unit, at: [x, 0] });
const stat = (t, name) => ({ t, do: "stat", unit: "m", stat: name });

export function fairFights(playWith) {
  const play = (t, players, steps, row = {}) => playWith(t, players, steps, { buffs, row });

  test("is as it was born once it is home", async (t) => {
    const steps = [
      cast(0, null, "elite"),
      hit(0, "p", 30),
      ...["rot", "vines", "vines", "vines"].map((buff) => cast(0, "p", buff)),
      cast(100, "m", "fury"),
      { t: 100, do: "dispel", to: "m", type: "magic" },
      { t: 200, do: "damage", to: "p", amount: 100000 },
      ...["hp", "damage", "armour"].map((name) => stat(10000, name)),
      cast(11000, "q", "vines"),
    ];
    const { all, each } = await play(t, { p: [6, 0], q: [0, 9] }, steps, { buffs: "shell|hide" });
    const reset = all("buff_ended").filter(({ reason }) => reason === "reset");
    assert.deepEqual(
      reset.map(({ buff }) => buff),
      ["shell", "rot", "vines", "fury"],
    );
    assert.deepEqual(each("stat", "value"), [200, 10, 5]);
    const later = all("buff_applied").filter((one) => one.t > 100);
    assert.deepEqual(
      later.map(({ buff }) => buff),
      ["shell", "hide", "vines"],
    );
    assert.equal(later[2].remaining_ms, 5000);
  });

  test("respawns with nothing of its foes', and evades them on its way home", async (t) => {
    const steps = [cast(0, "p", "brand"), hit(100, "p", 100), stat(5000, "damage")];
    const reborn = await play(t, { p: [1, 0] }, steps, { respawn_ms: 1000 });
    assert.deepEqual(reborn.each("stat", "value"), [10]);
    const chase = [
      hit(0, "p", 1),
      move(3000, "p", 50),
      move(3300, "p", 9),
      cast(3300, "p", "vines"),
    ];
    assert.deepEqual((await play(t, { p: [9, 0] }, chase)).each("buff_resisted", "reason"), [
      "evaded",
    ]);
  });

  test("fights on when all threat is taken away", async (t) => {
    const wipe = ["a", "b"].map((foe) => threat(1000, foe, -1e5));
    const steps = [
      hit(0, "a", 30),
      threat(0, "b", 20),
      ...wipe,
      { t: 1000, do: "explain", unit: "m" },
    ];
    const { states, each, hits } = await play(t, { a: [1, 0], b: [0, 1] }, steps);
    assert.deepEqual(states, ["chase", "attack"]);
    assert.deepEqual(
      each("threat", "table")[0].map((entry) => entry.threat),
      [0, 0],
    );
    assert.ok(hits.at(-1) > 18000);
  });

  test("while held, hits the foe in reach that has most threat", async (t) => {
    for (const buff of ["vines", "mire"]) {
      const steps = [cast(0, "far", buff), hit(0, "far", 50), hit(0, "a", 1), hit(0, "b", 20)];
      const { all } = await play(t, { far: [7, 0], a: [1, 0], b: [5, 0] }, [
        ...steps,
        move(1000, "b", 1),
      ]);
      const victims = all("hit").map(({ target }) => target);
      assert.deepEqual(victims.slice(0, 5), ["a", "b", "b", "b", "far"], buff);
    }
  });

  test("while held, does not give up on a foe that steps back", async (t) => {
    for (const buff of ["vines", "mire", "daze"]) {
      const steps = [cast(0, "p", buff), move(1000, "p", 15), hit(4000, "p", 10)];
      const { states, each, hits } = await play(t, { p: [5, 0] }, steps);
      assert.deepEqual([states, each("damaged", "hp")], [["chase", "attack"], [90]], buff);
      assert.ok(hits.length > 0);
    }
  });

  test("is provoked by any harm, and by no kindness", async (t) => {
    for (const step of [
      hit(0, "p", 1),
      ...["rot", "chill", "daze"].map((buff) => cast(0, "p", buff)),
    ]) {
      assert.equal((await play(t, { p: [9, 0] }, [step])).each("target", "t")[0], 0, step.buff);
    }
    const kindness = ["fury", "shell"].map((buff) => cast(0, "p", buff));
    assert.deepEqual((await play(t, { p: [9, 0] }, kindness)).targets, []);
  });

  test("goes for an attacker within its leash, and takes no harm from one beyond", async (t) => {
    const steps = [hit(0, "p", 10), cast(0, "p", "brand")];
    for (const x of [11, 31.7]) {
      const { states, hits } = await play(t, { p: [x, 0] }, steps);
      assert.deepEqual([states, hits.length > 0], [["chase", "attack"], true]);
    }
    for (const [x, row] of [[32], [11, { speed: 0 }]]) {
      const { each } = await play(t, { p: [x, 0] }, steps, row);
      assert.deepEqual([each("damaged", "hp"), each("buff_resisted", "reason")], [[], ["evaded"]]);
    }
    const dead = [{ t: 0, do: "damage", to: "p", amount: 100000 }, ...steps];
    assert.deepEqual((await play(t, { p: [1, 0] }, dead)).each("damaged", "hp"), []);
  });

  test("wakes from a buff that ends on damage, even behind a shield", async (t) => {
    const steps = [cast(0, "p", "sleep"), hit(2000, "p", 5)];
    const { all, hits } = await play(t, { p: [1, 0] }, steps, { buffs: "shell" });
    assert.deepEqual(
      all("buff_ended").map((one) => [one.t, one.reason]),
      [[2000, "damaged"]],
    );
    assert.ok(hits[0] >= 2000 && hits[0] <= 2300);
  });
}
