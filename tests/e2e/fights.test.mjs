// Monsters' rules, phases and packs, as a designer types and tries them. Times are in milliseconds.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { codeBlocks } from "../package/pages.mjs";
import { arenaWith } from "./support/arena.mjs";
import { Command, complaintOf, folderWith } from "./support/command.mjs";
import { eventsOf, scenarioFile } from "./support/scenario.mjs";

const BUFFS = [
  { name: "enrage", modifiers: "damage+50%" },
  { name: "stun", duration_ms: 1000, tags: "stun" },
  { name: "mark", duration_ms: 1000 },
  { name: "hit and run" },
];

const SKILLS = [
  { name: "zap", range: 9, cooldown_ms: 2000, damage: 1 },
  { name: "nova", radius: 3, damage: 1 },
  { name: "mend", range: 9, healing: 100 },
  { name: "meteor", range: 9, radius: 2, area: "ground", cast_ms: 1500, damage: 50 },
  { name: "bolt", for_players: true, range: 12, cast_ms: 1000, cooldown_ms: 0, damage: 70 },
  { name: "kick", for_players: true, range: 12, cooldown_ms: 0, interrupts: true },
];

const damage = (t, amount, to = "m", from = "a") => ({ t, do: "damage", from, to, amount });
const slay = (t, unit) => damage(t, 1000, unit);
const revive = (t) => ({ t, do: "revive", unit: "m" });
const move = (t, unit, x, y = 0) => ({ t, do: "move", unit, at: [x, y] });
const apply = (t, buff, to = "m") => ({ t, do: "apply", buff, to });
const use = (t, skill, more) => ({ t, do: "use", unit: "a", skill, on: "m", ...more });
const explain = (t) => ({ t, do: "explain", unit: "m" });
const player = (id, x, y = 0) => ({ id, at: [x, y], stats: { hp: 1000, speed: 3 } });
const wolf = (id, x, monster = "wolf") => ({ id, monster, at: [x, 0] });

/** The monster "m" stands at the origin and does no harm, and "a" pulls it at 0. */
function story(rules, steps = [], { row, more = [], ...rest } = {}) {
  const still = { damage: 0, speed: 0, sight_range: 0, wander_radius: 0 };
  return {
    seed: 1,
    until_ms: 5000,
    buffs: BUFFS,
    unit_skills: SKILLS,
    monsters: [
      { name: "boss", hp: 1000, ...still, rules, ...row },
      { name: "wolf", hp: 1000, ...still },
    ],
    units: [{ id: "m", monster: "boss" }, player("a", 5), ...more],
    steps: [damage(0, 1), ...steps],
    ...rest,
  };
}

const play = (t, ...parts) => eventsOf(t, scenarioFile(t, story(...parts)));
const only = (events, event, key = "t") =>
  events.filter((each) => each.event === event).map((each) => each[key]);

