// Bundles a page, and writes its files as a C header: node embed.mjs FOLDER OUTPUT.h
// The licence of each bundled package is written beside that.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { build } from "esbuild";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const ENTRY_POINT = /^(index\.html|main\.tsx?|style\.css|icon\.svg)$/;

const [folder, output] = process.argv.slice(2);

const options = {
  entryPoints: readdirSync(folder)
    .filter((name) => ENTRY_POINT.test(name))
    .map((name) => join(folder, name)),
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "assets",
  write: false,
};

// The licences of the bundled packages ask to travel with their code.
const { metafile } = await build({ ...options, metafile: true });
const sources = Object.keys(metafile.inputs);
const packageOf = (path) => path.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1];

/** A package that has no such file states its terms at the top of each source. */
function licenceOf(name) {
  const file = `node_modules/${name}/LICENSE`;
  if (existsSync(file)) return readFileSync(file, "utf8");
  const notices = sources
    .filter((path) => packageOf(path) === name)
    .flatMap((path) => readFileSync(path, "utf8").match(/^\/\/ Copyright.*\n(?:\/\/.*\n)*/) ?? []);
  if (notices.length === 0) throw new Error(`${name} has no licence`);
  return [...new Set(notices)].join("\n").replace(/^\/\/ ?/gm, "");
}

let licences = "";
for (const name of new Set(sources.map(packageOf).filter(Boolean))) {
  const licence = licenceOf(name);
  writeFileSync(join(dirname(output), `LICENSE.${basename(name)}`), licence);
  licences += `/*! ${name}\n${licence}*/\n`;
}

const { outputFiles } = await build({ ...options, footer: { js: licences } });

// An array, because ISO C promises only 4,095 characters in a string.
function byteArray({ contents }, index) {
  const lines = contents.join(",").replace(/(\d+,){24}/g, "$&\n");
  return `static const unsigned char file_${index}[] = {\n${lines}};`;
}

function tableRow({ path }, index) {
  const name = basename(path);
  const route = name === "index.html" ? "/" : `/assets/${name}`;
  return `    ITEM("${route}", "${TYPES[extname(name)]}", file_${index})`;
}

writeFileSync(
  output,
  `/* Written by web/embed.mjs. */
#pragma once

${outputFiles.map(byteArray).join("\n\n")}

/* ITEM(path, content type, array) for each file, with commas between. */
#define PAGE_FILES(ITEM) \\
${outputFiles.map(tableRow).join(", \\\n")}
`,
);
