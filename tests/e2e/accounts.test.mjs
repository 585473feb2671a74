// What of the module `accounts` needs real addresses, TLS, keys, workers and the console.
import assert from "node:assert/strict";
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeBlocks } from "../package/pages.mjs";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { connectionOf, importGenerated } from "./support/generated.mjs";
import { Server } from "./support/server.mjs";
import { issue, trusting } from "./support/tls.mjs";
import { range } from "./support/wait.mjs";

const { AccountsClient, Refusal } = await importGenerated("tickyard/accounts.proto");

const CHEAP = { hash_kib: 8, hash_passes: 1 };
const ANN = { name: "Ann", password: "correct horse" };
const [HOME, ELSEWHERE] = ["203.0.113.9", "203.0.113.10"];

function configure(t, settings, { files, ...keys } = {}) {
  const modules = [{ name: "accounts", settings: { ...CHEAP, ...settings } }];
  const cwd = folderWith(t, { ...files, "server.json": JSON.stringify({ modules, ...keys }) });
  return { cwd, file: join(cwd, "server.json") };
}

async function serve(t, settings, more) {
  const { cwd, file } = configure(t, settings, more);
  return Object.assign(await Server.start(t, ["run", file, ...ANY_PORTS]), { cwd });
}

/** With `from`, it speaks as a proxy for that address. */
async function visit(server, { from, ...options } = {}) {
  const client = await server.dial(options);
  const [kind, to] = from?.includes(":") ? ["TCP6", "2001:db8::1"] : ["TCP4", "192.0.2.1"];
  if (from) client.write(`PROXY ${kind} ${from} ${to} 4000 7100\r\n`);
  return new AccountsClient(connectionOf(client));
}

const outcome = (request) =>
  request.then(
    () => "ok",
    ({ status }) => Refusal[status] ?? status,
  );

async function attempt(server, options, method, request) {
  return outcome((await visit(server, options))[method](request));
}

test("a password needs TLS, loopback, or the one listener that is declared as a proxy's", async (t) => {
  const proxied = { listen: "127.0.0.1:0", proxy_protocol: true };
  const also_listen = [proxied, proxied, { ...proxied, ...issue().keys }];
  const server = await serve(t, { behind_tls_proxy: true, proxy_listener: 2 }, { also_listen });
  const [plain, declared, encrypted] = server.otherPorts.map((port) => ({ port, from: HOME }));
  assert.equal(await attempt(server, plain, "register", ANN), "NEEDS_TLS");
  assert.equal(await attempt(server, {}, "register", ANN), "ok");
  assert.equal(await attempt(server, plain, "logIn", ANN), "NEEDS_TLS");
  assert.equal(await attempt(server, declared, "logIn", ANN), "ok");

  const guest = await visit(server, plain);
  await guest.logInAsGuest();
  assert.equal(await outcome(guest.upgrade({ ...ANN, name: "Bob" })), "NEEDS_TLS");
  const change = { oldPassword: ANN.password, newPassword: ANN.password };
  assert.equal(await outcome(guest.changePassword(change)), "NEEDS_TLS");

  const preface = `PROXY TCP4 ${HOME} 192.0.2.1 4000 7100\r\n`;
  const secure = { port: encrypted.port, tls: trusting("TLSv1.3"), preface };
  assert.equal(await attempt(server, secure, "logIn", ANN), "ok");
});

test("talk finds a service's protocol by its name, and names its refusals", async (t) => {
  const { port } = await serve(t, {});
  const flags = ["--connect", `127.0.0.1:${port}`, "--schema", "tickyard/accounts.proto"];
  const talk = new Command(t, ["talk", ...flags], { stdin: "pipe" });
  talk.child.stdin.end('Register {"name": "Ann", "password": "short"}\n');
  assert.equal((await talk.exits(0)).stdout, "Accounts.Register BAD_PASSWORD\n");
});

const BEHIND_PROXY = [{ behind_tls_proxy: true }, { proxy_protocol: true }];

