// Bundles the console's page, and writes its files as a C table: node embed.mjs OUTPUT.c
import { readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { build } from "esbuild";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

// The licences of the bundled packages ask to travel with their code.
const licences = ["preact", "uplot"]
  .map((name) => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`)
  .join("\n");

const { outputFiles } = await build({
  entryPoints: ["index.html", "main.tsx", "style.css", "icon.svg"].map((name) => `console/${name}`),
  loader: { ".html": "copy", ".svg": "copy" },
  footer: { js: licences },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "assets",
  write: false,
});

// An array, because ISO C promises only 4,095 characters in a string.
function byteArray({ contents }, index) {
  const lines = contents.join(",").replace(/(\d+,){24}/g, "$&\n");
  return `static const unsigned char file_${index}[] = {\n${lines}};`;
}

function tableRow({ path }, index) {
  const name = basename(path);
  const route = name === "index.html" ? "/" : `/assets/${name}`;
  return `    {"${route}", "${TYPES[extname(name)]}", {file_${index}, sizeof file_${index}}},`;
}

writeFileSync(
  process.argv[2],
  `/* Written by web/embed.mjs. */
#include "assets.h"

${outputFiles.map(byteArray).join("\n\n")}

const asset console_assets[] = {
${outputFiles.map(tableRow).join("\n")}
    {NULL, NULL, {NULL, 0}},
};
`,
);
