// Other tools' headings, lists and doubles, each in CSV and in a workbook.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, LOOT, picked } from "./support/tables.mjs";
import { range } from "./support/wait.mjs";
import { csv, workbook } from "./support/workbook.mjs";

/** Both forms must give the same rows, and as many complaints. */
async function read(t, rows, status = 0, table = "drops") {
  const text = await check(t, { [`${table}.csv`]: csv(rows) }, status, LOOT);
  const book = await check(t, { "all.xlsx": workbook({ [table]: rows }) }, status, LOOT);
  assert.deepEqual(book[table], text[table]);
  assert.equal(book.said.length, text.said.length, book.said.join("\n"));
  return { rows: text[table], said: text.said, ofBook: book.said };
}

function orders(items) {
  if (items.length <= 1) return [items];
  return items.flatMap((first) =>
    orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]),
  );
}

describe("headings", { concurrency: 2 }, () => {
  const TABLES = {
    drops: {
      names: ["id", "title", "price"],
      types: ["int", "string", "long"],
      comments: ["Number", "What it is called", "In gold, 0 if free"],
      data: [
        [1, "axe", 30],
        [2, "hat", 5],
      ],
    },
    monsters: {
      names: ["name", "hp", "speed"],
      types: ["string", "int", "float"],
      comments: ["名字", "生命", "速度"],
      data: [["wolf", 30, 2.5]],
    },
  };
  for (const [table, { data, ...kinds }] of Object.entries(TABLES)) {
    for (const order of orders(Object.keys(kinds))) {
      test(`of ${table} may be ${order.join(", then ")}`, async (t) => {
        const { rows, said } = await read(
          t,
          [...order.map((kind) => kinds[kind]), ...data],
          0,
          table,
        );
        assert.deepEqual([picked(rows, ...kinds.names), said], [data, []]);
      });
    }
  }

  const TEXT = {
    names: ["name", "path"],
    types: ["string", "string"],
    comments: ["Map", "Its file"],
  };
  for (const order of orders(Object.keys(TEXT))) {
    test(`of a table that is all text, as ${order.join(", ")}, never become a row unseen`, async (t) => {
      const sheet = [...order.map((kind) => TEXT[kind]), ["harbour", "maps/harbour"]];
      const { rows, said } = await read(t, sheet, 0, "maps");
      const isUnclear = order[2] === "comments";
      assert.deepEqual(picked(rows, "name").flat(), isUnclear ? ["Map", "harbour"] : ["harbour"]);
      assert.match(said.join(), isUnclear ? /:3: warning: "Map" is read as a row/ : /^$/);
    });
  }

  const LAYOUTS = {
    ET: [
      ["cs"],
      ["", "", "", "#", "c", "#", "s", ""],
      ["", "", "Id", "测试说明", "名字", "权重", "价格", "数量"],
      ["", "", "Id", "", "Title", "Weight", "Price", "Counts"],
      ["", "", "int", "", "string", "float", "int", "int[]"],
      ["", "", 1, "试", "axe", "heavy", 30, "1,2"],
      ["", "#", 9, "", "gone", "", "x", ""],
      ["", "s", 2, "", "hat", 7, 5, ""],
    ],
    Luban: [
      ["##var", "id", "title#default=x", "price&group=s", "counts"],
      ["##type", "int", "string?", "int", "(list#sep=;),int"],
      ["##group", "", "c,s", "", ""],
      ["##", "编号", "名称", "价格", ""],
      ["", 1, "axe", 30, "1;2"],
      ["##", 9, "gone", "x", ""],
      ["test", 2, "hat", 5, ""],
    ],
    "Game Framework": [
      ["#", "掉落表", "", "", "", "", ""],
      ["#", "Id", "", "Title", "Price", "Count0", "Count1"],
      ["#", "int", "", "string", "int", "int", "int"],
      ["#", "编号", "策划备注", "名称", "价格", "数量0", "数量1"],
      ["", 1, "斧", "axe", 30, 1, 2],
      ["", 2, "帽", "hat", 5, "", ""],
    ],
    "a sheet with a row of units": [
      ["id", "title", "price", "counts"],
      ["", "", "gold", ""],
      [1, "axe", 30, "1|2"],
      [2, "hat", 5, ""],
    ],
    "a tool with a row of c and s": [
      ["编号", "名称", "价格", "数量"],
      ["id", "title", "price", "counts"],
      ["cs", "client", "s", "all"],
      ["int32", "str", "uint32", "list<int>"],
      [1, "axe", 30, "[1, 2]"],
      [2, "hat", 5, "[]"],
    ],
  };
  for (const [tool, sheet] of Object.entries(LAYOUTS)) {
    test(`may be those of ${tool}`, async (t) => {
      const { rows, said } = await read(t, sheet);
      assert.deepEqual(said, []);
      assert.deepEqual(picked(rows, "id", "title", "price", "weight", "counts"), [
        [1, "axe", 30, 0, [1, 2]],
        [2, "hat", 5, 0, []],
      ]);
    });
  }

  for (const first of [
    ["text", "maps/text"],
    ["long", ""],
    ["s", ""],
    ["name", "maps/name"],
  ]) {
    test(`do not take in a first row named ${first[0]}`, async (t) => {
      const { rows, said } = await read(t, [TEXT.names, first], 0, "maps");
      assert.deepEqual([picked(rows, "name", "path"), said], [[first], []]);
    });
  }

  test("do not take in first rows that look like marks or types", async (t) => {
    const marks = await read(t, [TEXT.names, ["all", "server"]], 0, "maps");
    assert.deepEqual(picked(marks.rows, "name", "path"), [["all", "server"]]);
    assert.match(marks.said.join(), /"all" is read as a row/);
    const late = await read(t, [["name"], ["rope"], ["string"]], 0, "maps");
    assert.deepEqual(picked(late.rows, "name").flat(), ["rope", "string"]);
  });

  const { names, types } = TABLES.monsters;
  for (const [status, cause, sheet] of [
    [2, 'found "1O0"; expected a number', [names, types, ["wolf", "1O0", ""]]],
    [2, 'found "lots"; expected a number', [names, types, ["wolf", "lots", 2]]],
    [2, 'found "TBD"; expected a number', [names, ["wolf", "TBD", "TBD"]]],
    [0, '"wolf" is taken for comments', [names, types, ["wolf", "TBD", "TBD"]]],
    [0, '"名字" is taken for comments', [names, TABLES.monsters.comments]],
    [2, 'found "int"; expected a number', [names, ["wolf", 1, 2], types]],
    [0, '"bear" is above the headings', [["bear", 9, 1], names, ["wolf", 1, 2]]],
    [2, "has the table on its side", [["##var#column"], ["name", "wolf"], ["hp", 5]]],
  ]) {
    test(`that are in doubt get: ${cause}`, async (t) => {
      const { said } = await read(t, sheet, status, "monsters");
      assert.ok(said[0].includes(cause), said.join("\n"));
    });
  }
});

