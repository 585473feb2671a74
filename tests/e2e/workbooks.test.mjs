// Workbooks: their cells, their sheets, their limits, and a server that reads them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { check, LOOT, LOOT_SERVER, picked } from "./support/tables.mjs";
import { range } from "./support/wait.mjs";
import { partsOf, raw, rich, shown, workbook, zip } from "./support/workbook.mjs";

const SHEET = "xl/worksheets/sheet0.xml";
const sheetOf = (column, cells) => [["id", column], ...cells.map((cell, i) => [i + 1, cell])];
const idsIn = (...ids) => [["id"], ...ids.map((id) => [id])];
const MAPS = [["name"], ["inn"]];

const read = (t, book, status = 0) => check(t, { "a.xlsx": book }, status, LOOT);

describe("a workbook's cell", { concurrency: 2 }, () => {
  for (const [column, cells] of Object.entries({
    title: [
      [rich('<r><rPr><b/></rPr><t xml:space="preserve">War </t></r><r><t>axe</t></r>'), "War axe"],
      [rich('<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'), "東京"],
      [rich("<t>a_x000D_\nb_x0009_c_x005F_x0041__xD83D__xDE00_</t>"), "a\nb\tc_x0041_😀"],
      [rich("<t>_x0000_ _xD83D_ &lt;&amp;</t>"), "_x0000_ _xD83D_ <&"],
      [raw('t="inlineStr"', "<is><r><t>in</t></r><r><t>line</t></r></is>"), "inline"],
      [raw('t="str"', '<f>"a"&amp;"b"</f><v>ab</v>'), "ab"],
      [raw('t="str"', '<f>""</f><v></v>'), ""],
      [raw("", "<v>0.10000000000000001</v>"), "0.1"],
      [raw("", "<v>1.2E+3</v>"), "1200"],
      [-12.75, "-12.75"],
      [true, "TRUE"],
      [shown(0.07, 9), "7%"],
      [shown(45292, 14), "2024-01-01"],
      [shown(45292.75, "yyyy\\-mm\\-dd hh:mm"), "2024-01-01 18:00:00"],
      [shown(0.0625, 20), "01:30:00"],
      [shown(1.5, "[h]:mm"), "36:00:00"],
      [shown(5, '[Red]0" days"\\s;d'), "5"],
      [raw('t="d"', "<v>2024-01-01T00:00:00</v>"), "2024-01-01T00:00:00"],
    ],
    chance: [
      [raw("", "<v>4.0000000000000002E-4</v>"), 0.0004],
      [shown(0.25, 9), 0.25],
      [shown("7.0000000000000007E-2", "0.0%"), 0.07],
      [shown(1 / 3, 10), 1 / 3],
      [shown(25, '0"%"'), 25],
      [shown(1.125, "0.0"), 1.125],
    ],
    price: [
      [raw("", "<f>A1*2</f><v>11999.999999999998</v>"), 12000],
      [raw("", '<f t="shared" si="0"/><v>0</v>'), 0],
      [shown(101102, 3), 101102],
      [" 12 ", 12],
    ],
    is_bound: [
      [true, true],
      [false, false],
      [1, true],
    ],
  })) {
    test(`gives ${column} what it shows`, async (t) => {
      const [stored, meant] = [0, 1].map((side) => cells.map((pair) => pair[side]));
      const { drops, said } = await read(t, workbook({ drops: sheetOf(column, stored) }));
      assert.deepEqual([picked(drops, column).flat(), said], [meant, []]);
    });
  }

  test("keeps every digit, and may count days from 1904", async (t) => {
    const rows = [
      ["id", "serial", "title"],
      [1, raw("", "<v>9007199254740993</v>"), shown(1, 14)],
    ];
    const { stdout } = await read(t, workbook({ drops: rows }, '<workbookPr date1904="1"/>'));
    assert.match(stdout, /"title":"1904-01-02".*"serial":9007199254740993/);
  });

  for (const [column, cell, cause, settings] of [
    ["title", raw('t="e"', "<f>1/0</f><v>#BUSY!</v>"), '"#BUSY!"; a formula has failed'],
    ["title", raw("", "<f>A1</f><v/>"), "its formula has no stored value"],
    ["price", raw("", "<f>A1</f><v>0</v>"), "no stored value", '<calcPr fullCalcOnLoad="1"/>'],
    ["price", shown(1, 9), '"100%"; expected a whole number'],
    ["price", shown(45293, 16), '"2024-01-02"; the spreadsheet has made it a date'],
    ["tags", shown(0.0625, 20), "has made it a date or a time"],
    ["counts", shown(101102, "#,##0"), "is stored as one number"],
    ["serial", raw("", "<v>1234567890123450</v>"), "has dropped digits"],
    ["serial", raw("", "<v>1.23456789012345E+18</v>"), "has dropped digits"],
  ]) {
    test(`of ${column} is refused with: ${cause}`, async (t) => {
      const { said } = await read(t, workbook({ Drops: sheetOf(column, ["", cell]) }, settings), 2);
      assert.equal(said.length, 1, said.join("\n"));
      assert.ok(said[0].startsWith(`a.xlsx: sheet "Drops", cell B3 (${column}): `), said[0]);
      assert.ok(said[0].includes(cause), said[0]);
    });
  }

  test("that is merged counts in each row and column that it covers", async (t) => {
    const rows = [
      ["Drops"],
      ["id", "title", "", "price", "seed", "counts", ""],
      ["", "Name", "", "Gold"],
      [1, "axe", "", 5, "", 7],
      [2, "", "hat", "", "hidden", 8, 9],
      [3, "pin"],
      [],
      [4],
    ];
    const merged = ["A1:XFD1", "A2:A3", "B2:C2", "F2:G2", "D4:E5", "F4:G4", "A6:A7", "B6:C7"];
    const { drops, said } = await read(t, workbook({ drops: { rows, merged } }));
    assert.deepEqual(said, []);
    assert.deepEqual(picked(drops, "id", "title", "price", "seed", "counts"), [
      [1, "axe", 5, 5, [7]],
      [2, "hat", 5, 5, [8, 9]],
      [3, "pin", 0, 0, []],
      [4, "", 0, 0, []],
    ]);
  });

  for (const [row, merged, cause] of [
    [["inn", "a", "b"], ["B1:C1"], 'cell C2 (path): found "b"; another cell under the same'],
    [["Inns", "", "x"], ["A2:B2"], 'cell A2: "Inns" is merged across columns'],
    [["inn", "a", "b"], ["A2:C2", "B2:C2"], "cell C2: it is in two merged cells"],
  ]) {
    test(`that is merged is refused with: ${cause}`, async (t) => {
      const maps = { rows: [["name", "path"], row], merged };
      const { said } = await read(t, workbook({ maps }), 2);
      assert.ok(said[0].startsWith(`a.xlsx: sheet "maps", ${cause}`), said[0]);
    });
  }

  test("is read as other programs write it", async (t) => {
    const parts = partsOf({ maps: [] });
    const text = (value) => `<x:c t="inlineStr"><x:is><x:t>${value}</x:t></x:is></x:c>`;
    parts["XL/Other.xml"] = Buffer.from(
      `\ufeff<x:worksheet xmlns:x="x"><x:sheetData><x:row>${text("name")}${text("path")}</x:row>
       <x:row>${text("inn")}${text("é")}<x:c/></x:row></x:sheetData></x:worksheet>`,
      "utf16le",
    );
    const links = "xl/_rels/workbook.xml.rels";
    for (const target of ["/xl/other.xml", "../xl/other.xml"]) {
      const moved = parts[links].replace("worksheets/sheet0.xml", target);
      const { maps } = await read(t, zip({ ...parts, [links]: moved }));
      assert.deepEqual(picked(maps, "name", "path"), [["inn", "é"]]);
    }
  });
});