describe("a rule is followed", { concurrency: 2 }, () => {
  const phases = { row: { phases: "calm|furious" } };
  const second = { more: [player("b", 8)] };
  const cases = [
    ["below 30% hp, gain enrage", [1050], [damage(500, 699), damage(1050, 1), damage(2000, 1)]],
    ["When its HP is at 30 %: Gain Enrage.", [500], [damage(500, 699)]],
    ["gain enrage if hp < 500 hp", [700], [damage(700, 500)]],
    ["above 99,9% hp, gain enrage | above 99.8% hp, gain mark", [0]],
    ["at the start, gain “hit and run”", [0]],
    ["after 1.25 s, use zap", [1250]],
    ["every 1500ms, gain mark", [1500, 3000, 4500]],
    ["after 200 ms, every 2 s, gain mark", [200, 2200, 4200]],
    ["below 50% hp, every 2 s, gain mark", [2500, 4500], [damage(2500, 600)]],
    ["use zap", [0, 2000, 4000]],
    ["once, use zap", [0]],
    ["use zap", [0, 2550, 4550], [apply(1550, "stun")]],
    ["use nova", [3050, 4050], [move(3050, "a", 3)]],
    ["with mark, use zap", [330], [apply(330, "mark")]],
    ["at the start, gain mark | without mark, gain enrage", [0, 1000]],
    ["target has mark, gain enrage", [400], [apply(330, "mark", "a")]],
    ["target below 50% hp, gain enrage", [900], [damage(850, 501, "a", null)]],
    ["the target is casting, use kick", [1100], [use(1050, "bolt")]],
    ["target beyond 6, gain mark; target within 2, gain mark", [1000], [move(1000, "a", 7)]],
    ["2 foes within 8, gain enrage", [640], [damage(640, 1, "m", "b")], second],
    [
      "friend below 50% hp, use mend",
      [800, 1800],
      [damage(750, 650, "w")],
      { more: [wolf("w", 1)] },
    ],
    [
      "in calm, after 2 s, enter furious\nin furious, after 500 ms, enter phase calm",
      [2000, 2500, 4500, 5000],
      [],
      phases,
    ],
    [
      "in furious, gain mark | below 50% hp, enter furious",
      [900, 900],
      [apply(800, "stun"), damage(900, 600)],
      phases,
    ],
    ["the adds are dead, gain enrage | after 1 s, call a wolf", [1000, 2000], [slay(2000, "m.1")]],
    ["at the start, call a wolf | the adds are dead, gain enrage", [0]],
    ["no adds, gain enrage | after 1 s, call a wolf", [0, 1000]],
    [
      "once, call a wolf | after 2 s, enter furious | in furious, the adds are dead, gain enrage",
      [0, 2000],
      [slay(1000, "m.1")],
      phases,
    ],
    [
      "once, call a wolf and enter furious | in furious, the adds are dead, gain enrage",
      [0, 1000],
      [slay(1000, "m.1")],
      phases,
    ],
    [
      "below 50% hp, call a wolf | the adds are dead, gain enrage",
      [100, 500],
      [damage(100, 600), slay(500, "m.1"), slay(900, "m"), revive(1000), damage(2000, 1)],
    ],
    ["at 50% hp, cast zap", [500], [damage(500, 499)]],
    ["at or below 50% hp, cast zap", [500, 2500, 4500], [damage(500, 499)]],
    ["at 50% hp, every 2 s, cast zap", [2000, 4000], [damage(500, 499)]],
    ["when hp drops below 50%, use zap on the tank", [500], [damage(500, 500)]],
    ["the tank's hp falls to 50%, spawn 2 wolves", [900], [damage(850, 500, "a", null)]],
    ["above 30% hp and below 50% hp, gain enrage", [500], [damage(500, 500)]],
    [
      "when the fight starts, go to furious | on entering furious, use zap | after 3 s, switch to calm",
      [0, 0, 3000],
      [],
      phases,
    ],
  ];
  for (const [rules, times, steps, options] of cases) {
    test(`at ${times} for ${JSON.stringify(rules)}`, async (t) => {
      assert.deepEqual(only(await play(t, rules, steps, options), "rule"), times);
    });
  }
});

test("a skill goes to whom its rule says, among those that it can reach", async (t) => {
  const more = [player("near", 1), player("far", 8), player("weak", 4), player("out", 9.5)];
  const steps = more.map(({ id }) => damage(0, 0, "m", id));
  steps.push(damage(0, 9, "weak", null), damage(0, 99, "out", null), damage(0, 9, "w", null));
  const aims = ["target", "nearest foe", "furthest foe", "weakest foe"];
  const rules = aims.map((aim, i) => `after ${2 * i + 1} s, use zap on the ${aim}`);
  rules.push("after 8 s, use mend", "after 9 s, use mend on itself");
  rules.push("after 10 s, every 2 s, use zap on a random foe");
  const options = { more: [...more, wolf("w", 2)], until_ms: 99000 };
  const targets = only(await play(t, rules.join("|"), steps, options), "skill_landed", "target");
  assert.deepEqual(targets.slice(0, 6), ["a", "near", "far", "weak", "w", "m"]);
  assert.deepEqual(new Set(targets.slice(6)), new Set(["a", "near", "far", "weak"]));
});

