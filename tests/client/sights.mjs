// Compares what a mirror has with what the server says that its unit sees.
import assert from "node:assert/strict";
import { join } from "node:path";
import { importGenerated } from "../e2e/support/generated.mjs";
import { ROOT } from "../package/pages.mjs";

export const looks = await importGenerated(join(ROOT, "tests/game/looks.proto"));

const decodeLooks = (hex) =>
  looks.looksOf({ fields: (_, decode) => decode(Buffer.from(hex, "hex")) });

/** Both are JSON. The mirror's lengths are in thousandths, and its clock is an estimate. */
export function assertSameSight(mirrored, real, slackMs) {
  const slacks = { x: 0.02, y: 0.02, height: 0.02, leftMs: slackMs };
  const snap = (own, other, key) => {
    if (key in slacks) return Math.abs(own - other) <= slacks[key] ? other : own;
    if (typeof own !== "object") return own;
    for (const each of Object.keys(own)) own[each] = snap(own[each], other?.[each], each);
    return own;
  };
  const parse = (json) =>
    JSON.parse(json, (key, own) => (key === "looks" ? decodeLooks(own) : own));
  const expected = parse(real);
  assert.deepEqual(snap(parse(mirrored), expected), expected);
}

/** A game that went by the events alone would have just the units of the sight. */
export function assertEventsLeadTo(events, sight) {
  const present = new Set();
  for (const [kind, id] of events.map((line) => line.split(" "))) {
    if (kind === "entered") present.add(id);
    if (kind === "left") present.delete(id);
  }
  assert.deepEqual(
    events.filter((line) => /stranger|^thrown/.test(line)),
    [],
  );
  assert.deepEqual(present, new Set(Object.keys(JSON.parse(sight).units)));
}
