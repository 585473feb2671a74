// Tickyard's statuses. Those from 1,000 up are games'.

export const Status = {
  ok: 0,
  failed: 1,
  invalid: 2,
  noMemory: 3,
  limit: 4,
  full: 5,
  notFound: 6,
  exists: 7,
  refused: 8,
  unknownOpcode: 9,
  badSize: 10,
  notBound: 11,
  noReply: 12,
  stopped: 13,
  timeout: 14,
  unsupported: 15,
  cancelled: 16,
  deadlock: 17,
  cannotAwait: 18,
  notLoggedIn: 19,
  conflict: 20,
  storeFailed: 21,
  unavailable: 22,
} as const;

/** The key that has this number, or else the number. */
export function nameIn(names: Record<string, number>, number: number): string {
  return Object.keys(names).find((name) => names[name] === number) ?? String(number);
}

export function statusName(status: number): string {
  return nameIn(Status, status);
}
