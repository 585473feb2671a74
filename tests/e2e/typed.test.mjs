// A game with a schema, through talk, bots, ctl and the console.
import assert from "node:assert/strict";
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";

const FILE = ["--schema", fileURLToPath(new URL("fixtures/forge.proto", import.meta.url))];

async function serve(t, module = fixture("forge.so")) {
  const server = await Server.start(t, [
    "run",
    ...ANY_PORTS,
    "--module",
    module,
    "--module",
    "echo",
  ]);
  return Object.assign(server, { game: ["--connect", `127.0.0.1:${server.port}`] });
}

function talk(t, flags, ...lines) {
  const path = join(folderWith(t, { input: lines.join("\n") }), "input");
  return new Command(t, ["talk", ...flags], { through: ["sh", "-c", 'exec "$@" <"$0"', path] });
}

const BLADE = {
  name: "Zoë’s",
  metal: "STEEL",
  notches: [-1, 300],
  runes: [{ word: "ash" }, { word: "" }],
  weights: [{ key: "hilt", value: 0.1 }],
  is_sharp: false,
  mark: "AP8=",
  serial: "18446744073709551615",
  spirit: { word: "imp" },
};

describe("talk with a schema", { concurrency: 2 }, () => {
  test("sends JSON by name, and shows replies and pushes so, by a file or by the console", async (t) => {
    const server = await serve(t);
    for (const source of [FILE, ["--admin", server.url]]) {
      const { stdout } = await talk(
        t,
        [...server.game, ...source],
        "\ufeff# in",
        'enter{"name": "ann",}',
        `Forge.Temper ${JSON.stringify(BLADE)}`,
        '4001 {"metal": "CURSED"}',
        "Temper 0x0a01ff",
        "Inn.Rest",
        "100 {hello}",
      ).exits(0);
      assert.deepEqual(stdout.split("\n"), [
        "Forge.Enter ok",
        'Spark push {"smith":"ann"}',
        `Forge.Temper ok ${JSON.stringify(BLADE)}`,
        "Forge.Temper status 1000",
        "Forge.Temper invalid",
        "Inn.Rest unknown_opcode",
        "100 ok {hello}",
        "",
      ]);
    }
    await server.logs(/refused a Forge.Temper from a client: smithy.v1.Blade.name is not UTF-8/);
  });

  test("lists the requests as lines that it takes", async (t) => {
    const flags = [...(await serve(t)).game, ...FILE];
    const lines = (await talk(t, flags, "?").exits(0)).stdout.trim().split("\n");
    assert.deepEqual(
      [lines[0], ...lines.slice(2)],
      ['Forge.Enter {"name":""}', "Forge.Rest", "Inn.Rest"],
    );
    assert.match((await talk(t, flags, ...lines).exits(0)).stdout, /^Forge.Temper ok {"name":""/m);
  });

  test("says what is wrong with a line, and goes on", async (t) => {
    const server = await serve(t);
    const cases = [
      ["Tempr", /there is no request "Tempr"; did you mean "Temper"/],
      ["Spark", /there is no request "Spark"/],
      ["Rest", /say which: Forge.Rest or Inn.Rest/],
      ['Temper {"isSharp": true}', /isSharp: Blade has no such field; did you mean "is_sharp"/],
      ['Temper {"notches": [1, "x"]}', /notches\[1]: found "x"; expected a whole number/],
      ['Temper {"name": ', /./],
      ["Temper sword", /./],
    ];
    const lines = [...cases.map(([line]) => line), "1"];
    const { stdout, stderr } = await talk(t, [...server.game, ...FILE], ...lines).exits(2);
    assert.equal(stdout, "1 ok\n");
    for (const [index, [, cause]] of cases.entries()) {
      assert.match(
        stderr,
        new RegExp(`^tickyard: line ${index + 1} is not sent: ${cause.source}`, "m"),
      );
    }
    assert.match((await talk(t, server.game, "Temper").exits(2)).stderr, /give --schema FILE/);
    const token = ["--admin-token", join(folderWith(t, { token: "wrong" }), "token")];
    const locked = await talk(t, [...server.game, "--admin", server.url, ...token]).exits(2);
    assert.match(locked.stderr, /can't ask the console .* it needs its token/);
  });

  test("an older client works with a newer server, which a reload has brought", async (t) => {
    const path = join(folderWith(t, {}), "forge.so");
    copyFileSync(fixture("forge.so"), path);
    const server = await serve(t, path);
    copyFileSync(fixture("forge_next.so"), `${path}.new`);
    renameSync(`${path}.new`, path);
    await server.api("modules/reload?name=forge", { method: "POST" });

    const replyTo = async (source, blade) => {
      const { stdout } = await talk(
        t,
        [...server.game, ...source],
        `Temper ${JSON.stringify(blade)}`,
      ).exits(0);
      return JSON.parse(stdout.match(/^Forge.Temper ok (.*)/m)[1]);
    };
    const older = await replyTo(FILE, BLADE);
    assert.deepEqual([older.name, older.metal, older.runes], [BLADE.name, "STEEL", []]);
    assert.ok(older["@unknown"]);
    const newer = await replyTo(["--admin", server.url], { title: "new", hilt: { length: 5 } });
    assert.deepEqual([newer.title, newer.heat], ["new", 905]);
  });
});

test("the console and ctl show requests by name", async (t) => {
  const server = await serve(t);
  const client = await server.connect();
  await client.call(4000, Buffer.from("\x0a\x03ann"));
  const { opcodes } = await server.api("opcodes");
  const nameOf = (opcode) => opcodes.find((row) => row.opcode === opcode).method;
  assert.deepEqual([4000, 4001, 100].map(nameOf), ["Forge.Enter", "Forge.Temper", null]);
  assert.equal((await server.api("timers/upcoming")).timers[0].method, "Forge.Rest");
  assert.deepEqual((await server.api("schema")).methods.at(-1), {
    opcode: 4050,
    name: "Spark",
    kind: "push",
    message: "smithy.v1.Spark",
    reply: null,
    module: "forge",
    origin: "forge.proto:47",
  });
  const ctl = async (verb) =>
    (await new Command(t, ["ctl", verb, "--admin", server.url]).exits(0)).stdout;
  assert.match(
    await ctl("schema"),
    /^4001 +Forge.Temper +rpc +smithy.v1.Blade +smithy.v1.Blade +forge +forge.proto:11$/m,
  );
  assert.match(await ctl("opcodes"), /4000 +Forge.Enter/);
});

describe("bots with a script", { concurrency: 2 }, () => {
  const ENTER = 'Enter {"name": "$$mith $bot"}';

  function bots(t, server, script, ...more) {
    const cwd = folderWith(t, { script });
    const args = [
      "bots",
      ...server.game,
      ...FILE,
      "--script",
      "script",
      "--clients",
      3,
      "--seconds",
      0.2,
    ];
    return [[...args, ...more], { cwd }];
  }

  test("each enters once, and then goes round the rest, flat out or at a rate", async (t) => {
    const loop = 'Temper {"notches": [$random(-5, 5)]}\r\nTemper {"metal": "CURSED"}\r\n';
    const script = `\ufeff# Smiths\r\n${ENTER}\r\n\r\nrepeat \r\n${loop}`;
    for (const more of [
      ["--transport", "websocket"],
      ["--rate", 600],
    ]) {
      const server = await serve(t);
      const { stdout } = await new Command(t, ...bots(t, server, script, ...more)).exits(0);
      const [all, refused] = stdout
        .match(/^requests +(\d+) \((\d+) refused\)/m)
        .slice(1)
        .map(Number);
      assert.ok(all > 0 && all - 2 * refused >= 0 && all - 2 * refused <= 3, stdout);
      if (more.includes("--rate")) assert.equal(all, 120);
      const { opcodes } = await server.api("opcodes");
      const calls = (opcode) => opcodes.find((row) => row.opcode === opcode).calls;
      assert.deepEqual([calls(4000), calls(4001)], [3, all]);
      for (const number of [1, 2, 3])
        await server.logs(new RegExp(`\\$mith ${number} has entered`));
    }
  });

  test("an error, or a refusal on the way in, names its line", async (t) => {
    const server = await serve(t);
    const refused = await complaintOf(t, 1, ...bots(t, server, "Enter\nrepeat\nTemper"));
    assert.match(refused, /script:1: it was answered with status 8 \(refused\)/);
    const { stderr } = await new Command(t, ...bots(t, server, "Temper\nInn.Rest")).exits(1);
    assert.match(stderr, /script:2: it was answered with status 9 \(unknown_opcode\)/);
  });

  test("a bad script is refused before anything connects", async (t) => {
    const server = await serve(t);
    for (const [script, cause] of [
      ["", /script: it has no request to repeat/],
      [`${ENTER}\nrepeat`, /script: it has no request to repeat/],
      ["repeat\nTemper\nrepeat\nTemper", /script:3: there is a "repeat" already/],
      ['\nEnter {"name": "$name"}', /script:2: after a \$, write bot, random/],
      ['Temper {"notches": [$random(5, 1)]}', /script:1: after a \$/],
      ['Temper {"serial": $random(-1, 1)}', /script:1: serial: -1 is out of range/],
      ["Temper\n".repeat(10_001), /script:10001: a script may have 10,000 requests/],
    ]) {
      assert.match(await complaintOf(t, 2, ...bots(t, server, script)), cause);
    }
    assert.equal(await server.metric("clients_accepted"), 0);
  });
});
