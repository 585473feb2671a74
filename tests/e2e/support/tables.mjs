// Tables as `tickyard check` reads them.
import { Command, fixture, folderWith } from "./command.mjs";

export const LOOT = ["--module", fixture("loot.so")];

/** Each table's rows by its name, and in `said` the lines of errors and warnings. */
export async function check(t, files, status, flags = [], operands = Object.keys(files)) {
  const cwd = folderWith(t, files);
  const args = ["check", "--format", "json", ...operands, ...flags];
  const { stdout, stderr } = await new Command(t, args, { cwd }).exits(status);
  const tables = Object.assign({}, ...stdout.split("\n").filter(Boolean).map(JSON.parse));
  return { ...tables, said: stderr.split("\n").filter(Boolean), stdout };
}

/** The configuration of a server that has the fixture "loot", and its tables in `data`. */
export const LOOT_SERVER = JSON.stringify({
  modules: [{ name: "game", settings: { tables: "data" } }, fixture("loot.so")],
});

export const picked = (rows, ...names) => rows.map((row) => names.map((name) => row[name]));
