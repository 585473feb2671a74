// Plays each file in tests/scenarios, and holds it to its "_expect". A key there such as
// "buff_tick hero: t amount" picks those fields of those events, of one unit or of all.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { eventsOf, SCENARIOS } from "./support/scenario.mjs";

function pick(events, selector) {
  const [[event, unit], fields] = selector.split(": ").map((part) => part.split(" "));
  return events
    .filter((each) => each.event === event && (!unit || each.unit === unit))
    .map((each) => (fields.length > 1 ? fields.map((field) => each[field]) : each[fields[0]]));
}

describe("the scenario", { concurrency: 2 }, () => {
  for (const name of readdirSync(SCENARIOS).filter((file) => file.endsWith(".json"))) {
    test(name, async (t) => {
      const path = join(SCENARIOS, name);
      const { _expect } = JSON.parse(readFileSync(path, "utf8").replace(/^\/\/.*/gm, ""));
      const events = await eventsOf(t, path);
      assert.ok(Object.keys(_expect).length > 0);
      for (const [selector, expected] of Object.entries(_expect)) {
        assert.deepEqual(pick(events, selector), expected, selector);
      }
    });
  }
});