test("it heals, forgets its threat, and dismisses its adds", async (t) => {
  const rules = "below 50% hp, heal 20%, forget threat, call 2 wolves | after 2 s, dismiss adds";
  const steps = [damage(100, 599), damage(200, 1, "m", "b"), damage(300, 1000, "m.1")];
  const events = await play(t, rules, steps, { more: [player("b", 8)] });
  assert.deepEqual(only(events, "healed", "hp"), [600]);
  const targets = events.filter((each) => each.unit === "m");
  assert.deepEqual(only(targets, "target", "target"), ["a", "b"]);
  assert.deepEqual(only(events, "dismissed", "add"), ["m.2"]);
});

test("an interrupted skill waits for its cooldown, and one on the ground is dodged", async (t) => {
  const events = await play(t, "use meteor", [use(400, "kick"), move(2000, "a", 5, 3)]);
  assert.deepEqual(only(events, "skill_began"), [0, 1400, 3900]);
  assert.deepEqual(only(events, "skill_landed", "amount"), [1, 0]);
});

test("a wall stops a skill, a cast and an area, and adds appear on this side of it", async (t) => {
  const steps = [use(0, "bolt"), explain(50), move(100, "a", 0, 5), use(100, "bolt")];
  steps.push(move(600, "m", 2.9, -3.2), move(1200, "m", 0), move(3000, "a", 0, 2));
  const events = await play(
    t,
    "use nova | after 4 s, call two wolves | target beyond 4, use zap",
    steps,
    {
      zone: { walls: [[1, -1, 2, 1]] },
      more: [player("b", 2.5)],
    },
  );
  assert.deepEqual(only(events, "skill_refused", "reason"), ["no_line"]);
  assert.deepEqual(only(events, "skill_interrupted", "reason"), ["no_line"]);
  assert.equal(only(events, "why", "why_not")[2], "it has no clear line to its target");
  assert.ok(only(events, "skill_landed", "amount").every((amount) => amount === 1));
  assert.ok(!only(events, "damaged", "unit").includes("b"));
  assert.deepEqual(
    only(
      events.filter(({ unit }) => unit === "m.1"),
      "moved",
      "x",
    ),
    [0],
  );
});

test("explain says why each rule is not followed", async (t) => {
  const reasons = {
    "below 30% hp, enter furious": "it has 999 of 1000 hp, which is 99.9%",
    "in furious, use nova": "its phase is calm",
    "every 8 s, gain mark": "it is due in 7.5 s",
    "use zap": "zap is ready in 1.5 s",
    "use nova": "no foe is in the area of nova",
    "at the start, gain enrage": "that is done once a fight",
    "without enrage, use nova": "it has enrage",
    "target within 2, use nova": "its target is 5 away",
    "every 100 ms, call a wolf, up to 1": "it has 1 add, and may have no more",
    "friend below 9% hp, use mend": "its weakest friend has 1000 of 1000 hp, which is 100%",
  };
  const steps = [explain(500), move(600, "a", 9.5), explain(2000), apply(2100, "stun")];
  steps.push(explain(2100));
  const events = await play(t, Object.keys(reasons).join("|"), steps, {
    row: { phases: "calm|furious" },
  });
  const whys = only(events, "why", "why_not");
  assert.deepEqual(whys.slice(0, 10), Object.values(reasons));
  assert.deepEqual(
    [whys[13], whys[23]],
    ["its target is 9.5 away, and zap reaches 9", "it is stunned"],
  );
  const { times, last_ms, last_hp } = events.filter(({ event }) => event === "why")[3];
  assert.deepEqual([times, last_ms, last_hp], [1, 0, 999]);
});

