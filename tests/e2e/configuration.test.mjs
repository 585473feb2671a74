// The configuration file: what it accepts, and what it says about what it refuses.
import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Op, Status, u32 } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range } from "./support/wait.mjs";

const RUN = ["run", "game.json", ...ANY_PORTS];
const BOM = "\ufeff";

function start(t, content, args = []) {
  return Server.start(t, [...RUN, ...args], { cwd: folderWith(t, { "game.json": content }) });
}

async function complaintsAbout(t, content) {
  const complaint = await complaintOf(t, 2, RUN, { cwd: folderWith(t, { "game.json": content }) });
  return complaint.trimEnd().split("\n");
}

function withSettings(settings) {
  return `{"cores": 1, "modules": [{"name": ${JSON.stringify(fixture("settings.so"))},
    "settings": {${settings}}}]}`;
}

async function settingsSeenIn(t, content) {
  const [, motto, gold, pvp] = await (await start(t, content)).logs(
    /motto=<(.*)> gold=<(.*)> pvp=<(.*)>/,
  );
  return { motto, gold, pvp };
}

describe("a configuration", { concurrency: 4 }, () => {
  const full = JSON.stringify({
    listen: "127.0.0.1:0",
    admin: "localhost:0",
    cores: 3,
    backend: "Epoll",
    data: "saves",
    log_level: "error",
    limits: { tick_ms: 0.5, frame_bytes: 8, request_timeout_ms: "never" },
    modules: [{ name: "echo", settings: { max_delay_ms: 5 } }],
  });

  test("sets every key", async (t) => {
    const cwd = folderWith(t, { "game.json": full });
    const server = await Server.start(t, ["run", "game.json"], { cwd });
    assert.deepEqual([server.cores, server.backend], [3, "epoll"]);
    assert.notEqual(server.port, 7100);
    assert.notEqual(new URL(server.url).port, "7180");

    const client = await server.connect();
    assert.equal(await client.statusOf(Op.remind, u32(5)), Status.ok);
    assert.equal(await client.statusOf(Op.remind, u32(6)), Status.refused);
    await assert.rejects(client.ask(Op.echo, "nine byte"), /closed/);
    await server.stop();
    assert.doesNotMatch(server.stderr, / (info|warning) /);
  });

  test("gives way to flags, and --module replaces its list", async (t) => {
    const server = await start(t, full, ["--cores", 1, "--module", fixture("inn.so")]);
    assert.deepEqual([server.cores, server.backend], [1, "epoll"]);
    const client = await server.connect();
    assert.equal(await client.statusOf(Op.guestCount), Status.ok);
    assert.equal(await client.statusOf(Op.echo), Status.unknownOpcode);
  });

  test("has paths that start from its own folder, unlike a flag's", async (t) => {
    const cwd = folderWith(t, {
      "etc/game.json": '{"modules": ["inn.so", "../lib/combat.so", "echo"]}',
      "etc/inn.so": readFileSync(fixture("inn.so")),
      "lib/combat.so": readFileSync(fixture("combat.so")),
    });
    for (const [folder, args] of [
      [cwd, ["etc/game.json"]],
      [join(cwd, "etc"), ["game.json"]],
      [cwd, ["etc/game.json", "--module", "etc/inn.so"]],
    ]) {
      const server = await Server.start(t, ["run", ...args, ...ANY_PORTS], { cwd: folder });
      await (await server.connect()).call(Op.guestCount);
    }
  });

  test("passes settings on exactly", async (t) => {
    const settings = String.raw`"motto": "a // b /* c */ ,] \"\u00e9\ud83d\ude00\\",
      "gold": 9007199254740993, "pvp": true`;
    assert.deepEqual(await settingsSeenIn(t, withSettings(settings)), {
      motto: 'a // b /* c */ ,] "é😀\\',
      gold: "9007199254740993",
      pvp: "1",
    });
    assert.equal((await settingsSeenIn(t, withSettings('"gold": 5.0e3'))).gold, "5000");
  });

  const clean = withSettings('"motto": "勇者 😀",\n"gold": 7');
  for (const [form, content] of Object.entries({
    "a byte-order mark": BOM + clean,
    CRLF: clean.replaceAll("\n", "\r\n"),
    "comments, and lines that end in CR": `// "a\n/* b\n*/${clean} // c`.replaceAll("\n", "\r"),
    "trailing commas": clean.replace("7}}]}", "7, /* } */ },\n},],}"),
    "no-break and ideographic spaces": clean.replace(": ", ":\u00a0\u3000"),
    "UTF-16LE": Buffer.from(BOM + clean, "utf16le"),
    "UTF-16BE": Buffer.from(BOM + clean, "utf16le").swap16(),
  })) {
    test(`may have ${form}`, async (t) => {
      assert.deepEqual(await settingsSeenIn(t, content), { motto: "勇者 😀", gold: "7", pvp: "0" });
    });
  }
});

