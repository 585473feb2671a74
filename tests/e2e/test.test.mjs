// tickyard test, on the project in tavern/: what passes, how it fails, and what it refuses.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Command, complaintOf, fixture, folderWith } from "./support/command.mjs";

const OP_ABORT = 5007; // of fixtures/trouble.c
const CONFIGURATION = new URL("tavern/server.json", import.meta.url).pathname;

/** Starts the command on one file of tests. */
function start(t, code, ...flags) {
  const cwd = folderWith(t, { "a.lua": code, "temporary/.keep": "" });
  const through = ["env", `TMPDIR=${cwd}/temporary`];
  const command = new Command(t, ["test", CONFIGURATION, "a.lua", ...flags], { cwd, through });
  return Object.assign(command, { left: () => readdirSync(join(cwd, "temporary")) });
}

describe("tickyard test", { concurrency: 2 }, () => {
  test("runs the tests beside a configuration", async (t) => {
    const { stdout, stderr } = await new Command(t, ["test", CONFIGURATION]).exits(0);
    assert.match(
      stdout,
      /^.*tavern\/tests\/tavern_test\.lua\n( {2}ok .*\n){18}18 passed, 0 failed\n$/,
    );
    assert.equal(stderr, "");
  });

  test("each failure has its line and its cause, and spoils no other test", async (t) => {
    const failures = [
      [
        "expect({ a = 1, b = { 'x' }, c = 0.1 + 0.2 }, { b = { 'y', {} }, c = 0.3 })",
        `it is not as expected:
           b[1]: expected "y", but it is "x"
           b[2]: expected {}, but it is nil
           c: expected 0.3, but it is 0.30000000000000004
           a: expected nil, but it is 1`,
      ],
      ["expect.has({ a = { 1, 2 }, b = 1 }, { a = { 1 } })", "a[2]: expected nil, but it is 2"],
      ["expect('\\xff\\n', { 1, k = {} })", 'expected { 1, k = {} }, but it is "\\xff\\n"'],
      ["expect(1 == 2)", "give both what it is and what it should be"],
      ["expect.near(0 / 0, 1)", "expected 1 give or take 0.001, but it is"],
      ["server.connect():order()", "Tavern.Order has failed with not_bound"],
      ["expect.refusal('full', server.connect)", "expected full, but nothing was refused"],
      ["expect.refusal('full', server.call, server.connect(), 9)", "expected full, but it is unk"],
      ["expect.refusal('NO_DRINK', print)", 'there is no status "NO_DRINK"; did you mean "NO_DRI'],
      ["server.connect():ordre()", `the modules' schemas have no rpc "ordre"; did you mean "order`],
      ["server.connect().order {}", "call it with a colon"],
      ["server.connect():sit { nam = 'ann' }", 'Seat has no field "nam"'],
      ["server.wait_for(server.connect(), 'Bell')", "no Bell has come in 60 s"],
      ["server.saved('tabs', 'ann')", 'no saved type is named "tabs"'],
      ["server.actor('guest', 'ann'):look()", 'there is no saved actor of the type "guest"'],
      ["server.advance(-1)", "a time is a number of seconds, from 0"],
      ["gold = 1", '"gold" would be a global'],
      ["expect.error('spilt', print)", 'expected an error with "spilt", but there was none'],
      ["expect.error('other', server.send, server.connect(), 'spill')", "the game has had an err"],
      [
        "expect.refusal('failed', server.call, server.connect(), 'spill')",
        `the game has had an error:
           tavern.lua:23: spilt it
           tavern.lua:23: in wipe
           tavern.lua:27: in spill`,
      ],
    ];
    const code = [...failures, [""]].map(([body], i) => `test("${i}", function() ${body} end)`);
    const command = await start(t, code.join("\n")).exits(1);
    const flat = (text) => text.replace(/\s+/g, " ");
    for (const [i, [, cause]] of failures.entries()) {
      const report = flat(`FAILED ${i} (seed 1) a.lua:${i + 1}: ${cause}`);
      assert.ok(flat(command.stdout).includes(report), `${report}\n${command.stdout}`);
    }
    assert.ok(command.stdout.endsWith(`1 passed, ${failures.length} failed\n`));
    assert.deepEqual(command.left(), [".keep"]);
  });

  test("an error of the game's fails a test that catches it, or that has ended", async (t) => {
    const code = `test("caught", function() pcall(server.call, server.connect(), "spill") end)
      test("at the stop", { settings = { tavern = { is_clumsy = true } } }, function() end)`;
    const { stdout } = await start(t, code).exits(1);
    assert.match(stdout, /FAILED {2}caught.*spilt it.*FAILED {2}at the stop.*dropped the keys/s);
  });

  test("a failure shows the calls that led to it, and the end of a long log", async (t) => {
    const code = `local function check() expect(1, 2) end
      test("noisy", function() for i = 1, 9999 do print("line", i) end check() end)`;
    const { stdout } = await start(t, code).exits(1);
    assert.match(stdout, /a\.lua:1: .*\n +called from a\.lua:2\n +The log ends:\n +line\s\d{4}\n/);
    assert.match(stdout, /line\s9999\n0 passed/);
    assert.ok(stdout.length < 10_000);
  });

  test("a seed decides the run, and a failure names the one to try again", async (t) => {
    const code = `test("other", error)
      test("dice", function() print("dice", server.actor("keeper"):look().dice, math.random(1e9)) end)`;
    const roll = async (...flags) =>
      (await start(t, code, "--filter=ice", "--verbose", ...flags).exits(0)).stderr.match(
        /dice.*/g,
      );
    const rolls = await roll("--seed", 7, "--seeds", 3);
    assert.equal(new Set(rolls).size, 3);
    assert.deepEqual(await roll("--seed", 8), [rolls[1]]);

    const unlucky = `test("a", function() assert(math.random(1e9) ~= ${rolls[2].split(/\s/)[2]}) end)`;
    const { stdout } = await start(t, unlucky, "--seeds", 20).exits(1);
    assert.match(stdout, /FAILED {2}a \(seed 9\)/);
  });

  test("a test that never ends is stopped, by the timeout or by Ctrl-C", async (t) => {
    const code = 'test("endless", function() print("begun") while true do end end)';
    const { stdout } = await start(t, code, "--timeout", 1).exits(1);
    assert.match(stdout, /it was stopped after 1 s/);

    const command = start(t, code, "--verbose");
    await command.logs(/begun/);
    command.child.kill("SIGINT");
    await command.exits("SIGINT");
    assert.deepEqual(command.left(), [".keep"]);
  });

  test("a module in C has its rpcs by name", async (t) => {
    const code = `test("typed", function()
      local ann = server.connect()
      ann:enter { name = "ann" }
      local blade = { serial = -1, metal = "STEEL", weights = { tip = 0.5 }, spirit = { word = "x" } }
      expect.has(ann:temper(blade), blade)
      expect(server.pushes(ann, "smithy.v1.Spark"), { { smith = "ann" } })
      expect.refusal(1000, function() ann:temper { metal = "CURSED" } end)
      assert(select(2, pcall(server.call, ann, "rest")):find("more than one rpc"))
      expect.refusal("unknown_opcode", function() ann:inn_rest() end)
    end)`;
    await start(t, code, "--module", fixture("forge.so")).exits(0);
  });

  test("a crash in C fails that test alone", async (t) => {
    const code = `local options = { settings = { trouble = { gate = "none" } } }
      test("a", options, function() server.call(server.connect(), ${OP_ABORT}) end)
      test("b", options, print)`;
    const { stdout } = await start(t, code, "--module", fixture("trouble.so")).exits(1);
    assert.match(stdout, /FAILED {2}a .*\n +it has crashed: Aborted\n.*1 passed, 1 failed/s);
  });

  test("what does not load is bad input", async (t) => {
    const sound = 'test("a", function() end)';
    const cwd = folderWith(t, {
      "sound.lua": sound,
      "syntax.lua": "\ntest(",
      "empty.lua": "",
      "twice.lua": `${sound}\n${sound}`,
      "option.lua": 'test("a", { core = 1 }, print)',
      "setting.lua": 'test("a", { settings = { tavern = { prize = 1 } } }, print)',
      "early.lua": "server.connect()",
      "none/helper.lua": "",
      "old.lua": 'tickyard.module { schemas = { "old.proto" } }',
      "old.proto": "message Old { optional strin name = 1; }",
      "mac.lua": 'tickyard.module { schemas = { "mac.proto" } }',
      "mac.proto": "// Saved.\rmessage Mac {}\r",
    });
    for (const [args, cause] of [
      [["sound.lua"], /there is no module to test/],
      [["sound.lua", "--module", "syntax.lua"], /syntax\.lua:2: /],
      [["sound.lua", "--module", "old.lua"], /^tickyard: old\.proto:1:24: "strin" is not defined/],
      [["sound.lua", "--module", "mac.lua"], /mac\.proto: a line ends in CR alone/],
      [["--module", "echo"], /^tests: can't read it: No such file/],
      [[CONFIGURATION, "none"], /there are no tests; .* named \*_test\.lua/],
      [[CONFIGURATION, "sound.lua", "--filter", "b"], /no test has "b" in its name/],
      [[CONFIGURATION, "sound.lua", "--seeds", "0"], /--seeds/],
      [[CONFIGURATION, "syntax.lua"], /^syntax\.lua:2: /],
      [[CONFIGURATION, "empty.lua"], /^empty\.lua has no test/],
      [[CONFIGURATION, "twice.lua"], /^twice\.lua:2: another test is named "a"/],
      [[CONFIGURATION, "option.lua"], /^option\.lua:1: .*did you mean "cores"/],
      [[CONFIGURATION, "setting.lua"], /"prize"/],
      [[CONFIGURATION, "early.lua"], /^early\.lua:1: there is a server only inside a test/],
    ]) {
      assert.match(await complaintOf(t, 2, ["test", ...args], { cwd }), cause);
    }
  });
});