test("a stranger's guesses do not lock the owner out at home", async (t) => {
  const server = await serve(t, ...BEHIND_PROXY);
  assert.equal(await attempt(server, { from: HOME }, "register", ANN), "ok");
  const guess = (from) => attempt(server, { from }, "logIn", { ...ANN, password: "a wrong one" });
  for (let index = 0; (await guess(`198.51.100.${index}`)) !== "TOO_MANY_TRIES"; index++)
    assert.ok(index < 15);
  assert.equal(await attempt(server, { from: HOME }, "logIn", ANN), "ok");
});

test("an address has so many tries of any kind, and a /64 is one address", async (t) => {
  const slow = { ...BEHIND_PROXY[0], address_burst: 3, address_period_ms: 3_600_000 };
  const server = await serve(t, slow, BEHIND_PROXY[1]);
  const from = (host) => ({ from: `2001:db8:1::${host}` });
  const { token } = await (await visit(server, from(1))).logInAsGuest();
  assert.equal(await attempt(server, from(2), "logIn", ANN), "WRONG_CREDENTIALS");
  assert.equal(await attempt(server, from(3), "logInWithTicket", {}), "BAD_TICKET");
  for (const method of ["logInAsGuest", "register", "logIn", "logInWithTicket"])
    assert.equal(await attempt(server, from(4), method, {}), "TOO_MANY_TRIES", method);
  assert.equal(await attempt(server, from(5), "logInWithToken", { token }), "ok");
  const others = [ELSEWHERE, HOME].map((each) => attempt(server, { from: each }, "logInAsGuest"));
  assert.ok((await Promise.all(others)).includes("ok")); // one in 65,536 shares its count
});

const studio = generateKeyPairSync("ed25519");
const pemOf = ({ publicKey }) => publicKey.export({ type: "spki", format: "pem" });
const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

function ticketFor(claims, { privateKey } = studio) {
  const usual = { sub: "steam:1", aud: "game", exp: inSeconds(600), jti: randomUUID() };
  const signed = `${part({ alg: "EdDSA", typ: "JWT" })}.${part({ ...usual, ...claims })}`;
  const signature = sign(null, Buffer.from(signed), privateKey).toString("base64url");
  return { ticket: `${signed}.${signature}` };
}

const serveTickets = (t) =>
  serve(
    t,
    { ticket_keys: "keys.pem", ticket_audience: "game" },
    { files: { "keys.pem": pemOf(studio) } },
  );

test("a subject has one account, and a ticket works once", async (t) => {
  const server = await serveTickets(t);
  const enter = async (ticket) => (await visit(server)).logInWithTicket(ticket);
  const first = ticketFor({ name: "Ann" });
  const ann = await enter(first);
  assert.deepEqual([ann.name, ann.isGuest], ["Ann", false]);
  assert.equal(await outcome(enter(first)), "BAD_TICKET");
  await server.logs(/a ticket is refused: it has been used/);
  assert.equal((await enter(ticketFor({ aud: ["other", "game"] }))).account, ann.account);
  assert.match((await enter(ticketFor({ sub: "steam:2", name: "ann" }))).name, /^Player-\w{6}$/);

  const rivals = range(6).map(() => enter(ticketFor({ sub: "steam:3" })));
  // Each ends the one before, perhaps ahead of its answer.
  const ends = await Promise.allSettled(rivals);
  assert.ok(ends.every(({ reason }) => reason?.status === undefined));
  assert.equal(new Set(ends.flatMap(({ value }) => value?.account ?? [])).size, 1);

  const guest = await visit(server);
  const { account } = await guest.logInAsGuest();
  assert.equal(await outcome(guest.upgradeWithTicket(ticketFor({}))), "TICKET_TAKEN");
  await guest.upgradeWithTicket(ticketFor({ sub: "steam:4", name: "Dee" }));
  const dee = await enter(ticketFor({ sub: "steam:4" }));
  assert.deepEqual([dee.account, dee.name], [account, "Dee"]);
});

test("the manual's ticket gets in, under the manual's configuration", async (t) => {
  const [[code], [configuration]] = ["js", "jsonc"].map((kind) =>
    codeBlocks("docs/accounts.md", kind),
  );
  const { makeTicket } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const [{ settings }] = JSON.parse(configuration).modules;
  const server = await serve(t, settings, { files: { "ticket.pem": pemOf(studio) } });
  const ticket = makeTicket(studio.privateKey.export({ type: "pkcs8", format: "pem" }), "steam:1");
  assert.equal(await attempt(server, {}, "logInWithTicket", { ticket }), "ok");
});

