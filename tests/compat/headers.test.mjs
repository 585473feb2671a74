// Holds today's headers and libraries to those of each release.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, read } from "../package/pages.mjs";
import { linesOf, RELEASES } from "./releases.mjs";

const TODAY = ["core/include", "modules/gameplay/include"].map((folder) => join(ROOT, folder));

const CODE = TODAY.map((folder) => join(folder, "tickyard"))
  .flatMap((folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")))
  .join("")
  .replace(/\/\*.*?\*\//gs, "");

const LIBRARIES = ["", "-wheel", "-game", "-console"].map((suffix) =>
  join(process.env.TICKYARD_LIBRARIES, `libtickyard${suffix}.so`),
);

const symbolsOf = (library, which) =>
  execFileSync("nm", ["-D", which, "-j", library], { encoding: "utf8" });

for (const release of RELEASES) {
  test(`the headers keep each name of ${release}, and each status's number, but for stated breaks`, () => {
    const isKept = (line) => new RegExp(`\\b${line}\\b`).test(CODE);
    assert.ok(isKept("TYD_FULL = 5") && !isKept("TYD_FULL = 55") && !isKept("tyd_sen"));
    const breaks = linesOf(release, "breaks.txt");
    assert.deepEqual(
      linesOf(release, "names.txt").filter((line) => !isKept(line) && !breaks.includes(line)),
      [],
    );
    for (const name of breaks) {
      assert.ok(!isKept(name), `${name} is still there`);
      assert.ok(read("CHANGELOG.md").includes(`\`${name}\``), `${name} is not in the changelog`);
    }
  });
}

test("the libraries export what the headers declare, and nothing else", () => {
  const exported = LIBRARIES.flatMap((path) => symbolsOf(path, "--defined-only").match(/\S+/g));
  const declared = [...CODE.matchAll(/^TYD_API [^;(]*?(tyd_\w+)[(;]/gm)].map(([, name]) => name);
  // The console's way into the runtime, which no program may use.
  const monitor = readFileSync(join(ROOT, "core/monitor/monitor.h"), "utf8");
  declared.push(...monitor.match(/tyd_monitor_\w+/g));
  assert.deepEqual([...new Set(exported)].sort(), [...new Set(declared)].sort());
});

test("nothing waits on the wall clock, which can be stepped back", () => {
  for (const library of LIBRARIES) {
    const names = symbolsOf(library, "--undefined-only");
    assert.match(names, /malloc|calloc/);
    assert.doesNotMatch(names, /^(sem|pthread)_\w*timed/m);
  }
});

test("a page whose content is a pointer does not compile", () => {
  for (const [declaration, compiles] of [
    ["page[]", true],
    ["*const page", false],
  ]) {
    const input = `#include <tickyard/tickyard.h>
      static const char ${declaration} = "<p>";
      const tyd_export_def item = TYD_PAGE("/", "text/html", page);`;
    const flags = ["-std=c11", "-fsyntax-only", `-I${TODAY[0]}`, "-xc", "-"];
    assert.equal(spawnSync("cc", flags, { input }).status === 0, compiles);
  }
});
