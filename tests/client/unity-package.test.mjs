// The C# client's files, as Unity and NuGet need them. This needs no SDK.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, read } from "../package/pages.mjs";

const PACKAGE = "clients/csharp/package";
const FILES = readdirSync(join(ROOT, PACKAGE), { recursive: true });
const manifest = JSON.parse(read(`${PACKAGE}/package.json`));

test("each asset has a .meta file with its own guid, or Unity would ignore it", () => {
  const seen = FILES.filter((file) => !file.includes("~"));
  const metas = seen.filter((file) => file.endsWith(".meta"));
  const assets = seen.filter((file) => !file.endsWith(".meta"));
  assert.deepEqual(metas.sort(), assets.map((file) => `${file}.meta`).sort());
  const guids = metas.map((file) => read(`${PACKAGE}/${file}`).match(/^guid: ([\da-f]{32})$/m)[1]);
  assert.equal(new Set(guids).size, metas.length);
  for (const { path } of manifest.samples) assert.ok(FILES.includes(path), path);
});

test("both packages have the server's version", () => {
  const [, version] = read("core/include/tickyard/base.h").match(/TYD_VERSION "(.*)"/);
  assert.equal(manifest.version, version);
  assert.ok(read("clients/csharp/Tickyard.Client.csproj").includes(`<Version>${version}<`));
});

test("statuses and partings have the headers' names and numbers", () => {
  const pairs = (text, pattern) =>
    [...text.matchAll(pattern)].map(([, name, number]) =>
      `${name.replaceAll("_", "")} ${number}`.toLowerCase(),
    );
  const own = (file) => pairs(read(`${PACKAGE}/Runtime/${file}`), /^ +(\w+) = (\d+),$/gm);
  const header = (file, pattern) => pairs(read(`core/include/tickyard/${file}`), pattern);
  assert.deepEqual(own("Status.cs"), header("status.h", /TYD_(\w+) = (\d+),/g));
  assert.deepEqual(own("CloseCause.cs"), [
    "none 0",
    ...header("client.h", /TYD_PARTED_(\w+) = (\d+),/g),
  ]);
});
