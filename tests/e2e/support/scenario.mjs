// Runs `tickyard sim`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, folderWith } from "./command.mjs";

export const SCENARIOS = fileURLToPath(new URL("../../scenarios", import.meta.url));

/** Writes a scenario, with other files beside it, and returns its path. */
export function scenarioFile(t, scenario, files = {}) {
  const text = typeof scenario === "string" ? scenario : JSON.stringify(scenario, null, 1);
  return join(folderWith(t, { "story.json": text, ...files }), "story.json");
}

/** The events of a run that has nothing to complain of. */
export async function eventsOf(t, path, flags = []) {
  const { stdout, stderr } = await new Command(t, ["sim", path, ...flags]).exits(0);
  assert.equal(stderr, "");
  return stdout.split("\n").filter(Boolean).map(JSON.parse);
}
