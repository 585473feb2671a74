// The tables that `tickyard gen` writes for clients. The C# is compiled and run with the clients.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { codeBlocks, ROOT } from "../package/pages.mjs";
import { Command, complaintOf, folderWith } from "./support/command.mjs";
import { requirePackage } from "./support/packages.mjs";
import { LOOT_SERVER } from "./support/tables.mjs";
import { csv, workbook } from "./support/workbook.mjs";

const TSC = join(ROOT, "web/node_modules/.bin/tsc");

const gameWith = (t, files) => folderWith(t, { "game.json": LOOT_SERVER, ...files });
const command = (...asked) => [
  ...["gen", "game.json", "--typescript", "out"],
  ...asked.flatMap((each) => ["--ship", each]),
];

async function generate(t, files, ...asked) {
  const cwd = gameWith(t, files);
  const { stdout, stderr } = await new Command(t, command(...asked), { cwd }).exits(0);
  const source = readFileSync(join(cwd, "out/tables.ts"), "utf8");
  const { code } = requirePackage("esbuild").transformSync(source, { loader: "ts" });
  const { readTables } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const bytes = readFileSync(join(cwd, "out/tables.bytes"));
  return { cwd, stdout, stderr, source, bytes, readTables, tables: readTables(bytes) };
}

const MAPS = { "data/maps.csv": "name,path\nInn,secret/inn\n" };
const DROPS = { "data/drops.csv": "id,title,chance,seed\n1,axe,0.0004,7\n" };

