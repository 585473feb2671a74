// tickyard gen: what it writes, and what it refuses. Other tests compile and run its code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Command, complaintOf, folderWith } from "./support/command.mjs";

const proto = (...lines) =>
  ['syntax = "proto3";', 'import "tickyard/options.proto";', "message Order {}", ...lines, ""].join(
    "\n",
  );
const rpc = (name, opcode) =>
  `rpc ${name}(Order) returns (Order) { option (tickyard.opcode) = ${opcode}; }`;
const TOWN = proto("service Town {", "// Ends */ a <comment>", rpc("Build", 4000), "}");

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.includes("."))
    .sort();

describe("tickyard gen", { concurrency: 2 }, () => {
  test("writes each language for a file and its imports, into folders that it makes", async (t) => {
    const cwd = folderWith(t, {
      "game/town.proto": `${TOWN}import "parts/gold.proto"; import "google/protobuf/empty.proto";
        message Purse { Gold gold = 1; google.protobuf.Empty none = 2; }`,
      "shared/parts/gold.proto": 'syntax = "proto3"; message Gold {}',
    });
    const flags = ["--c", "out/c", "--csharp", "out/my cs", "--imports", "shared"];
    const { stderr } = await new Command(t, ["gen", "game/town.proto", ...flags], { cwd }).exits(0);
    assert.equal(stderr, "");
    const inC = (stem, ...kinds) =>
      kinds.flatMap((kind) => [`${stem}.${kind}.c`, `${stem}.${kind}.h`]);
    assert.deepEqual(filesIn(join(cwd, "out/c")), [
      ...inC("google/protobuf/empty", "pb-c"),
      ...inC("parts/gold", "pb-c", "tyd"),
      ...inC("town", "pb-c", "tyd"),
    ]);
    assert.deepEqual(filesIn(join(cwd, "out/my cs")), ["Gold.cs", "Town.Tickyard.cs", "Town.cs"]);
    const read = (path) => readFileSync(join(cwd, "out", path), "utf8");
    assert.match(read("c/town.tyd.h"), /\/\* Opcode 4000\. Ends \* \/ a <comment> \*\//);
    assert.match(read("my cs/Town.Tickyard.cs"), /a &lt;comment>/);
  });

  test("annotates messages and rpcs for Lua, where protoc has none of Google's files", async (t) => {
    const cwd = folderWith(t, {
      "game.lua": "kept",
      "town.proto": `${TOWN}import "google/protobuf/timestamp.proto"; package my;
        enum Kind { HUT = 0; }
        message Plot { map<int64, Kind> kinds = 1; optional float size = 2; repeated bytes deeds = 3;
          google.protobuf.Timestamp sold = 4; }`,
    });
    // It looks for those beside itself.
    execFileSync("sh", ["-c", 'cp "$(command -v protoc)" .'], { cwd });
    const through = ["env", `PATH=${cwd}`];
    await new Command(t, ["gen", "town.proto", "--lua", "."], { cwd, through }).exits(0);
    const read = (path) => readFileSync(join(cwd, path), "utf8");
    for (const line of [
      "@class my.Plot\n---@field public kinds table<integer, my.Kind>",
      "@field public size? number",
      "@field public deeds string[]",
      "@field public sold google.protobuf.Timestamp",
      '@alias my.Kind integer\n---| "HUT"',
      "@field public build fun(self: tickyard.Actor, request?: my.Order, timeout?: number): my.Order",
    ])
      assert.ok(read("town.proto.lua").includes(`\n---${line}\n`), line);
    assert.match(read("google/protobuf/timestamp.proto.lua"), /@class google.protobuf.Timestamp/);
    assert.match(read("tickyard/tickyard.lua"), /^function tickyard\.type\(/m);
    assert.equal(read("game.lua"), "kept");
  });

  test("a file as Windows saves it gives the same code", async (t) => {
    const cwd = folderWith(t, {
      "a/town.proto": TOWN,
      "b/town.proto": `\ufeff${TOWN.replaceAll("\n", "\r\n")}`,
    });
    for (const each of ["a", "b"])
      await new Command(t, ["gen", `${each}/town.proto`, "--c", each], { cwd }).exits(0);
    for (const name of ["town.tyd.h", "town.tyd.c"]) {
      assert.deepEqual(readFileSync(join(cwd, "b", name)), readFileSync(join(cwd, "a", name)));
    }
  });

  test("names the file and line of each bad opcode, and writes nothing", async (t) => {
    const cwd = folderWith(t, {
      "inn.proto":
        'syntax = "proto3"; import "tickyard/options.proto";\nmessage Bell { option (tickyard.push) = 4000; }',
      "town.proto": proto(
        'import "inn.proto"; service Town {',
        rpc("Twice", 4000),
        rpc("Low", 99),
        rpc("High", 65536),
        "rpc Bare(Order) returns (Order);",
        "rpc Flow(Bell) returns (stream Order) { option (tickyard.opcode) = 4001; }",
        "} message Outer { message Inner { option (tickyard.push) = 4002; } }",
      ),
    });
    const lines = (await complaintOf(t, 2, ["gen", "town.proto", "--c", "out"], { cwd }))
      .trim()
      .split("\n");
    const expected = [
      /^town.proto: the push Outer.Inner is inside another message/,
      /^town.proto:5: opcode 4000 of Town.Twice is that of Bell too, at inn.proto:2$/,
      /^town.proto:6: opcode 99 of Town.Low is outside any module's ranges/,
      /^town.proto:7: opcode 65536 of Town.High is outside/,
      /^town.proto:8: Town.Bare has no opcode/,
      /^town.proto:9: Town.Flow has a stream/,
    ];
    assert.equal(lines.length, expected.length, lines.join("\n"));
    for (const [index, line] of lines.entries()) assert.match(line, expected[index]);
    assert.deepEqual(filesIn(cwd), ["inn.proto", "town.proto"]);
  });

  test("refuses a unit's fields that could not be shown as they are marked", async (t) => {
    const shown = (number) => `option (tickyard.unit_fields) = ${number};`;
    const secret = "int32 gold = 1 [(tickyard.owner_only) = true];";
    for (const [line, cause] of [
      [
        `message Outer { message Hero { ${shown(4000)} } }`,
        /the unit's message Outer.Hero is inside another message/,
      ],
      [
        `message Hero { ${shown(4000)} option (tickyard.push) = 4001; }`,
        /Hero is both a push and a unit's fields/,
      ],
      [`message Purse { ${secret} }`, /Purse.gold is owner_only, which holds only in/],
      [`message Bell { option (tickyard.push) = 4000; ${secret} }`, /Bell.gold is owner_only/],
      [`message Hero { ${shown(4000)} message Bag { ${secret} } }`, /Hero.Bag.gold is owner_only/],
      [
        `message Hero { ${shown(4000)} ${secret} } message Cart { Cart next = 1; Hero in = 2; }
         message Horse { ${shown(4001)} Cart pulls = 1; }`,
        /Horse.pulls is sent whole to all, but holds a field that is owner_only/,
      ],
      [`message Hero { ${shown(99)} }`, /town.proto:4: opcode 99 of Hero is outside/],
      [
        `message Hero { ${shown(4000)} } message Pet { ${shown(4000)} }`,
        /opcode 4000 of Pet is that of Hero too/,
      ],
      [
        `message Hero { ${shown(4000)} } message HeroChanged { option (tickyard.push) = 4001; }`,
        /HeroChanged and Hero, at town.proto:4, would have one name/,
      ],
      [`message _1st { ${shown(4000)} }`, /_1st can't be the name of a client's method/],
    ]) {
      const cwd = folderWith(t, { "town.proto": proto(line) });
      assert.match(
        await complaintOf(t, 2, ["gen", "town.proto", "--typescript", "out"], { cwd }),
        cause,
      );
      assert.deepEqual(filesIn(cwd), ["town.proto"]);
    }
  });

  test("refuses names that would make code which does not compile", async (t) => {
    const none = (name, opcode) =>
      rpc(name, opcode).replace("returns (Order)", "returns (google.protobuf.Empty)");
    const cwd = folderWith(t, {
      "a/x.proto": 'syntax = "proto3";',
      "b/x.proto": 'syntax = "proto3";',
    });
    const push = "message TownBuild { option (tickyard.push) = 4001; }";
    for (const [flag, lines, cause] of [
      [
        "--c",
        ["service Town {", rpc("Build", 4000), "}", push],
        /:7: TownBuild and Town.Build, at town.proto:5, would have one name/,
      ],
      [
        "--typescript",
        [
          'import "google/protobuf/empty.proto"; service Town {',
          none("Mail", 4000),
          rpc("SendMail", 4001),
          "}",
        ],
        /Town.SendMail and Town.Mail/,
      ],
      [
        "--typescript",
        ["service Town {", rpc("Constructor", 4000), "}"],
        /can't be the name of a client's method/,
      ],
      [
        "--csharp",
        ["message TownClient {} service Town {", rpc("Build", 4000), "}"],
        /name of the message TownClient/,
      ],
      [
        "--csharp",
        ['import "a/x.proto"; import "b/x.proto";'],
        /b\/x.proto: its C# would have the same file/,
      ],
    ]) {
      writeFileSync(join(cwd, "town.proto"), proto(...lines));
      assert.match(await complaintOf(t, 2, ["gen", "town.proto", flag, "out"], { cwd }), cause);
    }
    const both = ["gen", "a/x.proto", "b/x.proto", "--c", "out"];
    assert.match(
      await complaintOf(t, 2, both, { cwd }),
      /b\/x.proto: another file given has its name/,
    );
    writeFileSync(
      join(cwd, "town.proto"),
      proto("message Hero { optional int32 a = 1; bool has_a = 2; }"),
    );
    await new Command(t, ["gen", "town.proto", "--c", "out"], { cwd }).exits(0);
  });

  test("says what is wrong with its input, and what is missing", async (t) => {
    const cwd = folderWith(t, {
      "town.proto": TOWN,
      "broken.proto": proto("message Half {"),
      "wide.proto": Buffer.from(`\ufeff${TOWN}`, "utf16le"),
    });
    const alone = ["env", "PATH=/nowhere"];
    for (const [args, cause, through] of [
      [["--c", "out"], /name a \.proto file/],
      [["town.proto"], /--c DIR, --csharp DIR, --typescript DIR or --lua DIR/],
      [["town.proto", "--c", ""], /--c/],
      [["gone.proto", "--c", "out"], /gone\.proto: can't read it: No such file/],
      [[".", "--c", "out"], /Is a directory/],
      [["broken.proto", "--c", "out"], /broken\.proto:5:1: Reached end of input/],
      [["wide.proto", "--c", "out"], /wide\.proto: it is UTF-16/],
      [["town.proto", "--c", "town.proto"], /town\.tyd\.h: can't write it: Not a directory/],
      [["town.proto", "--c", "out"], /install the package protobuf-compiler/, alone],
      [
        ["town.proto", "--typescript", "out"],
        /npm install .*protoc-gen-es/,
        ["env", "PATH=/usr/bin"],
      ],
    ]) {
      assert.match(await complaintOf(t, 2, ["gen", ...args], { cwd, through }), cause);
    }
  });
});