test("all four drives give the same fight, event for event", async (t) => {
  const rules = `every 3 to 6 s, use meteor on a random foe | use nova
    below 60% hp, enter furious, gain enrage and call three wolves
    in furious, every 7 s, call a wolf, up to 4`;
  const steps = [
    use(100, "bolt", { every_ms: 1730, times: 11 }),
    { ...damage(510, 9, "m", "b"), every_ms: 1330, times: 14 },
    { t: 950, do: "walk", unit: "b", at: [-6, 4], every_ms: 9000, times: 2 },
    { t: 5010, do: "walk", unit: "b", at: [7, -3], every_ms: 9000, times: 2 },
    apply(7777, "stun"),
    move(21000, "a", 99),
    move(21000, "b", 99),
  ];
  const fights = [];
  for (const drive of ["managed", "self", "event", "hybrid"]) {
    const row = { drive, damage: 7, speed: 4, sight_range: 8 };
    const options = { row: { ...row, phases: "calm|furious" }, more: [player("b", 7)] };
    const scenario = story(rules, steps, { ...options, until_ms: 40000 });
    Object.assign(scenario.monsters[1], row);
    fights.push(await eventsOf(t, scenarioFile(t, scenario)));
  }
  assert.deepEqual(only(fights[0], "phase", "phase"), ["calm", "furious", "calm"]);
  assert.equal(only(fights[0], "dismissed").length, 4);
  for (const fight of fights.slice(1)) assert.deepEqual(fight, fights[0]);
});

describe("a pack", () => {
  async function pulled(t, drive, blow) {
    const row = { drive, pack: "wolves within 6", speed: 4 };
    const more = [wolf("w1", -3, "boss"), wolf("w2", -6, "cub"), wolf("w3", -11, "cub")];
    const scenario = story("", [], { row, more: [...more, wolf("loner", 1)] });
    scenario.monsters.push({ ...scenario.monsters[0], name: "cub", pack: "Wolves" });
    scenario.steps = [damage(700, blow)];
    const events = await eventsOf(t, scenarioFile(t, scenario));
    assert.ok(only(events, "hit", "unit").includes("w2"));
    return events.filter(({ reason }) => reason === "called").map(({ t, unit }) => `${unit} ${t}`);
  }

  for (const drive of ["managed", "self", "event", "hybrid"]) {
    test(`pulls together under ${drive}, and the call goes no further`, async (t) => {
      assert.deepEqual((await pulled(t, drive, 1)).sort(), ["w1 700", "w2 700"]);
    });
  }

  test("is pulled by a blow that kills", async (t) => {
    assert.deepEqual((await pulled(t, "managed", 1000)).sort(), ["w1 700", "w2 700"]);
  });
});

