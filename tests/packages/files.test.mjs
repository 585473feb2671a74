// Checks the packages as files, without installing them.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { ARCHIVE, DEB, DEV_DEB, DEVEL_RPM, only, RPM, run } from "./artifacts.mjs";

const TOP = ARCHIVE.replace(".tar.gz", "");

function fromArchive(path) {
  return run("tar", "-xzOf", ARCHIVE, "--wildcards", `${TOP}/${path}`);
}

test("lintian finds no error or warning", () => {
  run("lintian", "--allow-root", "--fail-on", "error,warning", DEB, DEV_DEB);
});

test("rpmlint finds no error", () => {
  const settings = fileURLToPath(new URL("../../packaging/rpm/rpmlint.toml", import.meta.url));
  const report = run("rpmlint", "--config", settings, RPM, DEVEL_RPM, only(/\.src\.rpm$/));
  assert.match(report, /3 packages .* checked; 0 errors/);
});

test("the licence of each package in the pages is in the archive, the deb and the rpm", () => {
  const bytes = fromArchive("web/built/*/page_files.h")
    .match(/^[\d,]+/gm)
    .join("")
    .split(",");
  const bundled = new Set(
    Buffer.from(bytes)
      .toString()
      .match(/(?<=\/\*! )[\w@/-]+$/gm),
  );
  assert.ok(bundled.has("preact") && bundled.has("@bufbuild/protobuf"));
  const extract = 'dpkg-deb --fsys-tarfile "$0" | tar -xO ./usr/share/doc/tickyard/copyright';
  const copyright = run("sh", "-c", extract, DEB);
  for (const name of bundled) {
    const file = `LICENSE.${basename(name)}`;
    const holders = fromArchive(`web/built/${file}`).match(/(?<=^Copyright (\(c\) )?)\d.*/gm);
    for (const holder of holders) assert.ok(copyright.includes(holder), `${name} in the deb`);
    assert.ok(run("rpm", "-qp", "--licensefiles", RPM).includes(file), name);
  }
});

test("the development files need the very same build of the libraries", () => {
  const version = run("dpkg-deb", "--field", DEB, "Version");
  assert.ok(run("dpkg-deb", "--field", DEV_DEB, "Depends").includes(`tickyard (= ${version})`));
  const [provided] = run("rpm", "-qp", "--provides", RPM).match(/^tickyard\(.*/m);
  assert.ok(run("rpm", "-qp", "--requires", DEVEL_RPM).split("\n").includes(provided));
});

test("the runtime's packages bring what a Lua module needs", () => {
  for (const required of [
    run("dpkg-deb", "--field", DEB, "Depends"),
    run("rpm", "-qp", "--requires", RPM),
  ]) {
    assert.match(required, /liblua-?5\.4/);
    assert.match(required, /\bprotobuf-compiler\b/);
    assert.doesNotMatch(required, /-dev/);
  }
  assert.match(run("rpm", "-qpl", RPM), /\/tickyard\/lua\.so$/m);
});

test("the two rpms bring what a C module's .proto file needs", () => {
  const required = run("rpm", "-qp", "--requires", RPM, DEVEL_RPM).split("\n");
  for (const name of [
    "pkgconfig",
    "pkgconfig(libprotobuf-c)",
    "protobuf-c-compiler",
    "protobuf-compiler",
    "protobuf-devel",
  ])
    assert.ok(required.includes(name), name);
});