describe("a column", { concurrency: 2 }, () => {
  const sheetOf = (column, cells) => [["id", column], ...cells.map((cell, i) => [i + 1, cell])];

  for (const [column, cells] of Object.entries({
    chance: [
      ["0.0004", 0.0004],
      ["25%", 0.25],
      ["0.07 ％", 0.0007],
      ["4E-05", 0.00004],
      ["1.1%", 0.011],
      ["0,0004", 0.0004],
      ["0.30000000000000004", 0.3],
      ["0.3333333333333333", 1 / 3],
      ["6.02214076e23", 6.02214076e23],
    ],
    weight: [["12.5%", 0.125]],
    counts: [
      ...["1|-2|3", "1,-2,3", "1; -2; 3;", "１，-2，3", "{1,-2,3}", "1\n-2\n3", "1,-2,\n3"].map(
        (text) => [text, [1, -2, 3]],
      ),
      ["101,102", [101, 102]],
      [7, [7]],
      ["-", []],
      [range(1024).join("|"), range(1024)],
    ],
    odds: [
      ["0.0004|25%|-1", [0.0004, 0.25, -1]],
      ["1,5", [1, 5]],
    ],
    parts: [
      ["2,1", [2, 1]],
      ["1|0", [1, 0]],
    ],
    tags: ["a|b c", "a, b c", "a;;b c", "a、b c"].map((text) => [text, ["a", "b c"]]),
  })) {
    test(`of ${column} takes each way to write them`, async (t) => {
      const [typed, meant] = [0, 1].map((side) => cells.map((pair) => pair[side]));
      const { rows, said } = await read(t, sheetOf(column, typed));
      assert.deepEqual([picked(rows, column).map(([value]) => value), said], [meant, []]);
    });
  }

  for (const [column, cells] of Object.entries({
    chance: [
      ["-0.0004", "expected 0 or more"],
      ["25%%", "expected a number"],
      ["1e999", "too large"],
      ["1e-999", "too small"],
      ["inf", "expected a number"],
      ["1,250", "could be a decimal point"],
    ],
    weight: [["0.04%", "three decimals at most"]],
    price: [["100%", "not a percentage"]],
    counts: [
      ["1,2;3,4", "several kinds of separator"],
      ["1,,3", "one of its items is blank"],
      ["100 200", "with | , or ; between them"],
      ["100_200", "with | , or ; between them"],
      ["1,000", "could split off thousands"],
      ["1|2.5", 'found "2.5"; expected a whole number'],
      ["1|-6", "found -6; expected -5 or more"],
      [range(1025).join("|"), "1,024 numbers at most"],
    ],
    odds: [["1|100.0001", "expected from -1 to 100"]],
    parts: [["1,7", '"7" is not in the table "drops"']],
    tags: [
      ["a,b|c", "several kinds of separator"],
      [range(65).join(";"), "64 names at most"],
    ],
  })) {
    test(`of ${column} refuses what it can't be sure of, at its cell`, async (t) => {
      const typed = cells.map(([text]) => text);
      const { said, ofBook } = await read(t, sheetOf(column, typed), 2);
      assert.equal(said.length, cells.length, said.join("\n"));
      for (const [i, [, cause]] of cells.entries()) {
        assert.ok(said[i].startsWith(`drops.csv:${i + 2}: column B (${column}): `), said[i]);
        assert.ok(ofBook[i].startsWith(`all.xlsx: sheet "drops", cell B${i + 2} (${column}): `));
        assert.ok(said[i].includes(cause) && ofBook[i].includes(cause), said[i]);
      }
    });
  }

  test("of doubles between semicolons has decimal commas", async (t) => {
    const inCsv = (cells, status) =>
      check(t, { "drops.csv": csv(sheetOf("odds", cells), ";") }, status, LOOT);
    const { drops } = await inCsv(["0,5|1,25", "0,5;2", "1,5|", "1,2,3", "0.5,2", "1, 5"], 0);
    assert.deepEqual(
      drops.map((row) => row.odds),
      [[0.5, 1.25], [0.5, 2], [1.5], [1, 2, 3], [0.5, 2], [1, 5]],
    );
    assert.match((await inCsv(["1,5"], 2)).said[0], /two numbers, or one with a decimal comma/);
  });

  test("of numbers in JSON may be an array", async (t) => {
    const files = { "drops.json": '[{"id": 1, "odds": [4e-4, "5%"], "parts": [1], "counts": []}]' };
    const { drops } = await check(t, files, 0, LOOT);
    assert.deepEqual(picked(drops, "odds", "parts", "counts"), [[[0.0004, 0.05], [1], []]]);
  });

  const SPANNED = [
    [1, 4, "", "5|6", 9],
    [2, "-", 7, "", 9],
  ];
  const COUNTS = [
    [[4, 5, 6], 9],
    [[7], 9],
  ];
  for (const headings of [
    ["counts", "counts", "counts"],
    ["Count 1", "count_2", "counts[3]"],
    ["[counts", "", "counts]"],
  ]) {
    test(`spans the cells under ${headings}`, async (t) => {
      const { rows, said } = await read(t, [["id", ...headings, "price"], ...SPANNED]);
      assert.deepEqual([picked(rows, "counts", "price"), said], [COUNTS, []]);
    });
  }

  test("spans a merged heading, which CSV saves as blanks", async (t) => {
    const rows = [["id", "counts", "", "", "price"], ...SPANNED];
    const book = workbook({ drops: { rows, merged: ["B1:D1"] } });
    for (const files of [{ "a.xlsx": book }, { "drops.csv": csv(rows) }]) {
      const { drops, said } = await check(t, files, 0, LOOT);
      assert.deepEqual([picked(drops, "counts", "price"), said], [COUNTS, []]);
    }
    const { said } = await check(t, { "a.xlsx": workbook({ drops: rows }) }, 0, LOOT);
    assert.match(said.join(), /cell D2: "5\|6" has no heading|cell C3: "7" has no heading/);
  });

  test("that spans cells names the one that is wrong", async (t) => {
    const sheet = [
      ["name", "exit1", "exit2", "exit3"],
      ["inn", "inn", "", "yard"],
    ];
    const { said, ofBook } = await read(t, sheet, 2, "maps");
    assert.deepEqual(said, ['maps.csv:2: column D (exits): "yard" is not in the table "maps"']);
    assert.match(ofBook[0], /cell D2 \(exits\)/);
  });

  test("of one integer does not take a list in silence", async (t) => {
    const { said } = await read(t, sheetOf("price", ["101,102"]));
    assert.match(said[0], /"101,102" is read as one number/);
  });
});
