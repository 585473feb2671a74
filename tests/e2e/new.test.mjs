// tickyard new. The package's tests build what it writes.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Command, complaintOf, folderWith } from "./support/command.mjs";

describe("tickyard new", { concurrency: 2 }, () => {
  test("puts the name into each file, in a folder that is new or empty", async (t) => {
    const cwd = folderWith(t, {});
    mkdirSync(join(cwd, "My-game_2"));
    for (const name of ["My-game_2", "starters"]) {
      await new Command(t, ["new", `./${name}/`], { cwd }).exits(0);
      const files = [
        ".gitignore",
        "CMakeLists.txt",
        "README.md",
        `${name}.c`,
        "protocol.proto",
        "saved.proto",
        "server.json",
        "test.c",
      ];
      assert.deepEqual(readdirSync(join(cwd, name)).sort(), files.sort());
      const all = files.map((file) => readFileSync(join(cwd, name, file), "utf8")).join();
      assert.ok(all.includes(`TYD_MODULE(.name = "${name}"`));
      assert.doesNotMatch(all.replaceAll(name, ""), /starter/);
    }
  });

  test("with --lua, writes a project that passes its tests, or else nothing", async (t) => {
    const cwd = folderWith(t, {});
    await new Command(t, ["new", "My-game_2", "--lua"], { cwd }).exits(0);
    const { stdout } = await new Command(t, ["test"], { cwd: join(cwd, "My-game_2") }).exits(0);
    assert.match(stdout, /^tests\/My-game_2_test\.lua\n.*\n4 passed, 0 failed\n$/s);

    const through = ["env", "PATH=/nowhere"];
    const complaint = await complaintOf(t, 1, ["new", "other", "--lua"], { cwd, through });
    assert.match(complaint, /install the package protobuf-compiler/);
    assert.deepEqual(readdirSync(cwd), ["My-game_2"]);
  });

  test("refuses a bad name, and touches nothing that is there", async (t) => {
    const cwd = folderWith(t, { "mine/notes": "kept", file: "kept" });
    for (const [args, status, cause] of [
      [[], 2, /say what to call it/],
      ...["", ".", "2d", "my game", 'a"b', "é", "a".repeat(51)].map((name) => [
        [name],
        2,
        /can't name a module/,
      ]),
      [["test"], 2, /CMake's or Tickyard's own/],
      [["mine"], 2, /is there already/],
      [["file"], 2, /is there already/],
      [["missing/game2"], 1, /can't make the folder missing\/game2: No such file/],
    ]) {
      assert.match(await complaintOf(t, status, ["new", ...args], { cwd }), cause);
    }
    const through = ["prlimit", "--fsize=1000"];
    assert.match(
      await complaintOf(t, 1, ["new", "big"], { cwd, through }),
      /big\.c: File too large/,
    );
    assert.deepEqual(readdirSync(cwd, { recursive: true }).sort(), ["file", "mine", "mine/notes"]);
  });
});
