// Reads something once a second, one request at a time, while the tab can be seen.
import { useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, get, type Query, queryString } from "./request";

const POLL_MS = 1000;

/** The rest that a server gets, however long its answer took. */
const REST_MS = 250;

export interface Poll<Data> {
  /** The last answer, which is old if there is an `error`. */
  data: Data | null;
  /** The one before, for rates. */
  previous: Data | null;
  /** When `data` came, on the browser's clock. */
  receivedMs: number;
  error: ApiError | null;
  /** The question has changed, and `data` answers the old one. */
  isOutdated: boolean;
}

const pollers = new Set<() => void>();

/** Polls everything at once, as after an action. */
export function refresh() {
  for (const hurry of pollers) hurry();
}

function repeat(step: () => Promise<void>) {
  let timer: number | undefined;
  let [isBusy, isHurried, isStopped] = [false, false, false];

  async function run() {
    clearTimeout(timer);
    isHurried = isBusy;
    if (isBusy || isStopped || document.hidden) return;
    isBusy = true;
    const begun = performance.now();
    await step();
    isBusy = false;
    const wait = Math.max(POLL_MS - (performance.now() - begun), REST_MS);
    timer = setTimeout(run, isHurried ? 0 : wait);
  }

  pollers.add(run);
  document.addEventListener("visibilitychange", run);
  const stop = () => {
    isStopped = true;
    pollers.delete(run);
    document.removeEventListener("visibilitychange", run);
  };
  return { run, stop };
}

const NOTHING_YET = { data: null, previous: null, receivedMs: 0, error: null, answered: "" };

/** A new `question` is asked as soon as the request under way has ended. */
export function usePoll<Data>(
  question: string,
  load: (last: Data | null) => Promise<Data>,
): Poll<Data> {
  type State = Omit<Poll<Data>, "isOutdated"> & { answered: string };
  const [state, setState] = useState<State>(NOTHING_YET);
  const latest = useRef({ question, load });
  latest.current = { question, load };

  const [loop] = useState(() => {
    let known: State = NOTHING_YET;
    return repeat(async () => {
      const { question: answered, load } = latest.current;
      try {
        const data = await load(known.data);
        known = { data, previous: known.data, receivedMs: Date.now(), error: null, answered };
      } catch (error) {
        known = { ...known, error: error as ApiError };
      }
      setState(known);
    });
  });
  useEffect(() => void loop.run(), [question]);
  useEffect(() => loop.stop, []);
  return { ...state, isOutdated: state.answered !== question };
}

export function useResource<Data>(route: string, query: Query = {}): Poll<Data> {
  const path = route + queryString(query);
  return usePoll(path, () => get<Data>(path));
}