describe("a bad configuration", { concurrency: 4 }, () => {
  test("has all its faults reported at once, each with its line and key", async (t) => {
    const lines = [
      ["{ /* a comment"],
      ["     of two lines */"],
      ['"listne": "127.0.0.1:0",', 'unknown key "listne"; did you mean "listen"?'],
      ['"admin": 7180,', "admin: found a number; expected text in quotes"],
      ['"cores": 2.5,', "cores: found 2.5; expected a whole number from 1 to 256"],
      ['"backend": "kqueue",', 'backend: unknown value "kqueue"; the choices are auto, io_uring'],
      ['"data": "",', "data: it is empty"],
      ['"log_level": null,', "log_level: found null; expected text in quotes"],
      ['"mailbox": 5,', '"mailbox" is a limit; move it inside "limits"'],
      ['"limits": {'],
      ['  "tick": 1,', 'unknown limit "tick"; did you mean "tick_ms"?'],
      ['  "tick_ms": "never",', 'tick_ms: found the quoted text "never"; expected a number of'],
      ['  "spin_ms": 2,', "spin_ms: found 2; expected a number from 0.001 to 1"],
      ['  "clients": 0,', "clients: found 0; expected a whole number from 1 to"],
      ['  "actors": 1e999,', "actors: found 1e999; expected a whole number"],
      ['  "timers": 18446744073709551617,', "timers: found 18446744073709551617;"],
      ['  "idle_timeout_ms": 1e13 },', "idle_timeout_ms: found 1e13; expected a number from 1 to"],
      ['"modules": ['],
      ["  7,", "modules: found a number; expected a name, a path or an object"],
      ["  {},", 'modules: this entry needs a "name"'],
      ['  {"name": ["echo"]},', "name: found a list; expected text in quotes"],
      ['  {"name": "a", "setings": {}},', 'unknown key "setings" in a module; did you mean'],
      ['  {"name": "b", "settings": {"x": []}},', "x: found a list; expected text, a number"],
      ['  {"name": "c", "settings": {"x": -1e999}}', "x: the number -1e999 is too large"],
      ["]}"],
    ];
    const expected = lines.flatMap(([, fault], i) => (fault ? `game.json:${i + 1}: ${fault}` : []));
    const complaints = await complaintsAbout(t, lines.map(([text]) => text).join("\r\n"));
    assert.deepEqual(
      complaints.map((complaint, i) => complaint.slice(0, expected[i]?.length)),
      expected,
    );
  });

  for (const [fault, content, expected] of [
    ["nothing in it", "", "game.json: the file is empty"],
    ["only comments", "// soon\n", "game.json: the file is empty"],
    ["a list at the top", "\n[]", ":2: found a list; expected an object"],
    [
      "a repeated key",
      '{"cores": 1,\n"c\\u006fres": 2}',
      ':2: the key "cores" is already on line 1',
    ],
    ["a repeated inner key", '{"limits": {"turn": 1, "turn": 1}}', ':1: the key "turn" is already'],
    [
      "a quoted number",
      '{"cores": "2"}',
      ':1: cores: found the quoted text "2"; expected a number',
    ],
    [
      "one module, unlisted",
      '{"modules": "echo"}',
      'found the quoted text "echo"; expected a list',
    ],
    ["trailing garbage", "{}\n\n}", ":3: expected the end of the file, but found `}`"],
    ["a missing comma", '{"cores": 1\n"data": "x"}', ':2: expected `,` or `}` before "data"'],
    ["a missing colon", '{"cores" 1}', ":1: expected `:` after the key, but found `1`"],
    ["a missing brace", '{"cores": 1', ":1: expected `,` or `}`, but the file ends"],
    ["a lone comma", '{"modules": [,]}', ":1: expected a value, but found `,`"],
    ["a bare key", "{cores: 1}", ":1: expected a key in double quotes, but found `cores`"],
    ["single quotes", "{'cores': 1}", "text goes in straight double quotes"],
    ["curly quotes", '{"data": “x”}', "`“` (U+201C); text goes in straight double quotes"],
    ["a # comment", "# hello\n{}", ":1: expected a value, but found `#`; a comment starts with //"],
    ["a leading zero", '{"cores": 010}', "but found `010`"],
    ["an endless number", `{"cores": 1${"0".repeat(63)}}`, "may have 63 characters at most"],
    ["an open string", '{"data": "x\n}', ":1: a closing double quote is missing"],
    ["an open comment", "{\n/* x\n}", ":2: this comment has no closing */"],
    ["a Windows path", '{"data": "C:\\saves"}', ":1: `\\s` is not an escape"],
    ["a short escape", '{"data": "\\u12"}', ":1: `\\u` is not an escape"],
    ["\\u0000", '{"data": "a\\u0000b"}', ":1: text can't hold \\u0000"],
    ["half a surrogate pair", '{"data": "\\ud83d!"}', ":1: \\ud83d is half of a surrogate pair"],
    ["Latin-1", Buffer.from('{\n"data": "é"}', "latin1"), ":2: the byte 0xe9 is not UTF-8"],
    ["overlong UTF-8", Buffer.from('{"data": "\xc0\xaf"}', "latin1"), "the byte 0xc0 is not UTF-8"],
    ["a zero byte", "{}\0garbage", ":1: the byte 0x00 is not UTF-8"],
    ["broken UTF-16", Buffer.from(`${BOM}{\n\ud83d}`, "utf16le"), ":2: this is not valid UTF-16LE"],
    ["deep nesting", "[".repeat(100_000), ":1: nesting is over 64 deep"],
    ["control characters", '{"\\u001b[2J\\n": 1}', 'unknown key "\\x1b[2J\\x0a"'],
    ["a missing module", '{"modules": [\n"./gone.so"]}', "game.json:2: "],
    ["an unknown setting", withSettings('"glod": 1'), "game.json:2: "],
    ["a setting of the wrong kind", withSettings('\n"gold": "lots"'), "game.json:3: "],
  ]) {
    test(`with ${fault} gets one message that says so`, async (t) => {
      const complaints = await complaintsAbout(t, content);
      assert.equal(complaints.length, 1, complaints.join("\n"));
      assert.equal(complaints[0].lastIndexOf("game.json"), 0, complaints[0]);
      assert.ok(complaints[0].includes(expected), complaints[0]);
    });
  }

  test("that is not UTF-8 fails `check`, as it does `run`", async (t) => {
    const cwd = folderWith(t, { "game.json": Buffer.from('{"data": "café"}', "latin1") });
    const complaint = await complaintOf(t, 2, ["check", "game.json"], { cwd });
    assert.match(complaint, /game.json:1: .* is not UTF-8 text; save the file as UTF-8/);
  });

  test("with a great many faults has only the first ones shown", async (t) => {
    const keys = range(100_000).map((i) => `"key${i}": 0`);
    const complaints = await complaintsAbout(t, `{${keys}}`);
    assert.equal(complaints.length, 1001);
    assert.match(complaints.at(-1), /only the first 1000 of 100000 problems/);
  });

  test("that is missing, a folder, too large or endless is refused", async (t) => {
    const cwd = folderWith(t, { "large.json": "{}" });
    truncateSync(join(cwd, "large.json"), (64 << 20) + 1);
    for (const [path, expected] of [
      ["gone.json", "can't read the file: No such file or directory"],
      [".", "can't read the file: Is a directory"],
      ["large.json", "the file is over the limit of 64 MiB"],
      ["/dev/zero", "the file is over the limit of 64 MiB"],
    ]) {
      assert.equal(await complaintOf(t, 2, ["run", path], { cwd }), `${path}: ${expected}\n`);
    }
  });
});
