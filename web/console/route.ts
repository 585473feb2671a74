// The URL's fragment, which names a view with its filters and its order.
import { useEffect, useState } from "preact/hooks";
import { currentRun, hasId, type Query, queryString } from "./api/request";

export interface Route {
  path: string;
  query: Record<string, string | undefined>;
}

function currentRoute(): Route {
  const [path = "", ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

export const linkTo = (path: string, query: Query = {}) =>
  `#/${path}${queryString(hasId(path) ? { run: currentRun(), ...query } : query)}`;

/** Replaces the entry in the history, so that Back leaves the view and does not undo each key. */
export function setQuery(change: Query) {
  const { path, query } = currentRoute();
  location.replace(linkTo(path, { ...query, ...change }));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
