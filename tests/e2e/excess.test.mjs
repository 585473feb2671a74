// Input past each stated limit is refused, with its cause, by a process whose memory is capped.
// Some of it would take hours to read in full, or with a search for each item.
import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Client } from "./support/client.mjs";
import { ANY_PORTS, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Op, Status, u32, u64 } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { replaceValue, serveStore } from "./support/store.mjs";
import { range } from "./support/wait.mjs";
import { HttpClient, Kind, upgrade, WebSocketClient, wrap } from "./support/websocket.mjs";

const MIB = 2 ** 20;
const OP_INHERIT = 4400;

/** It counts memory that can be written, whether or not it has been, and so each thread's stack. */
const cappedAt = (mib) => ["prlimit", `--data=${mib * MIB}`, `--stack=${MIB}`];

const list = (count, item) => `[${`${item},`.repeat(count)}]`;
const members = (count, prefix) =>
  range(count)
    .map((i) => `"${prefix}${i}":1,`)
    .join("");
const cell = (column, item, count) => `name,${column}\na,${`${item}|`.repeat(count)}`;

/** The file's name and text, what is said of it, and the cap in MiB if it needs more than 128. */
const FILES = {
  nesting: ["a.json", () => `{"a":${"[".repeat(MIB)}`, /:1: nesting is over 64 deep/],
  values: ["a.json", () => `{"a":${list(2 ** 22, 0)}}`, /:1: .* over 4194304 values/],
  "a number's length": ["a.json", () => `{"cores":${"1".repeat(MIB)}}`, /:1: .* 63 characters/],
  cores: ["a.json", () => '{"cores":257}', /:1: cores: found 257; .* 1 to 256/],
  "a limit's range": ["a.json", () => '{"limits":{"frame_bytes":16777217}}', /:1: frame_bytes: /],
  modules: ["a.json", () => `{"modules":${list(1025, '"echo"')}}`, /:1: modules: .* 1024 at most/],
  origins: ["a.json", () => `{"origins":${list(1025, '"a://b"')}}`, /:1: origins: .* 1024 at most/],
  settings: [
    "a.json",
    () => `{"modules":[{"name":"echo","settings":{${members(1025, "s")}}}]}`,
    /:1: settings: .* 1024 at most/,
  ],
  "a repeated key": ["a.json", () => '{"cores":1,"cores":1}', /:1: the key "cores" is already/],
  problems: ["a.json", () => `{${members(50_000, "k")}}`, /only the first 1000 of 50000 problems/],

  rows: [
    "buffs.csv",
    () => `name\n${range(MIB + 1).join("\n")}`,
    /:1048578: a table may have 1048576 rows at most/,
    512,
  ],
  cells: ["a.csv", () => `name\na${",".repeat(MIB)}`, /:2: column XFE: .* 16,384 cells at most/],
  "a row's size": [
    "a.csv",
    () => `name\n"${"a".repeat(5 * MIB)}`,
    /:2: column A: .* 4 MiB at most/,
  ],
  headings: ["a.csv", () => `name${";".repeat(MIB)}`, /:1: column XFE: .* 16,384 cells at most/],
  "a name's length": ["a.csv", () => `name\n${"a".repeat(MIB)}`, /:2: .* 55 bytes at most/],
  "names in a list": ["a.csv", () => cell("tags", "a", MIB), /:2: .*\(tags\): .* 64 names at most/],
  modifiers: [
    "a.csv",
    () => cell("modifiers", "a+1", MIB / 4),
    /:2: .*\(modifiers\): .* 32 at most/,
  ],
  "a modifier's size": [
    "a.csv",
    () => cell("modifiers", "a+1000000000001", 1),
    /:2: .*000 at most/,
  ],
  stacks: ["a.csv", () => "name,max_stacks\na,1001", /:2: .*\(max_stacks\): .* 1000/],
  "a duration": ["a.csv", () => "name,duration_ms\na,4000000000000", /:2: .*\(duration_ms\): /],
  "a route": [
    "a.csv",
    () => cell("route", "1 1", MIB / 4),
    /:2: .*\(route\): .* 256 points at most/,
  ],

  units: ["a.json", () => `{"units":${list(MIB + 1, 0)}}`, /:1: units: .* 1048576 at most/, 192],
  steps: ["a.json", () => `{"steps":${list(MIB + 1, 0)}}`, /:1: steps: .* 1048576 at most/, 192],
  "a unit's stats": [
    "a.json",
    () => `{"units":[{"id":"a","stats":{${members(256, "s")}}}]}`,
    /:1: stats: .* 255 at most/,
  ],
  "a scenario's length": ["a.json", () => '{"until_ms":400000000000}', /:1: until_ms: found 4/],
  "a scenario's repeated keys": [
    "a.json",
    () => `{${members(100_000, "_")}${'"seed":1,'.repeat(100_000)}}`,
    /:1: the key "seed" is already on line 1/,
  ],
};