describe("a mistake is refused with its cell and its cause", () => {
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

  async function expectFaults(t, file, heading, faults, others) {
    const rows = Object.keys(faults).map(
      (cells, i) => `r${i},${file === "monsters.csv" ? quoted(cells) : cells}`,
    );
    const folder = folderWith(t, { ...others, [file]: [heading, ...rows].join("\n") });
    const paths = [...Object.keys(others), file].map((name) => join(folder, name));
    const lines = (await complaintOf(t, 2, ["check", ...paths])).split("\n");
    Object.values(faults).forEach((cause, i) => {
      const found = lines.filter((line) => line.includes(`${file}:${i + 2}: column `));
      assert.ok(found[0]?.includes(cause), `${cause} in ${found}`);
    });
  }

  const others = {
    "buffs.csv": "name\nenrage\n",
    "unit_skills.csv": "name,range,healing\nzap,5\nmend,5,5\n",
  };

  test("in a rule", (t) =>
    expectFaults(
      t,
      "monsters.csv",
      "name,rules",
      {
        "use zap | bellow 30% hp, gain enrage":
          'B (rules): rule 2, "bellow 30% hp, gain enrage": found "bellow", which starts no condition or action; did you mean "below"?',
        "below 30 gain enrage": "30 has no unit; write 30% or 30 hp",
        "below 130% hp, gain enrage": "expected more than 0, and up to 100%",
        "below 30% hp; gain enrage": "it has no action",
        "below 30% hp, gain enrage; heal 5%": 'rule 2, "heal 5%": it has no condition',
        "below 60% hp, heal 1%, below 30% hp, heal 2%": "if these are two rules, put |",
        "once, gain enrage and haste": "each buff needs its own gain or lose",
        "every 5, use zap": "expected the time's unit",
        "every 10 ms, use zap": "the shortest period is 100 ms",
        "every 8 to 5 s, use zap": "the shorter time comes first",
        "once, every 1 s, use zap": "both once and every",
        "once, gain enrge": '"enrge" is not in the table "buffs"; did you mean "enrage"?',
        "once, call two imps": '"imps" is not in the table "monsters"',
        "once, call 17 r0": "expected from 1 to 16 adds",
        "once, enter furious": 'the column "phases" has no "furious"',
        "use zap and use mend": 'a rule may have one "use"',
        "use mend on a random foe": '"mend" is no skill for foes',
        "use zap on itself": '"zap" is a skill for foes',
        "use zap on the healer": 'found "healer"; expected target, itself',
        "below 50% hp, heal 1%, then use zap every 10 s": "make it two rules",
        "at 75% hp and at 50% hp, use zap": "write a rule for each",
        "at 75%, 50% and 25% hp, use zap": "write a rule for each",
        "above 50% hp and below 30% hp, use zap": "can never hold at once",
        "with enrage, without Enrage, use zap": "can never hold at once",
        "target beyond 5, target within 2, use zap": "can never hold at once",
        "below 0.5 hp, use zap": "for a share of its hp, write 50%",
        "below 1 hp, use zap": "so that never holds",
        "at 100% hp, use zap": "so that always holds",
        "every 9 s, 30% chance to use zap": "can't have a chance",
        "use zap with a 30% chance": "can't have a chance",
        "when an add dies, heal 5%": "can't wait for one add's death",
        "on death, use zap": "can't act on a death",
        "use zap or use mend": `can't say "or"`,
        "target is not casting, use zap": `can't say "not"`,
        'once, say "Flee or die"': "can't make a monster speak",
        "once, gain enrage for 10s": "can't say for how long",
        "use enrage": 'it is a buff, so write "gain"',
        "once, gain zap": 'it is a skill, so write "use"',
        'once, gain "enrage': "a quotation mark is not closed",
        [`once${", heal 1%".repeat(9)}`]: "8 conditions and 8 actions",
        ["use zap|".repeat(33)]: "there may be 32 at most",
      },
      others,
    ));

  test("in the column of buffs to cast", (t) =>
    expectFaults(
      t,
      "monsters.csv",
      "name,skills",
      { "zap|enrage": 'in the column "rules"', "enrage|mend": 'in the column "rules"' },
      others,
    ));

  test("in a pack", (t) =>
    expectFaults(
      t,
      "monsters.csv",
      "name,pack",
      { "wolves within": "expected a distance", "wolves, bears": "only a name and a distance" },
      {},
    ));

  test("in a skill", (t) =>
    expectFaults(
      t,
      "unit_skills.csv",
      "name,range,radius,affects,area,arc,damage,healing,pool,power",
      {
        ",,,,,5": "(damage): that is for foes, and this skill affects only its caster",
        "5,,,,,5,5": "(healing): that is for friends",
        "5,,,,,,,,150": "(power): found 150; write a percentage",
        ",,,,,,,,100%": "(range): with none, its power would heal the caster",
        ",,foes": "(range): a skill for others needs a range or a radius",
        "5,,self": "(affects): a skill for the caster alone has no range",
        "5,,,,90": "(radius): a skill with an arc needs one",
        ",5,,ground": "(range): a skill that is aimed at the ground needs one",
        ",,,,,,,hp": '(pool): found "hp"; expected a stat other than hp',
      },
      {},
    ));
});

