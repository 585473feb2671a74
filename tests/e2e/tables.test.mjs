// Tables as people save them, through `tickyard check`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { check } from "./support/tables.mjs";
import { range } from "./support/wait.mjs";

const SHOP = ["--module", fixture("shop.so")];

const HEAD = ["name", "duration_ms", "period_ms", "effect", "amount", "tick_on_apply", "tags"];
const ROWS = [
  ["中毒", 12000, 3000, "damage", 100, "true", "poison|dot"],
  ["shell", "", "", "shield", 1500, "", ""],
];
const sheet = (rows, between = ",", end = "\n") =>
  rows.map((row) => row.join(between) + end).join("");
const CLEAN = sheet([HEAD, ...ROWS]);
const encode = (text, to) => execFileSync("iconv", ["-f", "UTF-8", "-t", to], { input: text });
const edited = (from, to) => {
  assert.ok(CLEAN.includes(from));
  return CLEAN.replace(from, to);
};

const SAME = {
  "a BOM and CRLF": `\ufeff${sheet([HEAD, ...ROWS], ",", "\r\n")}`,
  "old Mac line ends": sheet([HEAD, ...ROWS], ",", "\r"),
  semicolons: sheet([HEAD, ...ROWS], ";"),
  "a line that names the delimiter": `sep=;\n${sheet([HEAD, ...ROWS], ";")}`,
  "tabs in UTF-16": encode(sheet([HEAD, ...ROWS], "\t", "\r\n"), "UTF-16"),
  "every cell in quotes": sheet([HEAD, ...ROWS].map((row) => row.map((cell) => `"${cell}"`))),
  "spaces round cells": sheet([HEAD, ...ROWS], " ,\u00a0"),
  "titles and blank rows": sheet([
    ["[Buffs]"],
    [],
    ["Name", "draft"],
    HEAD,
    ROWS[0],
    ["", ""],
    [],
    ROWS[1],
  ]),
  "other cases": edited("duration_ms", "Duration (ms)")
    .replace("name", "NAME")
    .replace("true", "TRUE"),
  "another order": sheet([HEAD, ...ROWS].map((row) => [...row].reverse())),
  notes: sheet([[...HEAD, "备注", ""], [...ROWS[0], '"a, ""b""\nc"', "x"], ROWS[1], ["# the end"]]),
  "headings repeated": sheet([HEAD, ROWS[0], HEAD, ROWS[1]]),
  "12000.0": edited("12000", "12000.0"),
  "1.2E+04": edited("12000", "1.2E+04"),
  "1,200E+04": sheet([HEAD, ...ROWS], ";").replace("12000", "1,200E+04"),
  "a unit": edited("12000", "12000 ms"),
  "thousands marked": edited("12000", '"12,000"').replace("1500", "1 500"),
  "a formula's noise": edited("12000", "11999.999999999998"),
  "wide characters": edited("12000", "１２０００").replace("|", "｜"),
  "a decimal comma": sheet([HEAD, ...ROWS], ";")
    .replace("12000", "12000,0")
    .replace("1500", "1.500"),
  placeholders: edited("shell,,", "shell,NULL,-"),
  Luban: sheet([
    ["##var", ...HEAD.map((name) => (name === "tags" ? "tags#sep=|" : name))],
    ["##type", "string", "int", "int", "string", "int", "bool", "list"],
    ["##", "名称", "时长"],
    ["", ...ROWS[0]],
    ["##", "retired", 5],
    ["", ...ROWS[1]],
  ]),
  JSON: `\ufeff// all\n[{"name": "中毒", "Duration_ms": 12e3, "period_ms": "3000", "effect": "damage",
    "amount": 100, "tick_on_apply": true, "tags": ["poison", "dot"], "why": {"a": 1}},
    {"name": "shell", "duration_ms": null, "effect": "shield", "amount": 1500,},]`,
};