describe("files", { concurrency: 2 }, () => {
  for (const [what, [name, text, said, cap = 128]] of Object.entries(FILES)) {
    test(what, async (t) => {
      const options = { cwd: folderWith(t, { [name]: text() }), through: cappedAt(cap) };
      const complaint = await complaintOf(t, 2, ["check", name], options);
      assert.match(complaint, said);
      assert.doesNotMatch(complaint, /memory/);
    });
  }

  for (const command of ["run", "check", "sim"]) {
    test(`one with no end, for ${command}`, async (t) => {
      const complaint = await complaintOf(t, 2, [command, "/dev/zero"], { through: cappedAt(128) });
      assert.match(complaint, /^\/dev\/zero: the file is over the limit of 64 MiB/);
    });
  }

  test("a module of over 1 GiB", async (t) => {
    const path = join(folderWith(t, { "huge.so": "" }), "huge.so");
    truncateSync(path, 1024 * MIB + 1);
    const args = ["run", ...ANY_PORTS, "--cores", 1, "--module", path];
    assert.match(
      await complaintOf(t, 2, args, { through: cappedAt(128) }),
      /a file of up to 1 GiB/,
    );
  });
});

function serve(t, ...flags) {
  const modules = ["echo", "game", fixture("heir.so")].flatMap((name) => ["--module", name]);
  const args = ["run", ...ANY_PORTS, "--cores", 1, "--data", ":memory:", ...modules, ...flags];
  return Server.start(t, args, { through: cappedAt(256) });
}

const header = (bodySize) => Buffer.concat([u32(bodySize), u32(Op.echo << 16), u32(1)]);

test("frames and WebSocket messages, from many clients at once", async (t) => {
  const server = await serve(t);
  const fragment = (kind) => wrap(kind, Buffer.alloc(30_000), { isFinal: false });
  const excesses = [
    [Client, header(65_537)],
    [Client, header(2 ** 32 - 1)],
    [WebSocketClient, wrap(Kind.binary, header(2 ** 32 - 1))],
    [WebSocketClient, wrap(Kind.binary, "", { size: 2n ** 63n - 1n })],
    [WebSocketClient, Buffer.concat([Kind.binary, 0, 0].map(fragment))],
  ];
  const attempts = range(10).flatMap(() => excesses);
  await Promise.all(
    attempts.map(async ([as, bytes]) => {
      const client = await server.dial({ as });
      client.write(bytes);
      await client.closed();
      if (as === WebSocketClient) assert.deepEqual(client.closes, [1009]);
    }),
  );
  assert.equal(await server.metric("limit_frame_bytes"), attempts.length);
  await server.connect();
});

test("an HTTP request on the game's port", async (t) => {
  const server = await serve(t);
  const client = await server.dial({ as: HttpClient });
  client.write(upgrade({ Cookie: "a".repeat(MIB) }));
  assert.equal(await client.status(), 431);
  await server.logs(/its HTTP request is over 16 KiB/);
});

