// The arithmetic that turns the server's counters into rates, totals and percentiles.
import type { Bucket } from "./api/listings";
import type { Times } from "./api/server";

export const sum = <Item>(items: Item[], valueIn: (item: Item) => number) =>
  items.reduce((total, item) => total + valueIn(item), 0);

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** By the server's clock, so a slow response bends no rate. Null across a restart. */
export function secondsBetween(before: Times | null, after: Times): number | null {
  if (before?.started_unix_ms !== after.started_unix_ms) return null;
  return after.uptime_ms > before.uptime_ms ? (after.uptime_ms - before.uptime_ms) / 1000 : null;
}

export function rate(before: number | undefined, after: number, seconds: number | null) {
  return before === undefined || seconds === null ? null : Math.max(0, after - before) / seconds;
}

/** The bound of the bucket that holds this share of the values. Buckets may come in any order. */
export function percentile(buckets: Bucket[], share: number): number | null {
  let wanted = Math.ceil(sum(buckets, (bucket) => bucket.count) * share);
  for (const { max_ns, count } of [...buckets].sort((a, b) => a.max_ns - b.max_ns)) {
    wanted -= count;
    if (wanted <= 0) return max_ns;
  }
  return null;
}

/** Merges buckets into one for each power of two, from the first that is used to the last. */
export function byPowerOfTwo(buckets: Bucket[]): Bucket[] {
  if (buckets.length === 0) return [];
  // All up to a microsecond or so share one.
  const powerOf = ({ max_ns }: Bucket) => Math.max(10, Math.ceil(Math.log2(max_ns)));
  const powers = [...new Set(buckets.map(powerOf))];
  const first = Math.min(...powers);
  return Array.from({ length: Math.max(...powers) - first + 1 }, (_, step) => ({
    max_ns: 2 ** (first + step),
    count: sum(buckets, (bucket) => (powerOf(bucket) === first + step ? bucket.count : 0)),
  }));
}
