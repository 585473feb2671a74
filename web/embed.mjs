// Bundles a page, and writes its files as a C header: node embed.mjs FOLDER OUTPUT.h
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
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
const packages = Object.keys(metafile.inputs).map((path) => path.match(/^node_modules\/([^/]+)/));
const licences = [...new Set(packages.filter(Boolean).map(([, name]) => name))]
  .map((name) => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`)
  .join("\n");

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
