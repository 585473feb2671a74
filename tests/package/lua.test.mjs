// The manual's Lua, and the annotations, against the real thing.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeBlocks, PAGES, ROOT, read } from "./pages.mjs";
import { run, writeProject } from "./project.mjs";

const { TICKYARD } = process.env;
const ANNOTATIONS = "modules/lua/annotations";
const pages = PAGES.filter((page) => !page.includes("tutorial"));

/** `[name, text]` of each block that opens with its file's name. */
const named = (page, language) =>
  codeBlocks(page, language)
    .map((text) => [text.match(/^(?:--|\/\/) (\S+\.(?:lua|proto))\n/)?.[1], text])
    .filter(([name]) => name);

/** A page's own .proto files hide those of others. */
function projectFor(page, more = {}) {
  const protos = [...pages, page].flatMap((each) => named(each, "proto"));
  const files = Object.fromEntries([...protos, ...named(page, "lua")]);
  return writeProject(page.replace(/\W/g, "_"), { ...files, ...more });
}

const play = (folder, tests, ...modules) =>
  run(TICKYARD, ["test", join(folder, tests), ...modules.flatMap((each) => ["--module", each])]);

test("each of the manual's Lua modules starts, and runs for a minute with no error", () => {
  const idle = 'test("idle", function() server.connect() server.advance(60) end)';
  const isModule = ([name]) => !name.endsWith("_test.lua");
  assert.ok(named("docs/lua.md", "lua").filter(isModule).length >= 2);
  for (const page of pages) {
    for (const [name] of named(page, "lua").filter(isModule)) {
      const folder = projectFor(page, { "idle_test.lua": idle });
      play(folder, "idle_test.lua", "game", "leaderboard", join(folder, name));
    }
  }
});

test("the town passes the manual's tests, and fails as the manual shows", () => {
  const [[name, tests]] = named("docs/testing.md", "lua");
  const [[, town]] = named("docs/lua.md", "lua");
  const wrong = town
    .replace("100, 30", "100, 40")
    .replace("buildings, order.kind", 'buildings, "hut"');
  const folder = projectFor("docs/lua.md", { [`tests/${name}`]: tests, "wrong.lua": wrong });
  assert.match(play(folder, "tests", join(folder, "town.lua")), /2 passed/);
  const script = 'cd "$1"; ! "$0" test --module wrong.lua --filter hears';
  const report = run("sh", ["-c", script, TICKYARD, folder]);
  assert.ok(report.startsWith(codeBlocks("docs/testing.md", "text")[0]), report);
});

test("a gift between the manual's purses is whole, or undone", () => {
  const tests = `test("gifts", function()
    local ann, bob = server.actor("purse", "ann"), server.actor("purse", "bob")
    ann:receive { gold = 50 }
    bob:receive { gold = 999970 }
    ann:give { friend = "bob", gold = 30 }
    expect.refusal("TOO_POOR", function() ann:give { friend = "bob", gold = 21 } end)
    expect.refusal("TOO_RICH", function() ann:give { friend = "bob", gold = 1 } end)
    expect.refusal("refused", function() ann:give { friend = "ann", gold = 1 } end)
    server.crash()
    expect({ server.saved("purse", "ann").gold, server.saved("purse", "bob").gold }, { 20, 1000000 })
  end)`;
  const folder = projectFor("docs/lua.md", { "purse_test.lua": tests });
  assert.match(play(folder, "purse_test.lua", join(folder, "purse.lua")), /1 passed/);
});