describe("a table", { concurrency: 2 }, () => {
  test("that is clean is read as it stands", async (t) => {
    const { buffs, said } = await check(t, { "sheet.csv": CLEAN }, 0);
    assert.deepEqual(said, []);
    assert.deepEqual(
      buffs.map((row) => HEAD.map((name) => row[name])),
      [
        ["中毒", 12000, 3000, "damage", 100, true, ["poison", "dot"]],
        ["shell", null, 0, "shield", 1500, false, []],
      ],
    );
  });

  for (const [form, content] of Object.entries(SAME)) {
    test(`with ${form} is the same`, async (t) => {
      const clean = await check(t, { "sheet.csv": CLEAN }, 0);
      const { buffs, said } = await check(t, { "sheet.txt": content }, 0);
      assert.deepEqual(buffs, clean.buffs);
      assert.deepEqual(said, []);
    });
  }

  for (const [encoding, name] of Object.entries({
    Shift_JIS: "ポーション",
    BIG5: "中毒會",
    CP949: "중독",
    "windows-1251": "Яд",
    CP1252: "Élan",
    GB18030: "中毒",
  })) {
    test(`in ${encoding} is read once that is named, and refused until then`, async (t) => {
      const table = encode(`name,amount\r\nplain,1\r\n${name},2\r\n`, encoding);
      const [refusal, ...more] = (await check(t, { "buffs.csv": table }, 2)).said;
      assert.match(refusal, /^buffs.csv:3: .*save the file as UTF-8, or .*"encoding".*--encoding$/);
      assert.deepEqual(more, []);

      const game = { name: "game", settings: { tables: "data", encoding } };
      const steps = [{ t: 0, do: "apply", buff: name, to: "a" }];
      const cwd = folderWith(t, {
        "data/buffs.csv": table,
        "data/monsters.csv": `\ufeffname,buffs\nwolf,${name}\n`,
        "game.json": JSON.stringify({ modules: [game] }),
        "story.json": JSON.stringify({ buffs: "data/buffs.csv", units: [{ id: "a" }], steps }),
      });
      for (const args of [
        ["check", "game.json"],
        ["check", "game.json", "data/buffs.csv"],
        ["check", "data/buffs.csv", "data/monsters.csv", "--encoding", encoding],
        ["sim", "story.json", "--encoding", encoding],
      ]) {
        const { stdout } = await new Command(t, [...args, "--format", "json"], { cwd }).exits(0);
        assert.ok(stdout.includes(name), stdout);
      }
      await complaintOf(t, 2, ["check", "game.json", "--encoding", "UTF-8"], { cwd });
    });
  }

  test("is not read in an encoding that is unknown, or would drop bytes", async (t) => {
    for (const encoding of ["klingon", "CP932//IGNORE"]) {
      const { said } = await check(t, { "a.csv": CLEAN }, 2, ["--encoding", encoding]);
      assert.match(said.join(), /has no encoding/);
    }
  });

  test("has its notes listed", async (t) => {
    const files = { "m.csv": "name,hp,note,#id,icon\nwolf,5,7,1,wolf.png\n" };
    const { stdout } = await new Command(t, ["check", "m.csv"], {
      cwd: folderWith(t, files),
    }).exits(0);
    assert.equal(stdout, 'm.csv: ok, 1 row of monsters; passed over: "note", "#id", "icon"\n');
  });

  test("that can't be read is not also blamed for each row that refers to it", async (t) => {
    const monsters = "name,hp,buffs\na,1,x\nb,1,y\n";
    for (const buffs of [
      Buffer.from("name\n\xff", "latin1"),
      'name,amount\n"x,1\ny,1\n',
      undefined,
    ]) {
      const files = { "monsters.csv": monsters, ...(buffs && { "buffs.csv": buffs }) };
      const { said } = await check(t, files, 2);
      assert.equal(said.length, 1, said.join("\n"));
    }
  });

  for (const [content, doubt] of [
    ["colour,name\n#ff0000,a\n", ':2: warning: the row of "a" is skipped'],
    ["name,tags,\na,stun,root\n", ':2: warning: column C: "root" has no heading'],
    ['name,amount\na,"101,102"\n', '"101,102" is read as one number'],
    ["name,amount,amout\na,1,\n", '"amout" is ignored; did you mean "amount"'],
    ["name,group\na,0\n", '"0" is read as a name'],
    ["name,tags\na,stun root\n", '"stun root" is read as one tag'],
  ]) {
    test(`is doubted with: ${doubt}`, async (t) => {
      const { said } = await check(t, { "buffs.csv": content }, 0);
      assert.equal(said.filter((line) => line.includes(doubt)).length, 1, said.join("\n"));
    });
  }

  test("in an object under its file's name is no scenario", async (t) => {
    const files = {
      "buffs.json": '{"buffs": [{"name": "aura"}]}',
      "monsters.json": '{"monsters": [{"name": "wolf", "buffs": "aura"}]}',
    };
    const { buffs, monsters } = await check(t, files, 0);
    assert.deepEqual([buffs[0].name, monsters[0].buffs], ["aura", ["aura"]]);
  });

  const REFUSED = [
    [
      "name;duration_ms\na;12.000\n",
      ':2: column B (duration_ms): found "12.000"; its mark could be',
    ],
    ["name,length_ms,tags\na,2000,stun\n", ':1: column B: "length_ms" holds numbers'],
    ["name,tags,lasts\na,,2 s\nb,,ever\n", 'rename it, or write "#lasts"'],
    ["name,amount,tag\na,1,stun\n", '"tag" is nearly the missing column "tags"'],
    ['[{"name": "a", "tags": "x"},\n{"name": "b", "tag": "x"}]', ':2: "tag" is nearly'],
    ['[{"name": "a", "lasts": 5}, {"name": "b", "lasts": 6}]', '"lasts" holds numbers'],
    [encode(CLEAN, "UTF-16BE"), "0x00 is not UTF-8 text"],
    ["name,duration_ms\na,12.5\n", "expected a whole number"],
    ["name,duration_ms\na,12s\n", "so write 12000"],
    ["name,duration_ms\na,12 turns\n", "expected a number"],
    ["name,duration_ms\na,NaN\n", '"NaN"; expected a number'],
    ["name,duration_ms\na,0\n", "or a blank for no end"],
    ["name,amount\na,1.23457E+11\n", "dropped digits"],
    ["name,amount\na,1e30\n", "too large"],
    ["name,group\na,#REF!\n", "a formula has failed"],
    ['name,tags\na,"stun,root|slow"\n', "several kinds of separator"],
    ["name,tags\na,stun,root\n", ':2: column C: "root" is past the last heading'],
    ['name,note\na,"open\nb,\n', ":2: column B: a double quote is never closed"],
    ['name,note\na,"open\nb,"x"\n', ":2: column B: a double quote is out of place"],
    ["name,amount,Amount\n", ':1: column C: "amount" is column B already'],
    ["name,amount\n,5\n", ":2: column A (name): it is blank"],
    [`name\n${"x".repeat(56)}\n`, "55 bytes at most"],
    ["name,modifiers\na,attack\n", "expected a stat and a change"],
    [
      "name,amount,period_ms\nname,period_ms,amount\n",
      ":2: these headings differ from those of row 1",
    ],
    ["name;modifiers\na;max_hp+1.000\n", 'found "max_hp+1.000"; its mark could be'],
    ["name,modifiers\na,attack: +20\n", 'found "attack: +20"; expected a stat and a change'],
    ["name,modifiers\na,speed=+2\n", "write + to add, or = to set"],
    ["name,modifiers\na,hp+5\n", "change max_hp"],
    ["name,modifiers\na,speed*50%\n", "a percentage goes with + or -"],
    ['name,modifiers\na,"attack+5, speed+1"\n', "put | between modifiers"],
    ["name,modifiers\na,speed*0.1234\n", "three decimals at most"],
    ["name,diminish\na,fear\n", "a buff that diminishes needs one"],
    ["title,cost\na,1\n", "not clear which table it is"],
    ["", "not clear which table it is"],
    ["PK\x03\x04", "the workbook is damaged"],
    ['[{"name": "a",\n"amount": {}}]', ":2: amount: found an object"],
    ['[{"name": "a"}, 7]', "found a number; expected a row"],
  ];
  for (const [content, cause] of REFUSED) {
    test(`is refused with: ${cause}`, async (t) => {
      const { said } = await check(t, { "sheet.csv": content }, 2);
      assert.equal(said.length, 1, said.join("\n"));
      assert.ok(said[0].startsWith("sheet.csv") && said[0].includes(cause), said[0]);
    });
  }

  test("has all its faults reported at once, by row and column", async (t) => {
    const { said } = await check(
      t,
      {
        "b.csv": `Buffs
name,durration_ms,refresh,max_stacks,effect,blocked_by
a,1,reste,0,,
A,1,,,damge,
c,1,,,,imune
Total,3
`,
      },
      2,
    );
    assert.deepEqual(said, [
      'b.csv:2: column B: "durration_ms" is nearly the missing column "duration_ms"; rename it, or write "#durration_ms" to mark it as a note',
      'b.csv:3: column C (refresh): found "reste"; did you mean "reset"?',
      "b.csv:3: column D (max_stacks): found 0; expected from 1 to 1000",
      'b.csv:4: column A (name): "A" is in row 3 already; keep one of them',
      'b.csv:4: column E (effect): no loaded module has the effect "damge"; did you mean "damage"?',
      'b.csv:6: warning: column A (name): "Total" is read as a row; if it is a row of totals, start it with #',
      'b.csv:5: warning: column F (blocked_by): no row has "imune" in its tags',
    ]);
  });

  test("of 100,000 rows is read, and one with a fault in each is reported in part", async (t) => {
    const rows = (amount) =>
      sheet([["name", "amount"], ...range(100_000).map((i) => [`b${i}`, amount])]);
    const cwd = folderWith(t, { "good.csv": rows(1), "bad.csv": rows("x") });
    const { stdout } = await new Command(t, ["check", "good.csv"], { cwd }).exits(0);
    assert.equal(stdout, "good.csv: ok, 100000 rows of buffs\n");
    assert.match(
      await complaintOf(t, 2, ["check", "bad.csv"], { cwd }),
      /first 1000 of 100000 problems/,
    );
  });
});

