// `tickyard sim`: its output, and its complaints.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Command, complaintOf, fixture } from "./support/command.mjs";
import { eventsOf, scenarioFile } from "./support/scenario.mjs";

const STORY = {
  buffs: [{ name: "poison", duration_ms: 1500, period_ms: 1500, effect: "damage", amount: 40 }],
  units: [{ id: "hero" }, { id: "w" }],
  steps: [
    { t: 2000, do: "stat", unit: "hero", stat: "hp" },
    { t: 0, do: "apply", buff: "poison", from: "w", to: "hero" },
  ],
};

const TIMELINE = `    0.000 s  hero  is at 0, 0
    0.000 s  w     is at 0, 0
    0.000 s  hero  gains poison from w, for 1500 ms, stacks 1
    1.500 s  hero  poison ticks for 40
    1.500 s  hero  loses 40 hp to w; 60 left
    1.500 s  hero  loses poison: expired
    2.000 s  hero  hp is 60
`;

describe("a scenario", { concurrency: 2 }, () => {
  test("gives a pipe JSON Lines, in order of time", async (t) => {
    const events = await eventsOf(t, scenarioFile(t, STORY));
    assert.deepEqual(events[3], {
      t: 1500,
      event: "buff_tick",
      unit: "hero",
      buff: "poison",
      source: "w",
      amount: 40,
      stacks: 1,
    });
    assert.deepEqual(events.at(-1), {
      t: 2000,
      event: "stat",
      unit: "hero",
      stat: "hp",
      value: 60,
    });
  });

  test("takes an amount of 0 for none, and not for the row's", async (t) => {
    const steps = [STORY.steps[0], { ...STORY.steps[1], amount: 0 }];
    const events = await eventsOf(t, scenarioFile(t, { ...STORY, steps }));
    assert.equal(events.at(-1).value, 100);
  });

  test("gives a terminal a timeline", async (t) => {
    const through = ["sh", "-c", 'script -qec "$0 $1 $2" /dev/null'];
    const { stdout } = await new Command(t, ["sim", scenarioFile(t, STORY)], { through }).exits(0);
    assert.equal(stdout.replaceAll("\r", ""), TIMELINE);
  });

  test("may have a BOM, comments and trailing commas", async (t) => {
    const typed = `\ufeff// a try\n${JSON.stringify(STORY).replace("}]}", "}, /* end */ ],}")}`;
    assert.deepEqual(
      await eventsOf(t, scenarioFile(t, typed)),
      await eventsOf(t, scenarioFile(t, STORY)),
    );
  });

  test("can use a module's effects", async (t) => {
    const story = {
      modules: [fixture("shop.so")],
      buffs: [{ name: "glow", effect: "sparkle" }],
      units: [{ id: "a" }],
      steps: [
        { t: 0, do: "apply", buff: "glow", to: "a" },
        { t: 0, do: "stat", unit: "a", stat: "sparkle" },
      ],
    };
    assert.equal((await eventsOf(t, scenarioFile(t, story))).at(-1).value, 7);
  });

  test("has all its faults reported at once, by sim and by check", async (t) => {
    const path = scenarioFile(
      t,
      `{"untill_ms": 5,
      "buffs": [{"name": "poison"}],
      "units": [{"id": "hero", "stats": {"hp": 0}}, {"id": "hero"}],
      "steps": [{"t": 0, "do": "aply"},
        {"t": -1, "do": "damage", "to": "heor", "amuont": 3},
        {"t": 0, "do": "apply", "to": "hero", "buff": "poisn"}]}`,
    );
    for (const command of ["sim", "check"]) {
      const said = (await complaintOf(t, 2, [command, path])).replaceAll(path, "").split("\n");
      assert.deepEqual(said, [
        ':1: unknown key "untill_ms"; did you mean "until_ms"?',
        ":3: hp: found 0; expected from 1 to 1000000000000",
        ':3: id: "hero" is on line 3 already',
        ':4: do: found "aply"; did you mean "apply"?',
        ":5: t: found -1; expected from 0 to 315360000000",
        ':5: to: no unit has the id "heor"; did you mean "hero"?',
        ':5: unknown key "amuont" in this step; did you mean "amount"?',
        ':5: this step needs "amount"',
        ':6: buff: "poisn" is not in the table "buffs"; did you mean "poison"?',
        "",
      ]);
    }
  });

  test("has a fault in an inline table reported at its line", async (t) => {
    const path = scenarioFile(t, '{"buffs": [\n{"name": "a"},\n{"name": "b", "max_stacks": 0}]}');
    assert.match(await complaintOf(t, 2, ["sim", path]), /story.json:3: max_stacks: found 0/);
  });

  test("warns of a step for a unit that has left", async (t) => {
    const steps = [
      { t: 0, do: "leave", unit: "w" },
      { t: 1, do: "heal", to: "w", amount: 1 },
    ];
    const { stderr } = await new Command(t, ["sim", scenarioFile(t, { ...STORY, steps })]).exits(0);
    assert.match(stderr, /warning: "w" has left/);
  });
});
