// An installed Tickyard's headers and libraries, and the manual's code built against them.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { startServer } from "../console/server.mjs";
import { cFiles, codeBlocks, PAGES } from "./pages.mjs";
import { buildProject, checkModules, prefix, run, scratch, WARNINGS } from "./project.mjs";

test("each header compiles alone, as C11 and as C++17", () => {
  const include = join(prefix, "include");
  const headers = readdirSync(join(include, "tickyard")).filter((name) => name.endsWith(".h"));
  assert.ok(headers.includes("tickyard.h"));
  for (const header of headers) {
    const args = [...WARNINGS, "-fsyntax-only", "-I", include, "-"];
    run("cc", ["-xc", "-std=c11", ...args], `#include <tickyard/${header}>`);
    run("c++", ["-xc++", "-std=c++17", ...args], `#include <tickyard/${header}>`);
  }
});

test("the libraries export only tyd_ names, and the wheel needs only libc", () => {
  const libraries = run("find", [prefix, "-name", "libtickyard*.so"]).trim().split("\n");
  assert.equal(libraries.length, 4);
  for (const library of libraries) {
    const names = run("nm", ["-D", "--defined-only", "-j", library]).trim().split("\n");
    assert.deepEqual(
      names.filter((name) => !name.startsWith("tyd_")),
      [],
    );
  }
  const wheel = libraries.find((library) => library.endsWith("-wheel.so"));
  assert.deepEqual(run("readelf", ["-d", wheel]).match(/(?<=Shared library: \[).*(?=])/g), [
    "libc.so.6",
  ]);
});

test("pkg-config builds a program against each library, in a prefix that has been moved", () => {
  const moved = join(scratch, "moved prefix");
  run("cp", ["-a", prefix, moved]);
  const [first] = run("find", [moved, "-name", "tickyard.pc"]).split("\n");
  process.env.PKG_CONFIG_PATH = dirname(first);
  const program = join(scratch, "linked");
  for (const [name, header, symbol] of [
    ["tickyard", "tickyard.h", "tyd_runtime_stop"],
    ["tickyard-wheel", "wheel.h", "tyd_wheel_destroy"],
    ["tickyard-console", "console.h", "tyd_console_stop"],
    ["tickyard-game", "game.h", "tyd_unit_hp"],
  ]) {
    const flags = run("pkg-config", ["--cflags", "--libs", name]);
    assert.match(flags, /-I\S*moved\\ prefix.*-L\S*moved\\ prefix/);
    const code = `#include <tickyard/${header}>
      void *volatile kept = (void *)${symbol};
      int main(void) { return !kept; }`;
    run("sh", ["-c", `cc -xc - -o "$0" ${flags}`, program], code);
    const libraries = `LD_LIBRARY_PATH=${dirname(dirname(first))}`;
    run("env", [libraries, program]);
  }
});

test("the demo finds the installed arena, whose page its port serves, beside its protocol", async (t) => {
  const server = await startServer("demo", { flags: ["--bots", "0"] });
  t.after(server.stop);
  assert.match(await (await fetch(`http://${server.game}/`)).text(), /Tickyard Arena/);
  const [configuration] = run("find", [prefix, "-name", "arena.json"]).split("\n");
  run(process.env.TICKYARD, ["check", configuration]);
  const protocol = join(dirname(configuration), "protocol");
  const files = ["character", "combat", "rules"].map((name) => `${protocol}/${name}.proto`);
  run(process.env.TICKYARD, ["gen", "--csharp", join(scratch, "arena"), ...files]);
  assert.match(run("ls", [join(scratch, "arena")]), /Combat\.Tickyard\.cs/);
});

test("each example module is installed", () => {
  checkModules(["echo", "counter", "bank", "game", "caster", "ogre", "payments"]);
});

test("the manual's scenario prints what the manual says", () => {
  const path = join(scratch, "fight.json");
  writeFileSync(path, codeBlocks("docs/scenarios.md", "jsonc")[0]);
  const printed = run(process.env.TICKYARD, ["sim", path, "--format", "text"]);
  assert.equal(
    `$ tickyard sim fight.json\n${printed}`,
    codeBlocks("docs/scenarios.md", "console")[0],
  );
});

test("the manual's code builds, its programs succeed, and its modules start", async () => {
  const pages = [...PAGES.filter((page) => page !== "docs/tutorial.md"), "CHANGELOG.md"];
  // A message's block opens with its file's name, and each page has a folder for those.
  const protos = pages.flatMap((page) =>
    codeBlocks(page, "proto")
      .filter((text) => text.startsWith("// "))
      .map((text) => [`${basename(page, ".md")}/${text.split(/\s/)[1]}`, text]),
  );
  const examples = pages.flatMap((page) =>
    cFiles(page).map((code, index) => ({
      name: `${basename(page, ".md")}_${index + 1}`,
      code,
      messages: [...code.matchAll(/#include "(.*)\.(?:pb-c|tyd)\.h"/g)]
        .map(([, stem]) =>
          stem.startsWith("tickyard/") ? stem : join(basename(page, ".md"), stem),
        )
        .map((stem) => `${stem}.proto`)
        .join(" "),
      isProgram: code.includes("int main("),
    })),
  );
  const targets = examples.map(({ name, messages, isProgram }) =>
    isProgram
      ? `add_executable(${name} ${name}.c)
         ${messages && `tickyard_add_proto(${name} ${messages})`}
         target_link_libraries(${name} tickyard::console tickyard::wheel)`
      : `tickyard_add_module(${name} ${name}.c ${messages})
         target_link_libraries(${name} PRIVATE tickyard::game)`,
  );
  const build = buildProject("manual", {
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
      project(manual C)
      find_package(tickyard REQUIRED)
      ${targets.join("\n")}`,
    ...Object.fromEntries(protos),
    ...Object.fromEntries(examples.map(({ name, code }) => [`${name}.c`, code])),
  });

  assert.ok(examples.length > 0);
  for (const { name, isProgram } of examples) {
    if (isProgram) {
      run(join(build, name), name === "http_2" ? [join(build, "http_1.so")] : []);
    } else {
      const server = await startServer("run", {
        flags: ["echo", "game", join(build, `${name}.so`)].flatMap((module) => [
          "--module",
          module,
        ]),
      });
      const { cores } = await (await fetch(`${server.admin}/api/v1/cores`)).json();
      await server.stop();
      for (const core of cores) assert.equal(core.handler_errors, 0, name);
    }
  }
});