describe("a game's own table", { concurrency: 2 }, () => {
  const BUFFS = "name,effect\nglow,sparkle\n";

  test("is told by its columns, and refers to other tables", async (t) => {
    const files = { "a.csv": "id;weight;grants\n1001;2,5;Glow\n", "b.csv": BUFFS };
    const { items } = await check(t, files, 0, SHOP);
    assert.deepEqual(items, [
      { id: 1001, weight: 2.5, grants: "Glow", rarity: "common", upgrade: 0 },
    ]);
  });

  test("has its references checked", async (t) => {
    const files = { "a.csv": "id,weight,grants,upgrade\n1,1,glo,\n2,1,,3\n", "b.csv": BUFFS };
    assert.deepEqual((await check(t, files, 2, SHOP)).said, [
      'a.csv:2: column C (grants): "glo" is not in the table "buffs"; did you mean "glow"?',
      'a.csv:3: column D (upgrade): "3" is not in the table "items"',
    ]);
  });

  test("takes no comma group in a key or a reference", async (t) => {
    const files = { "a.csv": 'id,weight,upgrade\n"1,001",1,\n2,1,"101,102"\n"3,0",1,2\n' };
    const { said } = await check(t, files, 2, SHOP);
    assert.deepEqual(
      said.map((line) => line.match(/^a.csv:(\d).*could be several ids/)[1]),
      ["2", "3"],
    );
  });

  const configured = (t, files) => {
    const modules = [{ name: "game", settings: { tables: "data" } }, fixture("shop.so")];
    return join(folderWith(t, { "game.json": JSON.stringify({ modules }), ...files }), "game.json");
  };

  test("is found in the folder that the configuration names", async (t) => {
    const path = configured(t, { "data/Items.CSV": "id,weight\n7,1\n", "data/buffs.json": "[]" });
    const { stdout } = await new Command(t, ["check", path]).exits(0);
    assert.match(
      stdout,
      /buffs.json: ok, 0 rows.*\n.*Items.CSV: ok, 1 row of items\n.*a configuration/,
    );
    await Server.start(t, ["run", path, ...ANY_PORTS]);
  });

  test("and its other tables are there for its on_prepare, however they are given", async (t) => {
    const path = configured(t, { "data/items.csv": "id,weight\n7,1\n" });
    const scenario = { buffs: "buffs.csv", units: [{ id: "a" }], steps: [], until_ms: 1 };
    for (const [buff, status, said] of [
      ["glow", 0, ""],
      ["curse", 2, "the shop sells no curse\n"],
    ]) {
      const files = { "buffs.csv": `name\n${buff}\n`, "story.json": JSON.stringify(scenario) };
      const cwd = folderWith(t, files);
      for (const args of [
        ["check", "buffs.csv", ...SHOP],
        ["check", "buffs.csv", path],
        ["sim", "story.json", ...SHOP],
      ]) {
        assert.equal((await new Command(t, args, { cwd }).exits(status)).stderr, said);
      }
    }
  });

  test("that is missing, wrong or there twice keeps the server from starting", async (t) => {
    const run = (files) => complaintOf(t, 2, ["run", configured(t, files), ...ANY_PORTS]);
    assert.match(await run({}), /data: can't open the tables' folder: No such/);
    assert.match(await run({ "data/buffs.csv": "name" }), /needs a file here: items.csv/);
    assert.match(
      await run({ "data/items.csv": "id\n1\n" }),
      /items.csv:1: the column "weight" is missing/,
    );
    assert.match(
      await run({ "data/items.csv": "id,weight", "data/items.json": "[]" }),
      /too; keep one/,
    );
  });
});

