// The source's layers: a folder includes only those before it, and no header leads back to itself.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT, read } from "./pages.mjs";

const within = (parent, names) => names.split(" ").map((name) => `${parent}/${name}/`);

const PUBLIC = ["core/include/", "modules/include/"];
const RUNTIME = [...within("core", "base compare_layouts wheel calendar reactor"), "core/"];
const LIBRARY = within("modules", "table buff unit zone ai game");
const EXAMPLES = [...within("modules", "echo counter caster arena"), "packaging/template/"];
const LAYERS = [
  PUBLIC[0],
  "common/",
  ...RUNTIME,
  PUBLIC[1],
  ...LIBRARY,
  ...EXAMPLES,
  ...within("admin", "console cli"),
];

const FILES = ["common", "core", "modules", "admin", "packaging"].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => /\.[ch]$/.test(name))
    .map((name) => `${folder}/${name}`),
);

const layerOf = (file) => LAYERS.find((layer) => file.startsWith(layer));

function includesOf(file) {
  const folders = [dirname(file), layerOf(file), ".", "core", "modules", ...PUBLIC];
  return [...read(file).matchAll(/^#include ["<](.*)[">]/gm)]
    .map(([, name]) =>
      folders.map((folder) => join(folder, name)).find((path) => FILES.includes(path)),
    )
    .filter(Boolean);
}

/** Game code sees the runtime as a user's does, and the examples see only what is installed. */
function mayInclude(from, to) {
  if (EXAMPLES.includes(from) || PUBLIC.includes(from)) {
    if (from !== to && !PUBLIC.includes(to)) return false;
  }
  if (LIBRARY.includes(from) && RUNTIME.includes(to)) return false;
  return LAYERS.indexOf(to) <= LAYERS.indexOf(from);
}

function cycleFrom(file, includes, cleared, path = []) {
  if (path.includes(file)) return [...path, file];
  if (cleared.has(file)) return null;
  for (const next of includes(file)) {
    const cycle = cycleFrom(next, includes, cleared, [...path, file]);
    if (cycle) return cycle;
  }
  cleared.add(file);
  return null;
}

test("each file is in a layer, and includes only what that may", () => {
  assert.ok(includesOf("core/host/reload.c").includes("core/net/transport/upgrade.h"));
  assert.ok(!mayInclude("core/base/", "core/wheel/") && !mayInclude("modules/ai/", "core/base/"));
  for (const file of FILES) {
    assert.ok(layerOf(file), `${file} is in no layer`);
    for (const header of includesOf(file)) {
      assert.ok(mayInclude(layerOf(file), layerOf(header)), `${file} includes ${header}`);
    }
  }
});

test("no include leads back to its own file", () => {
  assert.deepEqual(
    cycleFrom(0, (file) => [1 - file], new Set()),
    [0, 1, 0],
  );
  const cleared = new Set();
  for (const file of FILES) assert.equal(cycleFrom(file, includesOf, cleared), null);
});