describe("a workbook", { concurrency: 2 }, () => {
  const PARTS = partsOf({ drops: sheetOf("title", ["axe"]) });
  const edited = (from, to, part = SHEET) => {
    assert.ok(PARTS[part].includes(from));
    return zip({ ...PARTS, [part]: PARTS[part].replace(from, to) });
  };
  const flipped = (bytes, at) => bytes.map((byte, i) => (i === at ? ~byte : byte));
  const whole = zip(PARTS);
  const MIB = 1 << 20;
  const long = rich(`<t>${"x".repeat(MIB / 8)}</t>`);

  for (const [cause, content] of Object.entries({
    "unpacks to more than the limit of 256 MiB": () =>
      zip({ ...PARTS, "xl/media/a.png": { content: "", size: 256 * MIB } }),
    "unpacks to more than its stated size": () =>
      zip({ ...PARTS, [SHEET]: { content: PARTS[SHEET] + " ".repeat(MIB), size: 1000 } }),
    "cells unpack to more than the limit of 256 MiB": () =>
      workbook({ drops: { rows: sheetOf("title", [long, ...range(2100)]), merged: ["B2:B9999"] } }),
    "1048576 cells at most that are merged": () =>
      edited(
        "</sheetData><mergeCells>",
        '<row r="99"><c r="XFD99"><v>1</v></c></row></sheetData><mergeCells><mergeCell ref="C1:XFD99"/>',
      ),
    "256 KiB of text at most": () => edited("axe", "x".repeat(MIB), "xl/sharedStrings.xml"),
    "has a tag of over 1 MiB": () => edited('r="A1"', `r="${"x".repeat(2 * MIB)}"`),
    "nests too deep": () => edited("<sheetData>", "<a>".repeat(99)),
    "has a document type": () => edited("<worksheet>", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet>'),
    'cell B2: the workbook is damaged: it has no text with the number "9"': () =>
      edited("<v>2</v>", "<v>9</v>"),
    'cell A2: the workbook is damaged: "one" is no number': () =>
      edited('"A2" ><v>1', '"A2" ><v>one'),
    'the next cell, "A1", is out of order': () => edited('r="B2"', 'r="A1"'),
    'the next cell, "XFE2", is out of order, or past the last': () => edited('r="B2"', 'r="XFE2"'),
    "mismatched tag": () => edited("</row>", "</c>"),
    "it lacks the part": () => edited("sheet0", "sheet9", "xl/_rels/workbook.xml.rels"),
    "damaged, or is not all there yet: Not a zip": () => whole.subarray(0, -30),
    "damaged, or is not all there yet: CRC": () =>
      flipped(whole, whole.lastIndexOf("PK\x01\x02") + 16),
    "an archive, but no .xlsx workbook": () => zip({ "content.xml": "<a/>" }),
    "old .xls form, or one with a password": () => Buffer.from("d0cf11e0a1b11ae1", "hex"),
    "no workbook, whatever its name says": () => "id\n1\n",
    "the file is empty": () => "",
    'sheet "drops": no row of headings has the column "id"': () => workbook({ drops: MAPS }),
    "not clear which table it is": () => workbook({ Sheet1: [["cost"]] }),
  })) {
    test(`is refused with: ${cause}`, async (t) => {
      const { said } = await read(t, content(), 2);
      assert.equal(said.length, 1, said.join("\n"));
      assert.ok(said[0].startsWith("a.xlsx: ") && said[0].includes(cause), said[0]);
    });
  }

  test("that names no table is told by its columns, even from a pipe", (t) => {
    const cwd = folderWith(t, { "a.xlsx": workbook({ One: idsIn(1), Two: idsIn(2) }) });
    const script = 'cat a.xlsx | "$TICKYARD" check /dev/stdin "$@"';
    const { stdout } = spawnSync("sh", ["-c", script, "sh", ...LOOT], { cwd, encoding: "utf8" });
    assert.equal(stdout, '/dev/stdin: ok, 2 rows of drops, from "One", "Two"\n');
  });

  test("has all that is passed over listed", async (t) => {
    const drops = [["id", "", "icon"], ["int"], ["Number"], [1, "x", "a.png", "", "z"]];
    const cwd = folderWith(t, { "a.xlsx": workbook({ drops }), "~$a.xlsx": "\x05owner" });
    const args = ["check", "a.xlsx", "~$a.xlsx", ...LOOT];
    const { stdout, stderr } = await new Command(t, args, { cwd }).exits(0);
    assert.equal(
      stdout,
      'a.xlsx: ok, 1 row of drops, from "drops"; passed over: row 2 (types), row 3 (comments), "icon", column B, column E\n',
    );
    assert.match(stderr, /^~\$a.xlsx: warning: this is Excel's lock file, and is passed over\n$/);
  });

  test("gives a scenario its tables", async (t) => {
    const buffs = [
      ["name", "duration_ms"],
      ["string", "int"],
      ["haste", 1500],
    ];
    const steps = [{ t: 0, do: "apply", buff: "haste", to: "a" }];
    for (const sheets of [{ monsters: [["name"]], buffs }, { Sheet1: buffs }]) {
      const story = JSON.stringify({ buffs: "a.xlsx", units: [{ id: "a" }], steps });
      const cwd = folderWith(t, { "story.json": story, "a.xlsx": workbook(sheets) });
      const args = ["sim", "story.json", "--format", "text"];
      const { stdout } = await new Command(t, args, { cwd }).exits(0);
      assert.match(stdout, /1\.500 s +a +loses haste/);
    }
  });
});

describe("the tables' folder", { concurrency: 2 }, () => {
  const inData = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, file]) => [`data/${name}`, file]));
  const readFolder = (t, files, status = 0) =>
    check(t, { "game.json": LOOT_SERVER, ...inData(files) }, status, [], ["game.json"]);

  test("has a table in any workbook's sheet of its name, and warns of other sheets", async (t) => {
    const { drops, maps, said } = await readFolder(t, {
      "Drops.xlsx": workbook({ old: idsIn(9), DROPS: idsIn(1), "#plans": idsIn(8), Sheet3: [] }),
      "world.xlsm": workbook({ maps: { rows: MAPS, state: "hidden" }, bufs: MAPS }),
      "~$world.xlsm": "\x05owner",
      "._world.xlsm": "\0",
      "__beans__.xlsx": workbook({ drops: idsIn(7) }),
      "old.ods": "PK",
    });
    assert.deepEqual([picked(drops, "id"), picked(maps, "name")], [[[1]], [["inn"]]]);
    assert.equal(said.length, 3, said.join("\n"));
    assert.match(said[0], /Drops.xlsx: warning: sheet "old": it is not read/);
    assert.match(said[1], /sheet "bufs": it is not read.*did you mean "buffs"/);
    assert.match(said[2], /old.ods: warning: this kind of workbook is not read/);
  });

  test("has a table in all the sheets of a workbook of its name", async (t) => {
    const hidden = { rows: idsIn(9), state: "hidden" };
    const sheets = { Help: [["Ask Ann"]], Axes: idsIn(1), maps: MAPS, Hats: idsIn(2), Old: hidden };
    const { drops, maps, said } = await readFolder(t, { "drops@s.xlsx": workbook(sheets) });
    assert.deepEqual([picked(drops, "id").flat(), maps.length], [[1, 2], 1]);
    assert.match(
      said.join("\n"),
      /^.*"Help": it is not read.*\n.*"Old": it is hidden, and is not.*$/,
    );
  });

  test("prefers the text that was saved from a workbook, and says so", async (t) => {
    const files = { "drops.csv": "id\n1\n", "drops.xlsx": workbook({ Sheet1: idsIn(2) }) };
    const { drops, said } = await readFolder(t, files);
    assert.deepEqual(picked(drops, "id"), [[1]]);
    assert.match(said.join("\n"), /^.*drops.xlsx: warning: .* from its text file, and not.*$/);
  });

  for (const [cause, files] of Object.entries({
    'b.xlsx: the table "drops" is in': {
      "a.xlsx": workbook({ drops: idsIn(1) }),
      "b.xlsx": workbook({ drops: idsIn(2) }),
    },
    'sheet "B", cell A3 (id): "1" is in row 2 of the sheet "A" already': {
      "drops.xlsx": workbook({ A: idsIn(1), B: idsIn(2, 1) }),
    },
    'no sheet has a row of headings with the column "id"': { "drops.xlsx": workbook({ A: MAPS }) },
    "all.xlsx: the workbook is damaged": { "drops.csv": "id\n", "all.xlsx": "PK\x03\x04" },
    "Drops.xls: this kind of workbook is not read": { "Drops.xls": "" },
  })) {
    test(`is refused with: ${cause}`, async (t) => {
      const errors = (await readFolder(t, files, 2)).said.filter((line) => !/warning/.test(line));
      assert.ok(errors.length === 1 && errors[0].includes(cause), errors.join("\n"));
    });
  }

  async function start(t, ...flags) {
    const book = workbook({ drops: idsIn(1) });
    const folder = folderWith(t, { "game.json": LOOT_SERVER, "data/#all.xlsx": book });
    const args = ["run", join(folder, "game.json"), ...ANY_PORTS, "--data", ":memory:", ...flags];
    const server = await Server.start(t, args);
    async function rows() {
      const [tables] = (await server.api("actors?type=tables")).actors;
      const { shown: facts } = await server.api(`actors/${tables.id}`);
      return Number.parseInt(facts.find(({ name }) => name === "drops").value, 10);
    }
    return { server, rows, pathOf: (name) => join(folder, "data", name) };
  }

  test("is followed by --watch, as Excel saves", async (t) => {
    const { server, rows, pathOf } = await start(t, "--watch");
    writeFileSync(pathOf("~$#all.xlsx"), "\x05owner");
    writeFileSync(pathOf(".8A3F1000"), workbook({ drops: idsIn(1, 2) }));
    renameSync(pathOf(".8A3F1000"), pathOf("#all.xlsx"));
    await server.logs(/the tables are reloaded/);
    assert.equal(await rows(), 2);
    assert.doesNotMatch(server.stderr, /~\$/);
  });

  test("has a workbook read again for a build with other columns", async (t) => {
    const modules = [{ name: "game", settings: { tables: "data" } }, "./shop.so"];
    const bookWith = (column) => workbook({ items: sheetOf(column, [2.5]) });
    const cwd = folderWith(t, {
      "game.json": JSON.stringify({ modules }),
      "data/a.xlsx": bookWith("weight"),
    });
    cpSync(fixture("shop.so"), join(cwd, "shop.so"));
    const server = await Server.start(t, ["run", "game.json", ...ANY_PORTS, "--data", ":memory:"], {
      cwd,
    });
    cpSync(fixture("shop_priced.so"), join(cwd, "shop.so"));
    const reload = ["ctl", "reload", "shop", "--admin", server.url];
    assert.match(
      await complaintOf(t, 1, reload),
      /sheet "items", row 1: the column "price" is missing/,
    );
    writeFileSync(join(cwd, "data/a.xlsx"), bookWith("price"));
    await new Command(t, reload).exits(0);
  });

  test("keeps its rows through a reload of a workbook that is cut short, or has lost them", async (t) => {
    const { server, rows, pathOf } = await start(t);
    const reload = ["ctl", "reload-tables", "--admin", server.url];
    const next = workbook({ drops: idsIn(1, 2, 3) });
    for (const [content, cause] of [
      [next.subarray(0, 500), /not all there yet/],
      [workbook({ draft: idsIn(4, 5) }), /no sheet is named after the table "drops"/],
    ]) {
      writeFileSync(pathOf("#all.xlsx"), content);
      assert.match(await complaintOf(t, 1, reload), cause);
      assert.equal(await rows(), 1);
    }
    rmSync(pathOf("#all.xlsx"));
    writeFileSync(pathOf("other.xlsx"), next);
    await new Command(t, reload).exits(0);
    assert.equal(await rows(), 3);
  });
});