describe("a table that a module loads", { concurrency: 2 }, () => {
  const HEDGE = ["--module", fixture("hedge.so")];

  async function expiryOfBriars(t, tables) {
    const steps = [{ t: 0, do: "apply", buff: "briars", to: "a" }];
    const story = JSON.stringify({ ...tables, units: [{ id: "a" }], steps });
    const cwd = folderWith(t, { "story.json": story });
    const args = ["sim", "story.json", "--format", "text", ...HEDGE];
    const { stdout } = await new Command(t, args, { cwd }).exits(0);
    return stdout.match(/([\d.]+) s +a +loses briars/)[1];
  }

  test("is played unless the scenario has its own", async (t) => {
    assert.equal(await expiryOfBriars(t, {}), "1.000");
    assert.equal(await expiryOfBriars(t, { monsters: [{ name: "wolf" }] }), "1.000");
    const buffs = [{ name: "briars", duration_ms: 3000 }];
    assert.equal(await expiryOfBriars(t, { buffs }), "3.000");
  });

  test("does not hide the file that is checked, whose warnings come once", async (t) => {
    const { buffs, said } = await check(
      t,
      { "b.csv": "name,period_ms,perod_ms\nglow,1,\n" },
      0,
      HEDGE,
    );
    assert.deepEqual(
      buffs.map((row) => row.name),
      ["glow"],
    );
    assert.deepEqual(said, [
      'b.csv:1: warning: column C: "perod_ms" is ignored; did you mean "period_ms"?',
    ]);
  });
});