test("the manual's kit trades and mails its goods, and the king's prize arrives", () => {
  const door = `tickyard.module { opcodes = { 1000, 1099 }, login_gate = true }
    local door = tickyard.type("door", { route = "per_client", from_client = { 1000 }, before_login = { 1000 }, max_size = 8 })
    door[1000] = function(self, account, client) tickyard.client.login(client, account) end`;
  const tests = `local function enter(account)
      local client = server.connect()
      server.call(client, 1000, account)
      return client
    end
    test("goods", function()
      local ann, bob = enter("ann"), enter("bob")
      server.call(server.actor("king"), 4300, "ann")
      ann:claim { id = 1 }
      server.actor("player", "bob"):give { kind = "sword", count = 1, state = "Sting" }
      for _, good in ipairs { { kind = "gem", count = 1 }, { kind = "sword", count = 2 } } do
        expect.refusal("NO_ROOM_FOR_GOODS", function() server.actor("player", "bob"):give(good) end)
      end
      local trade = ann:invite { account = "bob" }.trade
      bob:accept { trade = trade }
      expect.refusal("TOO_FEW_GOODS", ann.offer, ann, { trade = trade, picks = { { kind = "gold", count = 501 } } })
      ann:offer { trade = trade, picks = { { kind = "gold", count = 200 } } }
      bob:offer { trade = trade, picks = { { kind = "sword", count = 1, item = "1" } } }
      ann:confirm { trade = trade, revision = 3 }
      bob:confirm { trade = trade, revision = 3 }
      bob:send { id = 1, to = "ann", subject = "Change", picks = { { kind = "gold", count = 50 } } }
      ann:claim { id = 2 }
      server.crash()
      expect(server.saved("player", "ann"), { gold = 350, swords = { "Sting" } })
      expect(server.saved("player", "bob"), { gold = 150, swords = {} })
    end)`;
  const [prizes] = named("docs/mail.md", "lua");
  const files = { "door.lua": door, [prizes[0]]: prizes[1], "goods_test.lua": tests };
  const folder = projectFor("docs/trade.md", files);
  const own = ["door.lua", "kit.lua", "prizes.lua"].map((name) => join(folder, name));
  assert.match(play(folder, "goods_test.lua", "trade", "mail", ...own), /1 passed/);
});

test("the manual's HTTP routes pass its test, fit its configuration, and credit an order once", () => {
  const tests = `test("payments", function()
    local function pay(body) return server.actor("http"):call_route({ url = "/payments", body = body }).status end
    local order = '{"order": "A-17", "player": "ann", "gems": 100}'
    expect({ pay(order), pay(order), pay("{}"), pay((order:gsub("100", "0.5"))) }, { 200, 200, 400, 400 })
    for _, bad in ipairs { { "A%-17", "" }, { "ann", "" }, { "100", "-1" }, { "100", math.maxinteger }, { "17", ("7"):rep(300) } } do
      expect(pay((order:gsub(bad[1], bad[2]))), 400)
    end
    server.crash()
    expect({ pay(order), server.saved("wallet", "ann").gems }, { 200, 100 })
  end)`;
  const [configuration] = codeBlocks("docs/http.md", "jsonc");
  const folder = projectFor("docs/http.md", {
    "till_test.lua": tests,
    "herald.json": configuration,
  });
  for (const name of ["herald", "till"])
    assert.match(play(folder, `${name}_test.lua`, "http", join(folder, `${name}.lua`)), /1 passed/);
  run(TICKYARD, ["check", join(folder, "herald.json")]);
});

test("the manual's lobby greets an account again after a crash, and its host a full party", () => {
  const lobby = `test("greetings", function()
    local first = server.connect()
    local token = first:log_in_as_guest().token
    expect(first:greet().times, 1)
    server.crash()
    local second = server.connect()
    expect.refusal("BAD_TOKEN", function() second:log_in_with_token { token = "x" } end)
    second:log_in_with_token { token = token }
    expect(second:greet().times, 2)
  end)`;
  let folder = projectFor("docs/accounts.md", { "lobby_test.lua": lobby });
  assert.match(play(folder, "lobby_test.lua", "accounts", join(folder, "lobby.lua")), /1 passed/);

  const manners = `test("a party", function()
    local leader = server.connect()
    local account = leader:log_in_as_guest().account
    for _ = 1, 4 do
      local member = server.connect()
      leader:invite { account = member:log_in_as_guest().account }
      server.wait_for(member, "Invitation")
      member:accept { account = account }
    end
    expect.has(server.wait_for(leader, "Line"), { from = "", text = "Your party is ready." })
    leader:say { audience = "CHANNEL", to = "newcomers", text = "hello" }
  end)`;
  folder = projectFor("docs/social.md", { "manners_test.lua": manners });
  const modules = ["accounts", "chat", "party", join(folder, "manners.lua")];
  assert.match(play(folder, "manners_test.lua", ...modules), /1 passed/);
});

