// What the page remembers of each entry in the tab's history, for when Back or Forward returns to it.
import { useState } from "preact/hooks";
import { type Place, readPlace } from "./place";

export interface Visit {
  id: number;
  /** As it was left. */
  place?: Place;
  kept: Map<string, unknown>;
}

/** As many as a browser keeps. */
const VISITS_MAX = 100;

const visits = new Map<number, Visit>();
let current: Visit | undefined;

/** Entries outlast a reload of the page, so an id must differ from those before that. */
let lastId = Date.now();

/** Call it after each move through the history, while the view that is left is still shown. */
export function currentVisit(): Visit {
  if (current && current.id === history.state?.visit) return current;
  if (current) current.place = readPlace();
  current = visits.get(history.state?.visit) ?? { id: ++lastId, kept: new Map() };
  visits.set(current.id, current);
  for (const id of [...visits.keys()].slice(0, -VISITS_MAX)) visits.delete(id);
  history.scrollRestoration = "manual";
  history.replaceState({ visit: current.id }, "");
  return current;
}

/** As useState, for what Back should bring back but the URL need not have. */
export function useKept<Value>(name: string, first: Value): [Value, (value: Value) => void] {
  const [{ kept }] = useState(currentVisit);
  const [value, setValue] = useState((kept.get(name) as Value | undefined) ?? first);
  const keep = (changed: Value) => {
    kept.set(name, changed);
    setValue(changed);
  };
  return [value, keep];
}
