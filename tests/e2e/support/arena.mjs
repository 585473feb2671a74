// The arena's typed client, and copies of its files.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { folderWith } from "./command.mjs";
import { importGenerated } from "./generated.mjs";

const ARENA = fileURLToPath(new URL("../../../modules/examples/arena", import.meta.url));
const protos = readdirSync(join(ARENA, "protocol")).map((name) => join(ARENA, "protocol", name));

export const arena = await importGenerated(...protos);

/** Copies its files, changes some by a function for each, and returns the configuration's path. */
export function arenaWith(t, changes) {
  const folder = folderWith(t, {});
  for (const name of ["arena.json", "tables"]) {
    cpSync(join(ARENA, name), join(folder, name), { recursive: true });
  }
  for (const [file, change] of Object.entries(changes)) {
    writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  }
  return join(folder, "arena.json");
}
