// Checks the manual's links, and its reference tables against the code.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { startServer } from "../console/server.mjs";
import { PAGES, ROOT, read } from "./pages.mjs";

function captures(text, pattern) {
  return [...text.matchAll(pattern)].map((match) => match.slice(1).join(" "));
}

function firstColumn(page) {
  return captures(read(page), /^\| `(\w+)` \|/gm);
}

function anchors(page) {
  return captures(read(page), /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads to a file and a heading that exist", () => {
  for (const page of PAGES) {
    for (const link of captures(read(page), /]\((?!https?:)([^)\s]+)\)/g)) {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page} links to ${link}`);
      assert.ok(!anchor || anchors(target).includes(anchor), `${page} links to ${link}`);
    }
  }
});

test("the README lists every page", () => {
  for (const page of PAGES.slice(1)) assert.ok(read("README.md").includes(`](${page})`), page);
});

test("every metric that the server reports is listed", async (t) => {
  const server = await startServer("run");
  t.after(server.stop);
  const { cores } = await (await fetch(`${server.admin}/api/v1/cores`)).json();
  assert.deepEqual(["index", ...firstColumn("docs/metrics.md"), "stuck"], Object.keys(cores[0]));
});

test("every limit is listed", () => {
  const fields = read("core/include/tickyard/runtime.h").match(/struct tyd_limits {(.*?)}/s)[1];
  const keys = captures(fields, /^ +(\w+) (\w+);/gm).map((field) =>
    field.replace(/^tyd_duration (.*)/, "$1_ms").replace("int64_t ", ""),
  );
  assert.deepEqual(firstColumn("docs/limits.md"), keys);
});

test("every status is listed with its number", () => {
  const header = read("core/include/tickyard/status.h");
  const listed = captures(read("docs/wire.md"), /^\| (\d+) \| `(TYD_\w+)` \|/gm);
  assert.deepEqual(
    listed.map((pair) => pair.split(" ").reverse().join(" ")),
    captures(header, /(TYD_\w+) = (\d+),/g),
  );
});

test("every header is listed with its calls", () => {
  const page = read("docs/api.md");
  for (const folder of ["core/include/tickyard", "modules/gameplay/include/tickyard"]) {
    for (const name of readdirSync(join(ROOT, folder))) {
      const row = page.split("\n").find((line) => line.includes(`(../${folder}/${name})`));
      const declared = captures(
        read(`${folder}/${name}`),
        /^(?:TYD_API|static inline) [^;({]*?\b(tyd_\w+)\(/gm,
      );
      assert.ok(row, name);
      assert.deepEqual(captures(row, /`(tyd_\w+)`/g), declared);
    }
  }
});
