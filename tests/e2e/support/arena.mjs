// The arena's typed client, and copies of its files.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { folderWith } from "./command.mjs";
import { importGenerated } from "./generated.mjs";

const ARENA = fileURLToPath(new URL("../../../modules/examples/arena", import.meta.url));
const protos = readdirSync(join(ARENA, "protocol")).map((name) => join(ARENA, "protocol", name));

export const arena = await importGenerated(...protos);

export const services = await importGenerated(
  ...["accounts", "chat", "leaderboard"].map((name) => `tickyard/${name}.proto`),
);

const NAME_TAKEN = 601;
export const PASSWORD = "correct horse";

/** For the `modules` of a configuration. */
export const CHEAP_ACCOUNTS = { name: "accounts", settings: { hash_kib: 8, hash_passes: 1 } };

/** Registers the name if it is free, and gives the session. */
export async function logIn(connection, name) {
  const accounts = new services.AccountsClient(connection);
  try {
    return await accounts.register({ name, password: PASSWORD });
  } catch (error) {
    if (error.status !== NAME_TAKEN) throw error;
    return accounts.logIn({ name, password: PASSWORD });
  }
}

export async function enter(connection, name, realm = 1) {
  await logIn(connection, name);
  return new arena.CharacterClient(connection).enter({ realm });
}

export const speechIn = (realm, text) => ({
  audience: services.Audience.CHANNEL,
  to: `realm/${realm}`,
  text,
});

/** Copies its files, changes some by a function for each, and returns the configuration's path.
 * Its hashes of passwords are cheap. */
export function arenaWith(t, changes) {
  const folder = folderWith(t, {});
  for (const name of ["arena.json", "tables"]) {
    cpSync(join(ARENA, name), join(folder, name), { recursive: true });
  }
  const cheapen = (text) =>
    text.replace(/(?<!"name": ?)"accounts"/, JSON.stringify(CHEAP_ACCOUNTS));
  for (const [file, change] of [...Object.entries(changes), ["arena.json", cheapen]]) {
    writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  }
  return join(folder, "arena.json");
}
