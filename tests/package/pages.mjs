// Reads the manual's pages.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export function read(path) {
  return readFileSync(join(ROOT, path), "utf8");
}

export function codeBlocks(page, language) {
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms");
  return [...read(page).matchAll(fenced)].map((match) => match[1]);
}

/** A page's C files. A block without an #include goes on from the one before. */
export function cFiles(page) {
  const files = [];
  for (const block of codeBlocks(page, "c")) {
    files.push(block.includes("#include") ? block : `${files.pop() ?? ""}\n${block}`);
  }
  return files;
}