test("a PROXY header", async (t) => {
  const server = await serve(t, "--proxy-protocol");
  const binary = Buffer.from("0d0a0d0a000d0a515549540a2111ffff", "hex");
  for (const bytes of [binary, `PROXY UNKNOWN ${"a".repeat(MIB)}`]) {
    const client = await server.dial();
    client.write(bytes);
    await client.closed();
  }
  assert.equal(await server.metric("openings_refused"), 2);
  await server.logs(/it sent no valid PROXY header/);
});

test("requests to the console", async (t) => {
  const server = await serve(t);
  const post = { method: "POST", token: await server.token() };
  for (const [route, said, options] of [
    [`actors?q=${"a".repeat(100)}`, /q must be under 100 bytes/],
    [`actors?limit=${"9".repeat(21)}`, /limit must be a whole number/],
    [`modules/reload?name=${"a,".repeat(64)}a`, /1 to 64 names/, post],
    [`backup?path=/${"a".repeat(4096)}`, /under 4,096 bytes/, post],
  ]) {
    const { status, body } = await server.request(route, options);
    assert.equal(status, 400, route);
    assert.match(body.message, said);
  }
  // It closes with the rest unread, which would reset the connection if much were left.
  const client = await Client.connect(new URL(server.url).port, { as: HttpClient });
  client.write("GET /".padEnd(16_384, "a"));
  assert.equal(await client.status(), 400);
  await client.closed();
  assert.ok((await server.api(`actors?limit=${"9".repeat(20)}`)).actors.length > 0);
});

const u16 = (number) => u32(number).subarray(2);
const text = (name) => Buffer.concat([u16(name.length), Buffer.from(name)]);
const bytes = (...parts) => Buffer.concat(parts.flat(2).map((part) => Buffer.from(part)));

test("a unit's save", async (t) => {
  const client = await (await serve(t)).connect();
  const head = bytes("TYU\x01", u64(0), u64(1));
  const stats = (count) =>
    bytes(
      u16(count),
      range(count).map((i) => [text(`s${i}`), u64(0)]),
    );
  const buff = (name, stacks) =>
    bytes(u16(1), text(name), "\0", Buffer.alloc(24), u16(stacks), u16(1), u64(1));
  await client.call(OP_INHERIT, bytes(head, stats(255), u32(0), buff("a", 1000)));
  for (const save of [
    bytes(head, stats(257), u32(0), u16(0)),
    bytes(head, stats(0), u32(0), buff("a", 1001)),
    bytes(head, stats(0), u32(0), buff("a".repeat(56), 1)),
    bytes(head, stats(0), u32(2 ** 32 - 1)),
  ]) {
    assert.equal(await client.statusOf(OP_INHERIT, save), Status.invalid);
  }
});

test("a persistent actor's record", async (t) => {
  const timer = bytes(text("t"), u32(2 ** 30), Buffer.alloc(17), text(""), u16(Op.earn), "\0");
  const timers = (count) =>
    bytes(
      "\x01",
      u16(count),
      range(count).map(() => timer),
    );
  const records = {
    full: timers(256),
    overfull: timers(257),
    vast: bytes(timers(0), text("purse"), u32(0), u32(2 ** 32 - 1)),
    vast2: bytes("\x02", u16(0), text(""), "\0", u32(0), u32(0), u32(2 ** 32 - 1)),
  };
  const data = folderWith(t, {});
  const options = { modules: ["purse.so"], flags: ["--cores", 1], through: cappedAt(256) };
  const first = await serveStore(t, data, options);
  for (const key of Object.keys(records)) await first.client.call(Op.insist, key);
  await first.server.stop();
  for (const [key, record] of Object.entries(records))
    replaceValue(data, 1, `purse\0${key}`, record);

  const { server, client } = await serveStore(t, data, options);
  assert.deepEqual([...(await client.call(Op.earn, "full"))], [1]);
  for (const key of ["overfull", "vast", "vast2"]) {
    assert.equal(await client.statusOf(Op.earn, key), Status.storeFailed);
    await server.logs(new RegExp(`can't load purse "${key}": its record is damaged`));
  }
});
