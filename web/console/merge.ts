// Carries an edit of some JSON over to a newer version of it.
import type { Json } from "./api/saved";

/** Undefined where a field is left out. */
type Value = Json | undefined;

export interface Merged {
  value: Value;
  /** The paths of what both have changed. The edit's value stands there. */
  clashes: string[];
}

const isRecord = (value: Value): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isSame = (a: Value, b: Value) => JSON.stringify(a) === JSON.stringify(b);

/** A list counts as one value, since its items have nothing to be known by. */
export function merge(base: Value, edited: Value, newer: Value, path = ""): Merged {
  if (isSame(base, edited)) return { value: newer, clashes: [] };
  if (isSame(base, newer) || isSame(edited, newer)) return { value: edited, clashes: [] };
  if (!isRecord(base) || !isRecord(edited) || !isRecord(newer)) {
    return { value: edited, clashes: [path] };
  }
  const fields = Object.keys({ ...newer, ...edited }).map((name) => ({
    name,
    ...merge(base[name], edited[name], newer[name], path ? `${path}.${name}` : name),
  }));
  const kept = fields.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]));
  return { value: Object.fromEntries(kept), clashes: fields.flatMap((field) => field.clashes) };
}