test("the manual's races give each winner of a week one cup, through crashes", () => {
  const tests = `test("cups", function()
    for name, ms in pairs { ann = 610, bob = 590, cy = 590 } do server.actor("racer", name):finish { ms = ms } end
    server.actor("racer", "bob"):finish { ms = 700 }
    for _, lap in ipairs { {}, { ms = -1 } } do
      expect.refusal("refused", function() server.actor("racer", "ann"):finish(lap) end)
    end
    server.crash(7 * 86400)
    server.advance(60)
    server.crash()
    local function cups(name) return server.saved("racer", name).cups end
    expect({ cups("ann"), cups("bob"), cups("cy") }, { 0, 1, 1 })
    local laps = server.actor("leaderboard", "laps")
    expect.has(laps:rank { account = "ann", season = 1 }, { rank = 3, score = 610 })
    expect.has(laps:top {}, { season = 2, total = 0 })
    expect.refusal("NO_SUCH_SEASON", laps.top, laps, { season = 3 })
  end)`;
  const folder = projectFor("docs/leaderboards.md", { "races_test.lua": tests });
  const modules = ["leaderboard", join(folder, "races.lua")];
  assert.match(play(folder, "races_test.lua", ...modules), /1 passed/);
});

/** The full name of each function that a module or a test can reach. */
function realFunctions() {
  const list = `return function(names, path, value, list)
    if type(value) == "function" then table.insert(names, path) end
    for key, each in pairs(type(value) == "table" and value or {}) do list(names, path .. "." .. key, each, list) end
    return names
  end`;
  const folder = writeProject("functions", {
    "list.lua": list,
    "lister.lua": `local list = require "list"
      tickyard.module { opcodes = { 1000, 1099 } }
      tickyard.type("lister", { route = "service" })[1000] = function()
        return table.concat(list({}, "tickyard", tickyard, list), " ")
      end`,
    "list_test.lua": `local list = require "list"
      test("list", function()
        print(server.call(server.actor("lister"), 1000))
        for _, name in ipairs { "test", "server", "expect" } do print(table.unpack(list({}, name, _G[name], list))) end
      end)`,
  });
  const script = 'cd "$1"; "$0" test . --module lister.lua --verbose 2>&1 >/dev/null';
  return run("sh", ["-c", script, TICKYARD, folder]).match(/\S+/g).sort();
}

test("each function has an annotation and an entry in the manual, and no others are annotated", () => {
  const real = realFunctions();
  const annotated = readdirSync(join(ROOT, ANNOTATIONS)).flatMap((name) =>
    read(`${ANNOTATIONS}/${name}`).match(/(?<=^function )[\w.]+(?=\()/gm),
  );
  assert.ok(real.includes("tickyard.timer.cancel") && real.includes("server.connect"));
  assert.deepEqual(annotated.sort(), real);

  // A row or a paragraph begins with it.
  const openings = pages
    .filter((page) => /lua|testing/.test(page))
    .flatMap((page) => read(page).match(/^\| .*? \||^`.*?`/gm) ?? []);
  const listed = openings.join().match(/(?<=`)[\w.]+(?=\(| {)/g);
  const isListed = (name) => listed.includes(name.replace("tickyard.", ""));
  assert.deepEqual(
    real.filter((name) => !isListed(name)),
    [],
  );
});

test("the plaza in Lua refuses a walk outside it, and says why a skill can't be used", () => {
  const tests = `test("plaza", function()
    local ann = server.connect()
    ann:join { name = "Ann" }
    ann:walk { x = 3, y = 4 }
    expect.refusal("refused", ann.walk, ann, { x = 5000, y = 0 })
    expect(ann:use { skill = "nope" }, { refusal = "unknown" })
  end)`;
  const folder = projectFor("docs/replication.md", { "plaza_test.lua": tests });
  play(folder, "plaza_test.lua", "game", join(folder, "plaza.lua"));
});