test("a condition that the row settles gets a warning", async (t) => {
  const doubts = {
    "below 5000 hp": "it is that low from the start",
    "above 1000 hp": "that never holds",
    "below 0.1% hp": "that never holds",
    "above 50% hp, below 400 hp": "that never holds",
    "the adds are dead": '"adds are dead" never holds',
  };
  const sound = ["below 1000 hp", "at 1 hp", "above 99.999% hp", "target below 5000 hp"];
  const rules = [...sound, ...Object.keys(doubts)].map((each) => `${each}, use zap`).join("|");
  const { stderr } = await new Command(t, ["check", scenarioFile(t, story(rules))]).exits(0);
  const lines = stderr.trimEnd().split("\n");
  assert.equal(lines.length, Object.keys(doubts).length, stderr);
  for (const [i, doubt] of Object.values(doubts).entries())
    assert.ok(lines[i].endsWith(doubt), lines[i]);
});

test("a game's own skills, and its own columns of monsters, are left alone", async (t) => {
  const game = { name: "game", settings: { tables: "." } };
  const folder = folderWith(t, {
    "skills.csv": "name,cooldown_ms,buff,element\nburn,often,none,fire\n",
    "buffs.csv": "name\nweb\n",
    "monsters.csv": "name,skills,pack_name,rule_text\nspider,web,nest,be nice\n",
    "own.lua": `tickyard.module { opcodes = { 1000, 1099 } }
      tickyard.table("skills", { columns = { { name = "name" }, { name = "element" } } })`,
    "unread.json": JSON.stringify({ modules: [game] }),
    "exported.json": JSON.stringify({ modules: [game, "./own.lua"] }),
  });
  for (const file of ["unread.json", "exported.json"]) {
    const { stdout, stderr } = await new Command(t, ["check", join(folder, file)]).exits(0);
    assert.doesNotMatch(stdout + stderr, /warning/);
    assert.equal(/1 row of skills/.test(stdout + stderr), file === "exported.json");
  }
});

test("the arena's lich has two phases, uses each of its skills, and leaves no ghoul", async (t) => {
  const folder = join(dirname(arenaWith(t, {})), "tables");
  const tables = ["buffs", "monsters", "unit_skills"];
  const path = scenarioFile(t, {
    ...Object.fromEntries(tables.map((name) => [name, join(folder, `${name}.csv`)])),
    modules: ["caster", "ogre"],
    units: [
      { id: "m", monster: "lich" },
      { id: "a", at: [2, 0], stats: { hp: 9000, damage: 25 } },
    ],
    steps: [use(0, "strike", { every_ms: 800, times: 90 })],
    until_ms: 72000,
  });
  const events = (await eventsOf(t, path)).filter(({ unit }) => unit === "m");
  assert.deepEqual(only(events, "phase", "phase"), ["scheming", "wrathful"]);
  const skills = new Set(only(events, "skill_landed", "skill"));
  assert.deepEqual([...skills], ["bone spear", "reap", "grave rain"]);
  assert.deepEqual(only(events, "dismissed"), Array(4).fill(only(events, "died")[0]));
});

describe("the manual's", () => {
  test("boss does what it says", async (t) => {
    const path = scenarioFile(t, codeBlocks("docs/fights.md", "jsonc")[0]);
    const [command, ...shown] = codeBlocks("docs/fights.md", "console")[0].trimEnd().split("\n");
    const { stdout } = await new Command(t, ["sim", path, "--format", "text"]).exits(0);
    const wanted = new RegExp(command.match(/'(.*)'/)[1]);
    assert.deepEqual(
      stdout.split("\n").filter((line) => wanted.test(line)),
      shown,
    );
  });

  test("rules and skills are sound", async (t) => {
    const rules = codeBlocks("docs/fights.md", "text")[0];
    const buffs = ["burn", "chill", "enrage", "ward", "berserk"].map((name) => ({ name }));
    const monsters = [{ name: "add" }, { name: "boss", phases: "shielded|exposed", rules }];
    const skills = `${codeBlocks("docs/skills.md", "csv")[0]}cleave,,2\nmeteor,,9\n`;
    const scenario = { until_ms: 0, buffs, monsters, unit_skills: "own.csv" };
    assert.deepEqual(await eventsOf(t, scenarioFile(t, scenario, { "own.csv": skills })), []);
  });
});