test("a length keeps three decimals, and has a range", async (t) => {
  const { monsters } = await check(
    t,
    { "monsters.csv": "name,attack_range\na,2.125\nb,0.1\nc," },
    0,
  );
  assert.deepEqual(
    monsters.map((row) => row.attack_range),
    [2.125, 0.1, 2],
  );
  const { said } = await check(t, { "monsters.csv": "name,attack_range\na,-2.5" }, 2);
  assert.match(said[0], /:2: column B \(attack_range\): found -2.5; expected from 0 to 1000000$/);
});

test("a column that may be a missing one under another name gets a warning", async (t) => {
  const cases = [
    ["unit_skills.csv", "name,player\na,TRUE", /"player" is ignored.* "for_players"/],
    ["unit_skills.csv", "name,Debuff\na,burn", /"Debuff" is ignored.* "buffs"/],
    ["unit_skills.csv", "name,hero\na,TRUE\nb,-\nc,no", /"hero" .* true or false.*"for_players"/],
    ["unit_skills.json", '[{"name":"a","hero":true},{"name":"b","hero":false}]', /true or false/],
    ["monsters.csv", "name,boss rules\na,use zap", /"boss rules" is ignored.* "rules"/],
    ["buffs.csv", "name,tags\na,Stunned\nb,stunned|stun\nc,loot|stun_immune", /:2: .* is "stun"$/],
    ["buffs.csv", "name,tags\na,rooted", /"rooted" is only a label.* is "root"$/],
    ["unit_skills.csv", "name,hero,#player\na,TRUE,TRUE\nb,maybe,TRUE"],
    ["unit_skills.csv", "name,debuff,buffs,self_buffs\na,burn,,"],
    ["monsters.csv", "name,elite\na,TRUE"],
  ];
  for (const [file, text, warning] of cases) {
    const { said } = await check(t, { [file]: text }, 0);
    assert.equal(said.length, warning ? 1 : 0, `${text}: ${said}`);
    if (warning) assert.match(said[0], warning);
  }
});

test("a number in the wrong unit is refused with the right one", async (t) => {
  const times = await check(t, { "buffs.csv": "name,duration_ms\na,4s\nb,1.5 min" }, 2);
  assert.match(times.said[0], /found "4s"; this column is in milliseconds, so write 4000$/);
  assert.match(times.said[1], /so write 90000$/);
  const files = {
    "own.lua": `tickyard.module { opcodes = { 1000, 1099 } }
      tickyard.table("odds", { columns = { { name = "name" }, { name = "chance", kind = "number", max = 1 } } })`,
    "odds.csv": "name,chance\na,25\nb,250\nc,150%",
  };
  const { said } = await check(t, files, 2, ["--module", "./own.lua"], ["odds.csv"]);
  assert.match(said[0], /found 25; expected from \S+ to 1; for a percentage, write 25%$/);
  for (const line of [said[1], said[2]]) assert.match(line, /to 1$/);
});
