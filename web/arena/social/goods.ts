// What the arena's players trade and mail: items in the bag, which differ only by their names.
import type { Item } from "../../generated/arena/character_pb";
import type { Good } from "../../generated/arena/tickyard/goods_pb";

export function picksOf(items: string[]): { kind: string; count: number }[] {
  const count = (kind: string) => items.filter((each) => each === kind).length;
  return [...new Set(items)].map((kind) => ({ kind, count: count(kind) }));
}

/** A name for each item. */
export function itemsOf(goods: Good[]): string[] {
  return goods.flatMap(({ kind, count }) => Array<string>(count).fill(kind));
}

export function listOf(goods: Good[]): string {
  return goods.map(({ kind, count }) => (count > 1 ? `${kind} ×${count}` : kind)).join(", ");
}

/** Leaves out the first item of each name in `taken`. */
export function restOf(items: Item[], taken: string[]): Item[] {
  const rest = [...items];
  for (const name of taken) {
    const at = rest.findIndex((item) => item.name === name);
    if (at >= 0) rest.splice(at, 1);
  }
  return rest;
}
