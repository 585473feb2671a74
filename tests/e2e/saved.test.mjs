// Seeing and editing the store through the console and `tickyard ctl`, and `tickyard check` on it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { Postgresql } from "./support/postgresql.mjs";
import { Op, Status, u32 } from "./support/protocol.mjs";
import { crashedStoreOf, query, serveStore } from "./support/store.mjs";
import { range } from "./support/wait.mjs";

// fixtures/hero.c, the example bank, and the runtime's own.
const [EARN, WALK, PLAN, CURSE, WRITE, PUT, FILL, RELAY, DALLY] = range(9).map(
  (place) => 4400 + place,
);
const [BALANCE, ALARM, EDIT] = [210, 20, 21];

// For the tests that need no data folder.
const postgresql = process.env.TICKYARD_STORE ? await Postgresql.start() : undefined;

/** It saves nothing lazily while a test runs, so a loaded actor stays ahead of the store. */
async function serve(t, data, modules = ["hero.so"]) {
  const settings = JSON.stringify({
    cores: 2,
    limits: { save_interval_ms: 600_000, hold_timeout_ms: 600_000 },
  });
  const file = join(folderWith(t, { "server.json": settings }), "server.json");
  return serveStore(t, data ?? (await postgresql?.database()) ?? ":memory:", {
    modules,
    flags: [file],
  });
}

/** A data folder that a server has stopped on, after `use` of its client. */
async function folderAfter(t, modules, use) {
  const data = folderWith(t, {});
  const running = await serve(t, data, modules);
  await use(running);
  await running.server.stop();
  return data;
}

const ask = (server, route, parameters) =>
  server.api(`${route}?${new URLSearchParams(parameters)}`);
const show = (server, key = "ann", type = "hero") => ask(server, "saved/state", { type, key });
const stateOf = async (...given) => (await show(...given)).parts[0].state;

/** What `ctl show` would print. */
async function draftOf(server, key = "ann", type = "hero", place = 0) {
  const { module, stamp, state } = (await show(server, key, type)).parts[place];
  return { type, key, module, stamp, state };
}

function send(server, edit, options) {
  const body = edit.state ? JSON.stringify(edit) : edit;
  return server.request("saved/edit", { method: "POST", body, ...options });
}

async function change(server, draft, fields) {
  const { status, body } = await send(server, { ...draft, state: { ...draft.state, ...fields } });
  assert.equal(status, 200, body.message);
  return body.message;
}

async function pagesOf(server, route, parameters) {
  const pages = [await ask(server, route, parameters)];
  while (pages.at(-1).next !== null)
    pages.push(await ask(server, route, { ...parameters, after: pages.at(-1).next }));
  return pages.map((page) => (page.keys ?? page.actors).map((row) => row.key));
}

const put = (client, key, value) =>
  client.call(
    PUT,
    Buffer.concat([[Buffer.byteLength(key)], key, value].map((x) => Buffer.from(x))),
  );

const ctl = (t, server, args, options) =>
  new Command(t, ["ctl", ...args, "--admin", server.url], options);

const RICH = {
  gold: "-9223372036854775808",
  steps: -7,
  name: 'Zoë "the\n\u009b" <b>',
  bag: [
    { item: "rope", count: 4294967295 },
    { item: { "@base64": "/w==" }, count: 0 },
  ],
  hand: { item: "", count: 1 },
  rank: "KNIGHT",
  banner: "AAH+/w==",
  debts: [{ key: "bob", value: "-9007199254740993" }],
  cart: 0,
  seed: "18446744073709551615",
  luck: 0.1,
  marks: ["NaN", "Infinity", "-Infinity", "-0", 0.30000000000000004, 5e-324, 1e21],
  is_banned: true,
  deed: { acres: 40, owner: null, seal: "" },
  heir: null,
};

