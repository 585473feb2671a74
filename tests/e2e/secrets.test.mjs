// Secret fields of a saved message, and messages' bodies, reach neither the console nor `ctl`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { frame } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range } from "./support/wait.mjs";

const [SET, GET, MISUSE, HOLD] = range(4).map((place) => 5000 + place);
const SECRET = "swordfish";
const ANN = "saved/state?type=user&key=ann";

const protoOf = (more) => `syntax = "proto3";
  message Session { string token = 1; }
  message User { int32 logins = 1; ${more} }`;
const PROTO = protoOf("string password = 2; repeated Session sessions = 3;");

const sourceOf = (secret) => `
  tickyard.module { opcodes = { 5000, 5099 }, schemas = { "users.proto" } }
  local user = tickyard.type("user", { saved = "User", secret = { ${secret} } })
  local door = tickyard.type("door", { route = "per_client", from_client = { 5000, 5001, 5002, 5003 } })
  user[5010] = function(self, text)
    self.saved.password, self.saved.sessions = text, { { token = text } }
    self.kept = { self.saved, self.saved.sessions }
  end
  user[5011] = function(self) return self.saved.password .. " " .. self.saved.sessions[1].token end
  user[5012] = function(self) self.saved.sessions[1][self.saved.password] = true end
  for opcode = 5000, 5002 do
    door[opcode] = function(_, body) return tickyard.call(tickyard.actor("user", "ann"), opcode + 10, body) end
  end
  door[5003] = function() tickyard.sleep(600) end`;
const SOURCE = sourceOf('"password", "sessions"');

function serve(t, cwd, module = "users.lua") {
  const args = ["run", "--module", module, "--data", "data", "--cores", 2, ...ANY_PORTS];
  return Server.start(t, args, { cwd });
}

async function serveAnn(t) {
  const folder = folderWith(t, { "users.lua": SOURCE, "users.proto": PROTO });
  const server = await serve(t, folder);
  const client = await server.connect();
  await client.call(SET, SECRET);
  return { folder, server, client };
}

/** As text, in hex, or in base64 at any of its three alignments. */
function assertHidden(shown) {
  const text = typeof shown === "string" ? shown : JSON.stringify(shown);
  const inBase64 = range(3).map((skip) => btoa(SECRET.slice(skip, skip + 6)));
  for (const form of [SECRET, Buffer.from(SECRET).toString("hex"), ...inBase64])
    assert.ok(!text.includes(form), `${form} is in ${text}`);
  return shown;
}

const partOf = async (server) => assertHidden(await server.api(ANN)).parts[0];

function edit(server, { module, stamp }, state) {
  const body = JSON.stringify({ type: "user", key: "ann", module, stamp, state });
  return server.request("saved/edit", { method: "POST", body });
}

describe("a secret field", { concurrency: 2 }, () => {
  test("is named but not shown, whether its actor is loaded, stored or unclaimed", async (t) => {
    const { folder, server } = await serveAnn(t);
    const part = await partOf(server);
    assert.deepEqual([part.state, part.secret], [{ logins: 0 }, ["password", "sessions"]]);
    const { shown } = assertHidden(await server.api("actors/find?type=user&q=ann"));
    assert.match(shown[0].value, /^hidden/);
    const ctl = (...args) => new Command(t, ["ctl", ...args, "--admin", server.url]).exits(0);
    const { stdout, stderr } = await ctl("show", "user", "ann");
    assert.match(assertHidden(stdout + stderr), /password is secret, and so is hidden/);
    await server.stop();

    const again = await serve(t, folder);
    assert.equal((await again.api(ANN)).actor, null);
    assert.deepEqual(await partOf(again), part);
    await again.stop();
    assert.equal((await partOf(await serve(t, folder, "echo"))).kind, "unclaimed");
  });

  test("is kept by an edit, even if it has changed, and can't be set by one", async (t) => {
    const { server, client } = await serveAnn(t);
    const part = await partOf(server);
    for (const state of [{ password: SECRET }, { password: null }, { sessions: [SECRET] }]) {
      const { body } = assertHidden(await edit(server, part, { logins: 9, ...state }));
      assert.match(body.message, /^Line 1: \w+: it is secret, so it can't be edited/);
    }
    await client.call(SET, "new");
    assert.equal((await partOf(server)).stamp, part.stamp);
    assert.match((await edit(server, part, { logins: 5 })).body.message, /: logins\.$/);
    assert.equal(String(await client.call(GET)), "new new");
  });

  test("stays hidden and is kept under a build that lacks it", async (t) => {
    const { folder, server, client } = await serveAnn(t);
    const reload = (source, proto) => {
      writeFileSync(join(folder, "users.lua"), source);
      writeFileSync(join(folder, "users.proto"), proto);
      return server.api("modules/reload?name=users", { method: "POST" });
    };
    await reload(sourceOf(""), protoOf(""));
    const part = await partOf(server);
    assert.deepEqual([part.state, part.has_unknown_fields], [{ logins: 0 }, true]);
    assert.equal((await edit(server, part, { logins: 5 })).status, 200);
    await reload(SOURCE, PROTO);
    assert.equal(String(await client.call(GET)), `${SECRET} ${SECRET}`);
  });

  test("is in no error, and no page has a body that waits", async (t) => {
    const { server, client } = await serveAnn(t);
    await client.statusOf(MISUSE);
    const errors = await server.shows("lua-errors", (all) => all.errors.length > 0 && all);
    assert.match(JSON.stringify(errors), /User\.sessions can't take this value, which is hidden/);
    client.send([frame(HOLD, 1, SECRET), frame(SET, 2, SECRET)]);
    const door = await server.shows("actors?type=door", ({ actors }) =>
      actors.find((a) => a.depth),
    );
    const routes = ["status", "clients", "actors", "slow-steps", "timers/upcoming", "lua-errors"];
    for (const route of [...routes, `actors/${door.id}`]) assertHidden(await server.api(route));
    await server.api(`actors/${door.id}/stop`, { method: "POST" });
    assertHidden(server.stderr);
  });

  test("may not share a oneof with a field that is shown", async (t) => {
    const proto = protoOf("oneof proof { string password = 2; string sessions = 3; }");
    const cwd = folderWith(t, { "users.lua": sourceOf('"password"'), "users.proto": proto });
    assert.match(
      await complaintOf(t, 2, ["check", "--module", "users.lua"], { cwd }),
      /"password" is secret, and is in a oneof with "sessions"/,
    );
  });
});
