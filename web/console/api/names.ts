// Learns what people call the actors and clients whose ids are on the page, many to a request.
import { useEffect, useState } from "preact/hooks";
import { groupBy } from "../figures";
import type { ActorDetail, Linked } from "./listings";
import { currentRun, get, inThisRun, queryString } from "./request";

const FRESH_MS = 2500;
const KEPT_MS = 60_000;
const IDS_PER_REQUEST = 200;
const NODE_SHIFT = 54n;

export type Kind = "actors" | "clients";

/** A client has only the first two. */
export interface Named extends Partial<Linked> {
  id: string;
  display_name?: string | null;
  name?: string | null;
  type?: string | null;
  module?: string;
}

type Names = Record<Kind, Named[]> & { elsewhere: string[] };

/** One that has gone keeps its last name. */
interface Entry {
  named?: Named;
  /** Infinity while a request is under way. */
  checkedMs: number;
}

const entries = new Map<string, Entry>();
const listeners = new Set<() => void>();
const wanted: Record<Kind, Set<string>> = { actors: new Set(), clients: new Set() };

const keyOf = (kind: Kind, id: string, run: unknown = currentRun()) => `${run} ${kind} ${id}`;

export const knownAs = (kind: Kind, id: string, run?: string) =>
  entries.get(keyOf(kind, id, run))?.named;

const isFresh = (kind: Kind, id: string) =>
  Date.now() - (entries.get(keyOf(kind, id))?.checkedMs ?? 0) < FRESH_MS;

/** A node has ids of its own for keys and services that run on others. */
async function follow(id: string): Promise<Named> {
  const { actor, client, links } = await get<ActorDetail>(`actors/${id}`);
  return { ...actor, client, links, id };
}

async function fetchNames(kind: Kind, ids: string[], node: number): Promise<Named[]> {
  const query = queryString({ [kind]: ids.join(), node: node || undefined });
  const names = await get<Names>(inThisRun(`names${query}`));
  const far = await Promise.all(names.elsewhere.map((id) => follow(id).catch(() => [])));
  return [...names[kind], ...far.flat()];
}

async function learnOnNode(kind: Kind, ids: string[], node: number) {
  const asked = new Map(ids.map((id) => [id, { named: knownAs(kind, id), checkedMs: Infinity }]));
  for (const [id, entry] of asked) entries.set(keyOf(kind, id), entry);
  // With no answer, the links show their ids, and the view itself says what is wrong.
  for (const named of await fetchNames(kind, ids, node).catch(() => []))
    Object.assign(asked.get(named.id) ?? {}, { named });
  for (const entry of asked.values()) entry.checkedMs = Date.now();
  for (const redraw of listeners) redraw();
}

/** For a list that changes at each poll, and so should have its names before it is shown. */
export async function learnNames(kind: Kind, ids: Iterable<string>) {
  for (const [key, { checkedMs }] of entries) {
    if (Date.now() - checkedMs > KEPT_MS) entries.delete(key);
  }
  const nodeOf = (id: string) => String(BigInt(id) >> NODE_SHIFT);
  const due = [...new Set(ids)].filter((id) => !isFresh(kind, id));
  const requests = [];
  for (const group of groupBy(due, nodeOf)) {
    const node = Number(nodeOf(group[0]));
    for (let at = 0; at < group.length; at += IDS_PER_REQUEST)
      requests.push(learnOnNode(kind, group.slice(at, at + IDS_PER_REQUEST), node));
  }
  await Promise.all(requests);
}

function want(kind: Kind, id: string) {
  if (wanted[kind].size === 0) {
    queueMicrotask(() => {
      learnNames(kind, wanted[kind]);
      wanted[kind].clear();
    });
  }
  wanted[kind].add(id);
}

/** For a page that has learnt one by other means. */
export function noteName(kind: Kind, named: Named) {
  entries.set(keyOf(kind, named.id), { named, checkedMs: Date.now() });
}

/** It is undefined until the server has answered. */
export function useNamed(kind: Kind, id: string): Named | undefined {
  const [, setDrawn] = useState(0);
  const named = knownAs(kind, id);
  useEffect(() => {
    const redraw = () => knownAs(kind, id) !== named && setDrawn((count) => count + 1);
    redraw();
    listeners.add(redraw);
    return () => listeners.delete(redraw);
  }, [id, named]);
  if (!isFresh(kind, id) && !document.hidden) want(kind, id);
  return named;
}