describe("the game's keys", { concurrency: 2 }, () => {
  test("are listed with their values' starts, and found again by what is shown", async (t) => {
    const { server, client } = await serve(t);
    await put(client, Buffer.from([0, 0xff, 0x5c, 0xc2, 0x9b]), Buffer.from([0, 1]));
    await put(client, " é ", `x${"é".repeat(500)}`);
    await put(client, "plain", "two\nlines");
    const { keys } = await server.api("keys");
    assert.deepEqual(
      keys.map((row) => [row.key, row.size_bytes, row.form, row.value, row.is_cut]),
      [
        [String.raw`\x00\xff\x5c\xc2\x9b`, 2, "hex", "0001", false],
        [String.raw`\x20é\x20`, 1001, "text", `x${"é".repeat(127)}`, true],
        ["plain", 9, "text", "two\nlines", false],
      ],
    );
    for (const row of keys)
      assert.deepEqual((await ask(server, "keys", { prefix: row.key })).keys, [row]);
    for (const bad of ["prefix=a%5Cb", "q=%5Cx0", "limit=0", `after=${"a".repeat(1025)}`])
      assert.equal((await server.request(`keys?${bad}`)).body.error, "bad_parameter", bad);
    assert.equal((await server.request("keys", { token: undefined })).status, 401);
  });

  test("come in pages, and a search reads only so many for each", async (t) => {
    const { server, client } = await serve(t, folderWith(t, {}));
    await client.call(FILL, u32(20_000));
    const names = range(1000).map((number) => `n01${String(number).padStart(3, "0")}`);
    const pages = await pagesOf(server, "keys", { prefix: "n01", limit: 500 });
    assert.deepEqual(pages, [names.slice(0, 500), names.slice(500)]);
    assert.deepEqual(await pagesOf(server, "keys", { q: "9999" }), [["n09999"], ["n19999"]]);
  });

  test("make no data folder by being looked at, but are found in one that is there", async (t) => {
    const absent = join(folderWith(t, {}), "data");
    const { server } = await serve(t, absent, ["echo"]);
    assert.deepEqual((await server.api("keys")).keys, []);
    assert.deepEqual((await server.api("saved")).actors, []);
    assert.equal((await server.request("saved/state?type=a&key=b")).status, 404);
    assert.ok(!existsSync(absent));

    const data = await folderAfter(t, ["hero.so"], ({ client }) => put(client, "k", "v"));
    assert.deepEqual(await pagesOf((await serve(t, data, ["echo"])).server, "keys", {}), [["k"]]);
  });
});

