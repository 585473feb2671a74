// A game beside the services: names that they share, and the mistakes of a first try.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";

const PROTO = `syntax = "proto3";
  import "tickyard/options.proto";
  service Chat { rpc Say(Profile) returns (Profile) { option (tickyard.opcode) = 4000; } }
  service Inn { rpc Greet(Profile) returns (Profile) { option (tickyard.opcode) = 4001; } }
  message Profile { int32 level = 1; }
  message Line { option (tickyard.push) = 4050; int32 number = 1; }
  enum Refusal { NONE = 0; BAD_NAME = 1000; }`;

const GAME = `tickyard.module {
    schemas = { "own.proto" }, imports = { "tickyard/accounts.proto", "tickyard/chat.proto" }, refusals = "Refusal" }
  tickyard.type("hero", { saved = "Profile" })
  local guest = tickyard.type("guest", { route = "per_client", from_client = { "say", "greet" } })
  function guest:say(profile, client)
    tickyard.client.push(client, "Line", { number = 7 })
    return profile
  end
  function guest:greet() return nil, "BAD_NAME" end`;

const modules = (...names) => names.flatMap((name) => ["--module", name]);
const ALL = modules("accounts", "chat", "party", "trade", "mail", "game.lua");
const projectWith = (t, files) => folderWith(t, { "own.proto": PROTO, "game.lua": GAME, ...files });

test("in a test a game's own names come first, and a service's have their package", async (t) => {
  const cwd = projectWith(t, {
    "names_test.lua": `test("names", function()
      local ann = server.connect()
      expect.refusal("BAD_NAME", ann.register, ann, { name = "" })
      ann:log_in_as_guest()
      expect.refusal("BAD_NAME", ann.greet, ann)
      expect.refusal("NO_SUCH_TRADE", ann.confirm, ann)
      expect({ ann:say { level = 3 }, ann:chat_say { level = 4 } }, { { level = 3 }, { level = 4 } })
      expect(server.wait_for(ann, "Line"), { number = 7 })
      ann:chat_chat_say { text = "hi" }
      expect(server.wait_for(ann, "chat.Line").text, "hi")
    end)
    test("either", function() server.connect():invite {} end)`,
  });
  const { stdout } = await new Command(t, ["test", "names_test.lua", ...ALL], { cwd }).exits(1);
  assert.match(stdout, /named "invite"; write party_invite or trade_invite/);
  assert.match(stdout, /1 passed/);
});

test("so they do in talk, which also says why it was ended", async (t) => {
  const server = await Server.start(t, ["run", ...ANY_PORTS, ...ALL], { cwd: projectWith(t) });
  const flags = ["--connect", `127.0.0.1:${server.port}`, "--admin", new URL(server.url).host];
  const talk = new Command(t, ["talk", ...flags], { stdin: "pipe" });
  const lines = ["LogInAsGuest", "Greet", "Say", "chat.Chat.Say", 'LogOut {"everywhere": true}'];
  talk.child.stdin.write(`${lines.join("\n")}\n`);
  const { stdout } = await talk.exits(1);
  assert.match(stdout, /^Inn.Greet status 1000$.*^Chat.Say ok {"level".*^Chat.Say BAD_LINE$/ms);
  assert.match(stdout, /^goodbye kicked LOGGED_OUT$/m);
});

test("a check names what is wrong between a module and the services", async (t) => {
  const check = (code) => [
    ["check", ...modules("game.lua")],
    { cwd: projectWith(t, { "game.lua": code }) },
  ];
  const opened = `tickyard.module { schemas = { "own.proto", "tickyard/goods.proto" } }
    local player = tickyard.type("player", { saved = "Profile", route = "bound", from_client = { "give" } })
    function player:give() end`;
  assert.match(await complaintOf(t, 2, ...check(opened)), /says never_from_client/);
  const bare = 'tickyard.module { imports = { "mail.proto" } }';
  assert.match(await complaintOf(t, 2, ...check(bare)), /put tickyard\/ before its name/);
  const unserved = `tickyard.module { imports = { "tickyard/http.proto" } }
    tickyard.route("GET /gift", { token_file = "staff" }, function() end)`;
  const { stdout, stderr } = await new Command(t, ...check(unserved)).exits(0);
  assert.match(stdout + stderr, /GET \/gift is not served, since the module http is not loaded/);
});

test("a call to a service that is not loaded says what is missing", async (t) => {
  const cwd = projectWith(t, {
    "game.lua": `tickyard.module { opcodes = { 4000, 4099 }, imports = { "tickyard/mail.proto" } }
      local king = tickyard.type("king", { route = "service" })
      function king:on_start() tickyard.after(0, "reward") end
      function king:reward() tickyard.actor("mailbox", "ann"):post { subject = "Prize" } end`,
  });
  const server = await Server.start(t, ["run", ...ANY_PORTS, ...modules("game.lua")], { cwd });
  await server.logs(/no module that is loaded has an actor type "mailbox"/);
  await server.logs(/MailAdmin.Post to "mailbox": not_found/);
});
