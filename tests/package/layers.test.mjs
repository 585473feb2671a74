// The source's layers: a folder uses only those before it, and no units form a circle. A unit is
// `x.c` with `x.h`. It uses what it includes, and whatever defines a function that it names.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT, read } from "./pages.mjs";

const within = (parent, names) => names.split(/\s+/).map((name) => `${parent}/${name}/`);

const PUBLIC = ["core/include/", "modules/gameplay/include/"];
const RUNTIME = within(
  "core",
  `base compare_layouts reactor wheel calendar catalog message scheduler job timer request lifecycle
   event store postgresql saved persist reload turn net/tls net/transport net/client cluster nats
   typed diagnostics runtime host monitor sim`,
);
const LIBRARY = within(
  "modules/gameplay",
  "sheet table buff unit level zone skill rule ai view game",
);
const SERVICES = within(
  "modules/services",
  "common accounts presence chat party trade mail leaderboard http",
);
const EXAMPLES = [
  ...within("modules/examples", "echo counter bank caster payments arena"),
  "packaging/template/",
];
const CONSOLE = "admin/console/";
const LAYERS = [
  PUBLIC[0],
  "common/",
  ...RUNTIME,
  PUBLIC[1],
  ...LIBRARY,
  ...SERVICES,
  ...EXAMPLES,
  "admin/protobuf/",
  CONSOLE,
  ...within("admin", "support schema"),
  ...within("modules/lua", "vm library codec load run api describe game part"),
  ...within("admin", "gen requests bots cli"),
];

const FILES = ["common", "core", "modules", "admin", "packaging"].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => /\.[ch]$/.test(name))
    .map((name) => `${folder}/${name}`),
);

const layerOf = (file) => LAYERS.find((layer) => file.startsWith(layer));
const unitOf = (file) => file.slice(0, -2);
const codeOf = (file) =>
  read(file).replace(/\/\*.*?\*\/|TYD_PRINTF\(.*?\) |"(\\.|[^"\\\n])*"/gs, "");

function includesOf(file) {
  const folders = [
    dirname(file),
    layerOf(file),
    ".",
    "core",
    "modules/gameplay",
    "modules/lua",
    "modules/services",
    "admin",
    ...PUBLIC,
  ];
  return [...read(file).matchAll(/^#include ["<](.*)[">]/gm)]
    .map(([, name]) =>
      folders.map((folder) => join(folder, name)).find((path) => FILES.includes(path)),
    )
    .filter(Boolean);
}

const definitionsIn = (file, start) =>
  [...codeOf(file).matchAll(new RegExp(`^${start}[^;{}=()]*?(\\w+)\\([^;{}]*\\) \\{$`, "gm"))].map(
    ([, name]) => name,
  );

/** Each program's functions, which may share a name with another's. */
const DEFINERS = FILES.filter((file) => file.endsWith(".c"))
  .flatMap((file) => definitionsIn(file, "(?!static)(?=\\w)").map((name) => [name, file]))
  .reduce((all, [name, file]) => all.set(name, [...(all.get(name) ?? []), file]), new Map());

const programOf = (file) =>
  [...EXAMPLES, ...SERVICES].includes(layerOf(file)) ? layerOf(file) : file.split("/")[0];

function definersFor(file) {
  const own = new Set(definitionsIn(file, "static"));
  const names = new Set(codeOf(file).match(/(?<![.>])\b\w+_\w+/g));
  return [...names]
    .filter((name) => !own.has(name))
    .flatMap((name) => DEFINERS.get(name) ?? [])
    .filter((definer) => programOf(definer) === programOf(file));
}

/** A header's declarations are no use of what they declare. */
const usesOf = (file) => [...includesOf(file), ...(file.endsWith(".c") ? definersFor(file) : [])];

/** Game code sees the runtime as a user's does, and the examples see only what is installed. */
function mayUse(from, to) {
  if (EXAMPLES.includes(from) || PUBLIC.includes(from)) {
    if (from !== to && !PUBLIC.includes(to)) return false;
  }
  if (SERVICES.includes(from)) return [from, SERVICES[0], PUBLIC[0]].includes(to);
  if (LIBRARY.includes(from) && RUNTIME.includes(to)) return false;
  return LAYERS.indexOf(to) <= LAYERS.indexOf(from);
}

/** Each circle that is met, from a unit back to itself. */
function circlesIn(files, uses) {
  const used = new Map(files.map((file) => [unitOf(file), new Set()]));
  for (const file of files)
    for (const other of uses(file)) used.get(unitOf(file)).add(unitOf(other));
  const cleared = new Set();
  const from = (unit, path) => {
    if (path.includes(unit)) return [[...path.slice(path.indexOf(unit)), unit].join(" > ")];
    if (cleared.has(unit)) return [];
    const others = [...used.get(unit)].filter((other) => other !== unit);
    const found = others.flatMap((other) => from(other, [...path, unit]));
    cleared.add(unit);
    return found;
  };
  return [...used.keys()].flatMap((unit) => from(unit, []));
}

test("each file is in a layer, and uses only what that may", () => {
  assert.ok(includesOf("core/host/change.c").includes("core/net/transport/upgrade.h"));
  assert.ok(definersFor("core/lifecycle/heirs.c").includes("core/request/await.c"));
  assert.ok(!mayUse("core/base/", "core/wheel/") && !mayUse(LIBRARY[0], "core/base/"));
  const isWrong = (file, other) => !layerOf(file) || !mayUse(layerOf(file), layerOf(other));
  const wrong = FILES.flatMap((file) =>
    [file, ...usesOf(file)]
      .filter((other) => isWrong(file, other))
      .map((other) => `${file} > ${other}`),
  );
  assert.deepEqual([...new Set(wrong)], []);
});

test("no units form a circle", () => {
  const planted = { "a.c": ["a.h", "b.h"], "a.h": [], "b.c": ["b.h", "a.h"], "b.h": [] };
  assert.deepEqual(
    circlesIn(Object.keys(planted), (file) => planted[file]),
    ["a > b > a"],
  );
  assert.deepEqual(circlesIn(FILES, usesOf), []);
});

test("the console sees no struct of the runtime", () => {
  const door = "core/monitor/monitor.h";
  const seen = [door, ...FILES.filter((file) => file.startsWith(CONSOLE))].flatMap(includesOf);
  const inside = seen.filter((file) => RUNTIME.slice(1).includes(layerOf(file)));
  assert.deepEqual([...new Set(inside)], [door]);
});