describe("persistent actors", { concurrency: 2 }, () => {
  test("are listed once each, whether stored, loaded or both", async (t) => {
    const modules = ["bank", "counter"];
    const data = await folderAfter(t, modules, async ({ client }) => {
      for (const number of [0, 2, 4, 6]) await client.call(BALANCE, u32(number));
    });
    const { server, client } = await serve(t, data, modules);
    await client.call(BALANCE, u32(2));
    const tallies = range(30).map((number) => `t${number + 10}`);
    for (const key of [...tallies].reverse()) await client.call(Op.get, key);
    assert.equal(await server.metric("saves"), 0);

    const { actors, types } = await ask(server, "saved", { type: "account" });
    assert.deepEqual(
      types.map((each) => each.type),
      ["account", "tally"],
    );
    assert.deepEqual(
      actors.map((row) => [row.key, row.is_loaded]),
      [0, 2, 4, 6].map((number) => [`\\x00\\x00\\x00\\x0${number}`, number === 2]),
    );
    const all = [...actors.map((row) => row.key), ...tallies];
    for (const limit of [1, 3, 4, 34]) {
      const pages = await pagesOf(server, "saved", { limit });
      assert.deepEqual([pages.length, pages.flat()], [Math.ceil(all.length / limit), all]);
    }
    assert.deepEqual(await pagesOf(server, "saved", { q: "\\x04" }), [[all[2]]]);
    assert.deepEqual(await pagesOf(server, "saved", { prefix: "t2" }), [tallies.slice(10, 20)]);
    assert.equal((await server.request("saved?type=teller")).status, 404);

    const page = await server.api(`actors/${actors[1].actor}`);
    assert.deepEqual([page.key, page.actor.name], [all[1], all[1]]);
    assert.deepEqual(await stateOf(server, all[0], "account"), { gold: "1000" });
    assert.equal(await server.metric("persistent_actors"), 31);
  });

  test("show lazy fields that the store lacks, and durable timers", async (t) => {
    const { server, client } = await serve(t);
    for (const opcode of [PLAN, WALK, WALK]) await client.call(opcode, "ann");
    const { parts, timers } = await show(server);
    assert.deepEqual([parts[0].state.steps, parts[0].lazy], [2, ["steps"]]);
    assert.deepEqual(
      timers.map((each) => [each.name, each.handler, each.every_ns, each.rule, each.catches_up]),
      [
        ["rent", "fail", 3600e9, null, true],
        ["feast", "fail", null, "weekly on Sunday at 18:00:00 UTC", false],
      ],
    );
    assert.equal(new Date(timers[1].due_unix_ms).getUTCDay(), 0);
  });

  test("show nothing of a transaction that is not decided", async (t) => {
    const { server, client } = await serve(t);
    await client.call(EARN, "ann");
    await client.call(DALLY);
    await server.shows("actors?type=hero", ({ actors }) => actors[0].state === "in_transaction");
    assert.equal((await stateOf(server)).gold, "1");
  });

  test("warn of a durable timer that fails, and of a message that is stuck", async (t) => {
    const { server, client } = await serve(t);
    const warns = (kind) => (status) => status.warnings.some((each) => each.kind === kind);
    await client.call(CURSE, "ann");
    await server.shows("status", warns("durable_timers"));
    assert.ok(!warns("mail_stuck")(await server.api("status")));
    const [curse] = (await show(server)).timers;
    assert.ok(curse.failures > 0 && curse.next_try_unix_ms > curse.due_unix_ms);
    await client.call(WRITE, "ann");
    await server.shows("status", warns("mail_stuck"));
  });

  test("show parts that no module claims, which an edit of another keeps", async (t) => {
    const both = ["hero.so", "estate.so"];
    const data = await folderAfter(t, both, async ({ server, client }) => {
      await client.call(EARN, "ann");
      await change(server, await draftOf(server, "ann", "hero", 1), { acres: 3 });
    });
    const { server } = await serve(t, data);
    await change(server, await draftOf(server), { gold: 9 });
    const [, estate] = (await show(server)).parts;
    assert.deepEqual(
      [estate.module, estate.kind, estate.size_bytes, estate.state, estate.stamp],
      ["estate", "unclaimed", 2, null, null],
    );
    const refused = await send(server, { ...(await draftOf(server)), module: "estate" });
    assert.match(refused.body.message, /belongs to a module that is not loaded/);
    await server.stop();

    const bare = (await serve(t, data, ["echo"])).server;
    assert.deepEqual(
      (await show(bare)).parts.map((part) => part.module),
      [null, "estate"],
    );
  });

  test("show a struct of format 1 as such", async (t) => {
    const { server } = await serve(t, crashedStoreOf(t, "0.1"), ["counter"]);
    const [{ key }] = (await ask(server, "saved", { type: "tally" })).actors;
    const { parts } = await show(server, key, "tally");
    assert.deepEqual(
      parts.map((part) => [part.module, part.kind, part.size_bytes, part.state, part.stamp]),
      [["counter", "struct", 8, null, null]],
    );
  });

  test("are shown as damaged, as keys are, and then take no edit", async (t) => {
    let draft;
    const data = await folderAfter(t, ["hero.so"], async ({ server, client }) => {
      await client.call(EARN, "ann");
      await put(client, "k", "v");
      draft = await draftOf(server);
    });
    query(join(data, "store.db"), "UPDATE entries SET checksum = checksum + 1 WHERE space < 2");
    const { server } = await serve(t, data);
    const [key] = (await server.api("keys")).keys;
    assert.deepEqual([key.is_damaged, key.value], [true, ""]);
    assert.ok((await server.api("saved")).actors[0].is_damaged);
    assert.deepEqual((await show(server)).parts, []);
    assert.match((await send(server, draft)).body.message, /damaged/);
    assert.match(
      await complaintOf(t, 1, ["ctl", "show", "hero", "ann", "--admin", server.url]),
      /damaged/,
    );
  });
});

