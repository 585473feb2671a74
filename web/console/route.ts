// The URL's fragment, which names a view with its filters and its order.
import { useEffect, useState } from "preact/hooks";
import { currentRun, hasId, type Query, queryString } from "./api/request";
import { currentVisit, type Visit } from "./visits";

export interface Route {
  path: string;
  query: Record<string, string | undefined>;
  visit: Visit;
}

function currentRoute(): Route {
  const [path = "", ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return {
    path,
    query: Object.fromEntries(new URLSearchParams(rest.join("?"))),
    visit: currentVisit(),
  };
}

export const linkTo = (path: string, query: Query = {}) =>
  `#/${path}${queryString(hasId(path) ? { run: currentRun(), ...query } : query)}`;

export const MOVES = ["popstate", "hashchange", "querychange"];

/**
 * Replaces the entry in the history, so that Back leaves the view and does not undo each key. The
 * page follows at once, since a late echo would undo what has been typed meanwhile.
 */
export function setQuery(change: Query) {
  const { path, query } = currentRoute();
  history.replaceState(history.state, "", linkTo(path, { ...query, ...change }));
  dispatchEvent(new Event("querychange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    for (const type of MOVES) addEventListener(type, update);
    update();
    return () => {
      for (const type of MOVES) removeEventListener(type, update);
    };
  }, []);
  return route;
}
