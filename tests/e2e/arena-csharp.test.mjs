// The C# program that plays the arena.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildProject } from "../client/dotnet.mjs";
import { arenaWith, PASSWORD } from "./support/arena.mjs";
import { ANY_PORTS } from "./support/command.mjs";
import { Server } from "./support/server.mjs";

const built = await buildProject("modules/examples/arena/csharp/ArenaPlayer.csproj");

const play = (args, password = PASSWORD) =>
  promisify(execFile)("dotnet", [join(built, "ArenaPlayer.dll"), ...args], {
    env: { ...process.env, ARENA_PASSWORD: password },
  });

/** With only these camps. A slime falls to one blow, and always drops a dagger. */
function serve(t, camps) {
  const path = arenaWith(t, {
    "tables/camps.csv": () => `name,zone,x,y,monster,count\n${camps}`,
    "tables/monsters.csv": (rows) => rows.replace(/^slime,\d+/m, "slime,1"),
    "tables/drops.csv": () => "monster,percent,items\nslime,100,dagger\n",
  });
  return Server.start(t, ["run", path, ...ANY_PORTS, "--data", ":memory:"]);
}

test("it registers, chats, walks, fights, and wears its loot", async (t) => {
  const server = await serve(t, "pond,meadow,3,0,slime,3\n");
  const { stdout } = await play([`ws://127.0.0.1:${server.port}`, 8, "安"]);
  const deeds = ["Logged in as 安, in realm 1", "Arrived in the meadow", "安 says: Hello from C#!"];
  deeds.push("Walking to", "安 hit slime", "Slew a", "Picked up the dagger", "Put on the dagger");
  deeds.push("Unread letters: 0", "Ranked 1, with");
  for (const deed of deeds) assert.ok(stdout.includes(deed), `no "${deed}" in ${stdout}`);
  await server.reaches("clients", 0);
  assert.equal(await server.metric("handler_errors"), 0);
});

test("it fails with no kill, a bad name, a wrong password, a bad address or a bad time", async (t) => {
  const url = `tcp://127.0.0.1:${(await serve(t, "")).port}`;
  await assert.rejects(play([url, 1]), { code: 1, stdout: /as Guest-.*Left with 0 slain/s });
  await assert.rejects(play([url, 0, "ann"]), { code: 1, stdout: /Logged in as ann/ });
  await assert.rejects(play([url, 0, "Ann"]), { code: 1, stdout: /Logged in as ann/ });
  const wrong = { code: 1, stderr: /refused: WrongCredentials/ };
  await assert.rejects(play([url, 0, "ann"], "another horse"), wrong);
  await assert.rejects(play([url, 1, " "]), { code: 1, stderr: /refused: BadName/ });
  await assert.rejects(play(["nowhere", 1]), { code: 1, stderr: /^Can't play: / });
  await assert.rejects(play([url, "soon"]), { code: 2, stderr: /^Usage: / });
});