describe("an edit", { concurrency: 2 }, () => {
  async function serveAnn(t, data) {
    const running = await serve(t, data);
    await running.client.call(EARN, "ann");
    return { ...running, draft: await draftOf(running.server) };
  }

  test("keeps every kind of field exactly, through a kill, and is logged", async (t) => {
    const data = folderWith(t, {});
    const { server, draft } = await serveAnn(t, data);
    await change(server, draft, RICH);
    await server.logs(
      /from 127\.0\.0\.1: Edited hero "ann", in the part of hero: gold, steps, name, .* deed\./,
    );
    assert.match(await change(server, await draftOf(server), {}), /nothing was changed/);
    assert.match(await change(server, await draftOf(server), { steps: 8 }), /: steps\.$/);
    server.child.kill("SIGKILL");
    await server.exits("SIGKILL");

    const again = await serve(t, data);
    assert.deepEqual(await stateOf(again.server), { ...RICH, steps: 8 });
    assert.equal((await show(again.server)).actor, null);
    await change(again.server, await draftOf(again.server), { gold: "41.0", rank: 7 });
    assert.equal((await again.client.call(EARN, "ann"))[0], 42);
    assert.equal((await stateOf(again.server)).rank, 7);
  });

  test("is refused if the state has changed, unless only in lazy fields that it leaves", async (t) => {
    const { server, client, draft } = await serveAnn(t);
    await client.call(WALK, "ann");
    assert.equal(
      (await send(server, { ...draft, state: { gold: 1, steps: 5 } })).body.error,
      "changed",
    );
    assert.match(await change(server, draft, { gold: 50 }), /: gold\.$/);
    assert.equal((await send(server, { ...draft, state: { gold: 60 } })).body.error, "changed");
    const { gold, steps } = await stateOf(server);
    assert.deepEqual([gold, steps], ["50", 1]);
  });

  test("wins or is refused, when many race from one stamp", async (t) => {
    const { server, draft } = await serveAnn(t, folderWith(t, {}));
    const all = await Promise.all(
      range(12).map((place) => send(server, { ...draft, state: { gold: 100 + place } })),
    );
    assert.deepEqual(all.map((each) => each.status).sort(), [200, ...Array(11).fill(409)]);
    assert.equal(
      (await stateOf(server)).gold,
      `${100 + all.findIndex((each) => each.status === 200)}`,
    );
  });

  test("is not acknowledged while the disk is full", async (t) => {
    const { server, draft } = await serveAnn(t, folderWith(t, {}));
    const limit = (size) =>
      execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${size}:`]);
    limit(1);
    let isAnswered = false;
    const edit = change(server, draft, { gold: 5 }).finally(() => {
      isAnswered = true;
    });
    await server.shows("status", ({ warnings }) =>
      warnings.some(({ message }) => /of 1 actor .* held back/.test(message)),
    );
    assert.ok(!isAnswered);
    limit("unlimited");
    assert.match(await edit, /^Edited/);
  });

  test("names the field and the cause of each fault, and changes nothing", async (t) => {
    const { server, draft } = await serveAnn(t);
    const nested = (depth) => `${'{"heir":'.repeat(depth)}{}${"}".repeat(depth)}`;
    const head = JSON.stringify({ ...draft, state: undefined }).slice(0, -1);
    const faults = [
      ['{"glod": 1}', /^Line 1: glod: Hero has no such field; did you mean "gold"\?$/],
      [
        '{"bag": [{},\n{"count": -1}]}',
        /^Line 2: bag\[1\]\.count: -1 is out of range; expected 0 to 4294967295$/,
      ],
      [
        '{"steps": 2147483648, "name": 5}',
        /steps: .* out of range.*\n.*name: found 5; expected text/,
      ],
      ['{"seed": "18446744073709551616"}', /seed: .* out of range/],
      ['{"gold": 9007199254740993}', /gold: .* in quotes/],
      ['{"gold": 1.5}', /gold: found 1\.5; expected a whole number/],
      ['{"luck": 1e39}', /luck: 1e39 is out of range for a float/],
      ['{"marks": ["0x10"]}', /marks\[0\]: found "0x10"/],
      ['{"rank": "KNIHGT"}', /rank: .*did you mean "KNIGHT"/],
      ['{"banner": "a b"}', /banner: .*base64/],
      ['{"is_banned": "yes"}', /is_banned: .*true or false/],
      ['{"bag": [null]}', /bag\[0\]: found null/],
      ['{"debts": {"bob": 1}}', /debts: found an object; expected a list/],
      ['{"horse": "a", "cart": 1}', /cart: it is in a oneof with "horse"/],
      [
        '{"hand": {"count": 1,\n"count": 2}}',
        /^Line 2: hand\.count: it is already on line 1; keep one of them$/,
      ],
      ['{"hand": {"@unknown": "EAM="}}', /@unknown: these are not fields of another build/],
      ['{"@unknown": "ogEBeA=="}', /@unknown: another build's top-level fields can't be edited/],
      ['{"name": "a\\u0000"}', /can't hold/],
      ['{"name": "\xff"}', /^Line 1: the byte 0xff is not UTF-8/],
      ['{}, "stamp": ""', /"stamp" is given twice/],
      ['{}, "timers": []', /unknown key "timers"/],
      [nested(32), /nest over 32 deep/],
      [`{"marks": [${Array(30).fill("true")}]}`, /marks\[19\].*\nThere are more\.$/],
      [`{"name": "${"x".repeat(4 << 20)}"}`, /4 MiB/],
      [`{"name": "${"x".repeat((4 << 20) - 10)}"}`, /4 MiB/],
    ];
    for (const [state, pattern] of faults) {
      const { body } = await send(server, Buffer.from(`${head},"state":${state}}`, "latin1"));
      assert.match(body.message, pattern);
    }
    assert.deepEqual(await draftOf(server), draft);
    await change(server, draft, { ...JSON.parse(nested(31)), name: "x".repeat(1 << 20) });
    assert.equal((await stateOf(server)).name.length, 1 << 20);
  });

  test("keeps the fields of a later build", async (t) => {
    const later = {
      title: "Dame",
      hand: { item: "axe", count: 1, rune: "fire" },
      bag: ["ice", "air"].map((rune) => ({ item: rune, count: 1, rune })),
    };
    const data = await folderAfter(t, ["hero_next.so"], async ({ server, client }) => {
      await client.call(EARN, "ann");
      await change(server, await draftOf(server), later);
    });
    const { server } = await serve(t, data);
    const draft = await draftOf(server);
    const state = { gold: 2, hand: { item: "saw", count: 1 }, bag: draft.state.bag.slice(1) };
    assert.match((await send(server, { ...draft, state })).body.message, /: gold, bag, hand\.$/);
    await server.stop();
    const { title, hand, bag } = await stateOf((await serve(t, data, ["hero_next.so"])).server);
    assert.deepEqual(
      { title, hand, bag },
      { ...later, hand: { ...later.hand, item: "saw" }, bag: [later.bag[1]] },
    );
  });

  test("needs the token, makes no actor, and can't come from game code or a client", async (t) => {
    const { server, client, draft } = await serveAnn(t);
    const edit = { ...draft, state: { gold: 5 } };
    assert.equal((await send(server, edit, { token: undefined })).status, 401);
    assert.equal((await send(server, { ...edit, key: "nobody" })).status, 404);
    assert.deepEqual(await pagesOf(server, "saved", {}), [["ann"]]);

    const stamp = draft.stamp.match(/.{16}/g).map((half) => Buffer.from(half, "hex").reverse());
    const forged = Buffer.concat([Buffer.alloc(8), ...stamp, Buffer.alloc(8), Buffer.from([8, 5])]);
    const relayed = Buffer.concat([Buffer.from([0, EDIT]), forged]);
    assert.equal(await client.statusOf(RELAY, relayed), Status.unknownOpcode);
    for (const opcode of [EDIT, ALARM])
      assert.equal(await client.statusOf(opcode, forged), Status.unknownOpcode);
    assert.deepEqual(await draftOf(server), draft);
  });
});

describe("tickyard ctl", { concurrency: 2 }, () => {
  test("lists keys and persistent actors, and says how to go on", async (t) => {
    const { server, client } = await serve(t);
    for (const key of ["o'hara", "zed"]) await client.call(EARN, key);
    await put(client, "motd", "hi\u009b");
    assert.match(
      (await ctl(t, server, ["keys"]).exits(0)).stdout,
      /^motd +4 B +\d+ +no +text +hi\?\?$/m,
    );
    const first = await ctl(t, server, ["saved", "--type", "hero", "--limit", 1]).exits(0);
    assert.match(
      first.stdout,
      /^type +key +size +loaded +damaged\nhero +o'hara +\d+ B +yes +no\n$/,
    );
    const [, after] = first.stderr.match(/--after='([^']*)'\n/);
    assert.match(
      (await ctl(t, server, ["saved", `--after=${after}`]).exits(0)).stdout,
      /damaged\nhero +zed .*\n$/,
    );
  });

  test("puts back what it has shown, however that was saved, but only once", async (t) => {
    const { server, client } = await serve(t, ":memory:", ["hero.so", "estate.so"]);
    await client.call(PLAN, "ann");
    await change(server, await draftOf(server), RICH);
    const file = join(folderWith(t, {}), "ann.json");
    const savings = [
      (text) => `\ufeff// by hand\n${text}`.replaceAll("\n", "\r\n"),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    ];
    for (const [steps, save] of savings.entries()) {
      const { stdout, stderr } = await ctl(t, server, ["show", "hero", "ann"]).exits(0);
      assert.match(
        stderr,
        /--module estate\n.*durable timer rent, handler fail, due .*every 1\.0 h/,
      );
      assert.doesNotMatch(stdout, /\u009b/);
      writeFileSync(file, save(stdout.replace(/"steps": -?\d/, `"steps": ${steps}`)));
      assert.match((await ctl(t, server, ["edit", file]).exits(0)).stdout, /: steps\.\n$/);
      assert.deepEqual(await stateOf(server), { ...RICH, steps });
    }
    assert.match((await ctl(t, server, ["edit", file]).exits(1)).stderr, /has changed since/);

    const script = `"$0" ctl show hero ann --module estate "$4" "$5" | sed '/acres/s/null/7/' | "$0" "$@"`;
    await ctl(t, server, ["edit", "-"], { through: ["sh", "-c", script] }).exits(0);
    assert.deepEqual((await show(server)).parts[1].state, { acres: 7, owner: null, seal: null });
    assert.match((await ctl(t, server, ["show", "hero"]).exits(2)).stderr, /show TYPE KEY/);
    assert.match((await ctl(t, server, ["edit", "-"]).exits(2)).stderr, /it is empty/);
  });
});

describe("tickyard check", () => {
  test("names a build's contradiction of the store that run would use, and makes none", async (t) => {
    const configuration = (build, more) => JSON.stringify({ modules: [fixture(build)], ...more });
    const folder = folderWith(t, {
      "next.json": configuration("hero_next.so"),
      "clash.json": configuration("hero_clash.so"),
      "elsewhere.json": configuration("hero_clash.so", { data: "other" }),
    });
    const data = join(folder, "tickyard-data");
    const { client } = await serve(t, data);
    await client.call(EARN, "ann");
    const clash = ["--module", fixture("hero_clash.so")];
    for (const [args, cwd] of [
      [[join(folder, "clash.json")]],
      [[join(folder, "elsewhere.json"), "--data", data]],
      [clash, folder],
    ]) {
      assert.match(
        await complaintOf(t, 2, ["check", ...args], { cwd }),
        /tickyard-data: module "hero", actor type "hero": .*gold/,
      );
    }
    for (const args of [["next.json"], ["elsewhere.json"], [...clash, "--data", ":memory:"]])
      assert.match(
        (await new Command(t, ["check", ...args], { cwd: folder }).exits(0)).stdout,
        /: ok/,
      );
    assert.ok(!readdirSync(folder).includes("other"));
  });
});