describe("tables for clients", { concurrency: 2 }, () => {
  test("have every kind of column", async (t) => {
    const title = `"${"斧".repeat(99)}"\n*/`;
    const drops = csv([
      "id title price chance weight lasts_ms is_bound rarity map tags counts parts odds serial".split(
        " ",
      ),
      [
        7,
        title,
        -3,
        0.0004,
        2.5,
        1500,
        "yes",
        "传说",
        "inn",
        "a|b",
        "-5|9",
        8,
        "25%",
        2n ** 63n - 1n,
      ],
      [8],
    ]);
    const files = { ...MAPS, "data/drops.csv": drops };
    const { tables, bytes, readTables } = await generate(t, files, "*");
    assert.deepEqual(tables.drops.find(7), {
      ...{ id: 7, title, price: -3, chance: 0.0004, weight: 2.5, lastsMs: 1500, isBound: true },
      ...{ rarity: "传说", map: "inn", tags: ["a", "b"], counts: [-5, 9], parts: [8] },
      ...{ odds: [0.25], serial: 2n ** 63n - 1n },
    });
    const [, blank] = tables.drops;
    assert.deepEqual(
      [blank.map, blank.lastsMs, blank.rarity, blank.odds],
      [null, null, "common", []],
    );
    assert.deepEqual([tables.maps.find("iNN").name, tables.maps.find("inn ")], ["Inn", undefined]);

    const alone = new Uint8Array(bytes);
    assert.deepEqual(readTables(alone.buffer), tables);
    for (let size = 0; size < alone.length; size++)
      assert.throws(() => readTables(alone.subarray(0, size)), /cut short/);
    assert.throws(() => readTables(Buffer.concat([bytes, bytes])), /damaged/);
  });

  const skip = !existsSync(TSC) && "`./dev lint` installs the compiler";
  test("have types that pass the strictest checks, with the manual's code", { skip }, async (t) => {
    const use = codeBlocks("docs/tables.md", "ts").join("\n");
    const { cwd } = await generate(t, { ...MAPS, ...DROPS, "use.ts": use }, "*");
    const checks = `noEmit strict skipLibCheck noUncheckedIndexedAccess exactOptionalPropertyTypes
      noUnusedLocals noImplicitReturns erasableSyntaxOnly`.split(/\s+/);
    const flags = [...checks.map((name) => `--${name}`), "--target", "es2022"];
    flags.push("--module", "esnext", "--moduleResolution", "bundler");
    await promisify(execFile)(TSC, [...flags, "use.ts"], { cwd }).catch(({ stdout }) =>
      assert.fail(stdout),
    );
  });

  test("have only what is asked for, in the code and in the rows", async (t) => {
    const { tables, stdout, source, bytes } = await generate(t, { ...MAPS, ...DROPS });
    assert.deepEqual(Object.keys(tables), ["drops"]);
    assert.deepEqual(tables.drops.rows, [{ id: 1, title: "axe" }]);
    assert.equal(bytes.length, 8 + 4 + 4 + 1 + "axe".length);
    assert.doesNotMatch(source, /chance|seed|maps/i);
    assert.match(stdout, /^drops: 1 of 1 row, with id, title; kept from clients: price, chance, /m);
    assert.match(stdout, /^maps: kept from clients$/m);
  });

  test("may be asked for by column, and their code refuses another run's columns", async (t) => {
    const plain = await generate(t, DROPS);
    const { tables, bytes } = await generate(t, { ...MAPS, ...DROPS }, "Drops.Chance", "maps.name");
    assert.deepEqual(tables.drops.rows, [{ id: 1, title: "axe", chance: 0.0004 }]);
    assert.deepEqual(tables.maps.rows, [{ name: "Inn" }]);
    assert.throws(() => plain.readTables(bytes), /other columns than this code/);
    const later = await generate(t, { "data/drops.csv": "id,title\n5,hat\n" });
    assert.equal(plain.readTables(later.bytes).drops.find(5).title, "hat");
  });

  const names = ["id", "price", "chance", "title", "seed"];
  const row = [1, 30, 0.5, "axe", 7];
  for (const [marks, drops] of Object.entries({
    "ET's": [
      ["", "", "c", "s", "s", "c"],
      ["", ...names],
      ["", ...row],
      ["s", 2],
    ],
    "Luban's": [
      ["##var", ...names],
      ["##group", "", "c,s", "s", "admin", "c"],
      ["", ...row],
    ],
    "Luban's in types": [
      ["##var", ...names],
      ["##type", "int", "int#group=c", "float&group=s", "string#group=e", "int"],
      ["", ...row],
    ],
    "a row of": [names, ["", "both", "Server", "服务器", "all"], row],
  })) {
    test(`follow ${marks} marks, and what is kept stays so whatever is asked`, async (t) => {
      const marked = await generate(t, { "data/drops.csv": csv(drops) });
      assert.deepEqual(marked.tables.drops.rows, [{ id: 1, price: 30 }]);
      const all = await generate(t, { "data/all.xlsx": workbook({ drops }) }, "*");
      const { chance, title, seed, weight } = all.tables.drops.find(1);
      assert.deepEqual([chance, title, seed, weight], [undefined, undefined, undefined, 0]);
    });
  }

  test("follow a mark of the whole table", async (t) => {
    const sheet = (mark) => workbook({ Sheet1: [[mark], ["", "name", "path"], ["", "inn", "x"]] });
    for (const [file, mark, asked, goes] of [
      ["maps@cs.xlsx", "", [], true],
      ["maps.xlsx", "cs", [], true],
      ["maps@s.xlsx", "cs", ["*"], false],
      ["maps.xlsx", "s", ["*"], false],
    ]) {
      const { tables } = await generate(t, { [`data/${file}`]: sheet(mark) }, ...asked);
      assert.deepEqual(
        tables.maps?.rows,
        goes ? [{ name: "inn", path: "x", exits: [] }] : undefined,
      );
    }
  });

  test("warn of a column for clients that the table lacks", async (t) => {
    const { stderr } = await generate(t, { "data/drops.csv": ",c\nid,icon\n1,a.png\n" });
    assert.match(stderr, /^.*drops.csv: warning: marked for clients, but left out .*: "icon"\n$/);
  });

  const lua = (columns) => ({
    "game.json": JSON.stringify({ modules: ["game", "./own.lua"] }),
    "own.lua": `tickyard.module {}
      tickyard.table("own", { optional = true, columns = { { name = "id" }, ${columns} } })`,
  });
  for (const [cause, files, ...asked] of [
    [/no column is for clients/, lua('{ name = "chance" }')],
    [/has that table; did you mean "drops"/, DROPS, "drop"],
    [/no such column; did you mean "chance"/, DROPS, "drops.chanse"],
    [/drops.seed: its module, or a mark in its sheet, keeps it/, DROPS, "drops.seed"],
    [/maps: the table has no file/, DROPS, "maps"],
    [/drops.csv:2: column B \(price\)/, { "data/drops.csv": "id,price\n1,dear\n" }],
    [/JavaScript would round/, { "data/drops.csv": `id,counts\n1,1|${2n ** 53n}\n` }, "drops"],
    [/would be ToString .* the generated code itself/, lua('{ name = "to_string", ship = true }')],
    [/"a-b" .* would be AB/, lua('{ name = "kind", choices = { "a b", "a-b" }, ship = true }')],
  ]) {
    test(`are not written with: ${cause.source}`, async (t) => {
      const cwd = gameWith(t, files);
      const { stderr } = await new Command(t, command(...asked), { cwd }).exits(2);
      assert.match(stderr, cause);
      assert.ok(!existsSync(join(cwd, "out")));
    });
  }

  test("need a client's language", async (t) => {
    const cwd = gameWith(t, DROPS);
    assert.match(await complaintOf(t, 2, ["gen", "game.json", "--c", "out"], { cwd }), /--csharp/);
  });
});
