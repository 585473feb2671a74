// Holds today's headers and libraries to those of each release.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../e2e/support/command.mjs";
import { ROOT } from "../package/pages.mjs";
import { linesOf, pathIn, RELEASES, VERSIONS } from "./releases.mjs";

const TODAY = ["core/include", "modules/include"].map((folder) => join(ROOT, folder));

/** These rise, or may. */
const UNFIXED = /^TYD_(VERSION|ABI|LINKAGE|API|NO_BODY)$/;

/** The changelog has an upgrade step for each. */
const withoutRemoved = (code) => code.replace(/#define TYD_REPLIES_KEPT .*/, "");

const matches = (text, pattern) => [...text.matchAll(pattern)];

function readHeaders(folder) {
  const names = readdirSync(join(folder, "tickyard")).map((name) => `tickyard/${name}`);
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const codeOf = (headers) =>
  Object.values(headers)
    .join("")
    .replace(/\/\*.*?\*\//gs, "");
const includesOf = (headers) => Object.keys(headers).map((name) => `#include <${name}>`);

/** A reserved field is there to be given a name later. */
function fieldsOf(body) {
  const declarations = body.split(";").slice(0, -1);
  const nameIn = (text) => (text.match(/\(\*(\w+)\)/) ?? text.match(/(\w+)\s*(\[.*])?$/))[1];
  return declarations.map(nameIn).filter((name) => name !== "reserved");
}

/** Each is an integer expression in C, with how a later value must compare with its present one. */
function factsIn(code) {
  const facts = [];
  for (const [, type, body] of matches(code, /struct (tyd_\w+) {(.*?)}/gs)) {
    const canGrow =
      !/^tyd_(bytes|actor|client|timer|request|watch|error|topic|group|frame|entry|reader|writer|scope|bucket|point|names|machine|wheel_timer)$/.test(
        type,
      );
    facts.push([`sizeof(${type})`, canGrow ? ">=" : "=="]);
    for (const field of fieldsOf(body)) {
      facts.push([`offsetof(${type}, ${field})`, "=="]);
      facts.push([`sizeof(((${type} *)0)->${field})`, type === "tyd_export" ? ">=" : "=="]);
    }
  }
  const enumerators = matches(code, /enum \w* ?{(.*?)}/gs).flatMap(([, body]) =>
    body.match(/TYD_\w+/g),
  );
  const macros = matches(code, /#define (TYD_\w+) +[^"\n]+\n/g).map(([, name]) => name);
  for (const name of [...enumerators, ...macros]) if (!UNFIXED.test(name)) facts.push([name, "=="]);
  return facts;
}

/** A C file that compiles only against headers that keep what these promise. */
function assertionsFor(t, release) {
  const headers = readHeaders(pathIn(release, "include"));
  const code = withoutRemoved(codeOf(headers));
  const facts = factsIn(code);
  const printing = facts.map(([fact]) => `printf("%llu\\n", (unsigned long long)(${fact}));`);
  const source = [
    ...includesOf(headers),
    "#include <stdio.h>",
    "int main(void) {",
    ...printing,
    "}",
  ];
  const printer = join(folderWith(t, {}), "printer");
  execFileSync("cc", ["-xc", "-I", pathIn(release, "include"), "-o", printer, "-"], {
    input: source.join("\n"),
  });
  const values = execFileSync(printer, { encoding: "utf8" }).split("\n");
  return [
    ...includesOf(headers),
    ...facts.map(
      ([fact, relation], place) =>
        `_Static_assert((unsigned long long)(${fact}) ${relation} ${values[place]}ULL, "${fact}");`,
    ),
    ...code.match(/^(TYD_API [^;]*|typedef [^;{]*);/gm),
    ...matches(code, /^(static inline [^{]*){/gm).map(([, head]) => `${head};`),
    ...matches(code, /#define (TYD_\w+)/g).map(
      ([, name]) => `#ifndef ${name}\n#error ${name}\n#endif`,
    ),
  ].join("\n");
}

function faultsIn(input, folders) {
  const includes = folders.flatMap((folder) => ["-I", folder]);
  const { status, stderr } = spawnSync(
    "cc",
    ["-xc", "-std=gnu11", "-fsyntax-only", "-w", ...includes, "-"],
    { input, encoding: "utf8" },
  );
  return status === 0 ? "" : stderr;
}

for (const release of RELEASES) {
  test(`the headers keep each offset, constant and prototype of ${release}`, (t) => {
    const assertions = assertionsFor(t, release);
    assert.equal(faultsIn(assertions, TODAY), "");

    const present = Object.assign({}, ...TODAY.map(readHeaders));
    for (const [header, before, after, fault] of [
      [
        "timer",
        /(tyd_duration) after;(.*\n.*)every;/,
        "$1 every;$2after;",
        /tyd_timer_step, after/,
      ],
      ["status", "TYD_FULL = 5", "TYD_FULL = 55", /TYD_FULL/],
      ["await", "tyd_duration duration)", "int duration)", /tyd_sleep/],
      ["event", "uint64_t key; ", "uint64_t key, more; ", /sizeof\(tyd_topic\)/],
    ]) {
      const name = `tickyard/${header}.h`;
      const broken = folderWith(t, { [name]: present[name].replace(before, after) });
      assert.match(faultsIn(assertions, [broken, ...TODAY]), fault);
    }
  });
}

test("the libraries export what the releases list, and nothing else", () => {
  const exported = ["", "-wheel", "-game", "-console"].flatMap((suffix) => {
    const library = `libtickyard${suffix}.so.0`;
    const path = join(process.env.TICKYARD_LIBRARIES, library);
    const names = execFileSync("nm", ["-D", "--defined-only", "-j", path], { encoding: "utf8" });
    return names.match(/\S+/g).map((name) => `${library} ${name}`);
  });
  const listed = new Set(VERSIONS.flatMap((version) => linesOf(version, "symbols.txt")));
  // The console's way into the runtime, which no program may use.
  listed.add("libtickyard.so.0 tyd_private_backstage");
  assert.deepEqual(exported.sort(), [...listed].sort());
});

test("nothing waits on the wall clock, which can be stepped back", () => {
  for (const suffix of ["", "-wheel", "-game", "-console"]) {
    const path = join(process.env.TICKYARD_LIBRARIES, `libtickyard${suffix}.so.0`);
    const names = execFileSync("nm", ["-D", "--undefined-only", "-j", path], { encoding: "utf8" });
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
