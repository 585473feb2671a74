// Polls the server, and keeps what the page knows about it.
import { useEffect, useState } from "preact/hooks";
import { type Cores, getCores, getStatus, type Status } from "./api";
import { EMPTY_HISTORY, type History, interrupt, record } from "./history";

const POLL_MS = 1000;

export interface Feed {
  /** The last that the server said, which is old if there is a `problem`. */
  status: Status | null;
  history: History;
  /** Why the last poll failed. It completes the sentence "The server ...". */
  problem: string | null;
  /** Whether the server is in a later run than the one that the page first saw. */
  restarted: boolean;
}

const NOTHING_YET: Feed = { status: null, history: EMPTY_HISTORY, problem: null, restarted: false };

export const now = () => Date.now() / 1000;

function withReading(feed: Feed, status: Status, cores: Cores): Feed {
  const newRun = feed.status !== null && feed.status.started_unix_ms !== status.started_unix_ms;
  const history = record(feed.history, cores, now());
  return { status, history, problem: null, restarted: feed.restarted || newRun };
}

async function poll(feed: Feed): Promise<Feed> {
  try {
    return withReading(feed, ...(await Promise.all([getStatus(), getCores()])));
  } catch (error) {
    return { ...feed, history: interrupt(feed.history), problem: (error as Error).message };
  }
}

/** Each result schedules the next poll, so requests to a slow server never pile up. */
export function useFeed(): Feed {
  const [feed, setFeed] = useState(NOTHING_YET);
  useEffect(() => {
    const timer = setTimeout(() => poll(feed).then(setFeed), feed === NOTHING_YET ? 0 : POLL_MS);
    return () => clearTimeout(timer);
  }, [feed]);
  return feed;
}