test("a bad ticket is refused, and the log says why", async (t) => {
  const server = await serveTickets(t);
  const [head, body, signature] = ticketFor({}).ticket.split(".");
  const unsigned = /none of ticket_keys has signed/;
  const cases = [
    [{ ticket: "" }, /no JWT/],
    [{ ticket: `${head}.${body}` }, /no JWT/],
    [{ ticket: `${part({ alg: "none" })}.${body}.` }, unsigned],
    [{ ticket: `${head}.${part({ sub: "steam:9" })}.${signature}` }, unsigned],
    [ticketFor({}, generateKeyPairSync("ed25519")), unsigned],
    [ticketFor({ exp: undefined }), /no number "exp"/],
    [ticketFor({ exp: inSeconds(-1) }), /has expired/],
    [ticketFor({ exp: Date.now() }), /in seconds, is more than an hour ahead/],
    [ticketFor({ nbf: inSeconds(300) }), /"nbf" has not come/],
    [ticketFor({ aud: "another game" }), /"aud"/],
    [ticketFor({ aud: undefined }), /"aud"/],
    [ticketFor({ sub: 76561198 }), /"sub" is no text/],
    [ticketFor({ more: "x".repeat(4096) }), /up to 4 KiB/],
  ];
  const client = await visit(server);
  for (const [ticket, cause] of cases) {
    server.stderr = "";
    assert.equal(await outcome(client.logInWithTicket(ticket)), "BAD_TICKET");
    await server.logs(cause);
    assert.ok(!server.stderr.includes(body));
  }
});

test("a reload reads new keys, and a file that has none is refused with the cause", async (t) => {
  const server = await serveTickets(t);
  const next = generateKeyPairSync("ed25519");
  writeFileSync(join(server.cwd, "keys.pem"), `\ufeff${pemOf(next).replaceAll("\n", "\r\n")}`);
  await server.api("modules/reload?name=accounts", { method: "POST" });
  assert.equal(await attempt(server, {}, "logInWithTicket", ticketFor({})), "BAD_TICKET");
  assert.equal(await attempt(server, {}, "logInWithTicket", ticketFor({}, next)), "ok");

  for (const [pem, cause] of [
    [studio.privateKey.export({ type: "pkcs8", format: "pem" }), /more than public keys/],
    [pemOf(generateKeyPairSync("ec", { namedCurve: "P-256" })), /not of the kind Ed25519/],
    [pemOf(studio) + pemOf(next).slice(0, 60), /damaged, or cut short/],
    ["", /has no line/],
  ]) {
    const { file } = configure(t, { ticket_keys: "keys.pem" }, { files: { "keys.pem": pem } });
    assert.match(await complaintOf(t, 2, ["check", file]), cause);
  }
});

test("no password, token or hash reaches the log or the console, and the store has only hashes", async (t) => {
  const server = await serve(t, {}, { log_level: "debug" });
  const { account, token } = await (await visit(server)).register(ANN);
  await attempt(server, {}, "logIn", { ...ANN, password: "a wrong one" });
  const { actors } = await server.api("actors");
  const routes = ["clients", "warnings", "keys", `saved/state?type=account&key=${account}`];
  const pages = [...routes, ...actors.map(({ id }) => `actors/${id}`)];
  const shown = JSON.stringify(await Promise.all(pages.map((route) => server.request(route))));
  assert.match(shown, /created_at/);
  await server.stop();

  const folder = join(server.cwd, "tickyard-data");
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1"));
  assert.match(stored.join(), /\$argon2id\$v=19\$m=8,t=1/);
  const secrets = new RegExp(`${ANN.password}|a wrong one|${token.split(".")[1]}`);
  assert.doesNotMatch(stored.join(), secrets);
  for (const text of [shown, server.stderr]) {
    assert.doesNotMatch(text, secrets);
    assert.doesNotMatch(text, /argon2/);
  }
});
