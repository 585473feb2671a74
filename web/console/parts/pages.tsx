// Goes through a listing of keys a page at a time, and searches it.
import { useResource } from "../api/poll";
import { type Query, queryString } from "../api/request";
import type { Page } from "../api/saved";
import type { Route } from "../route";
import { useKept } from "../visits";
import { TextFilter } from "./filters";

export function KeyFilters({ query }: { query: Route["query"] }) {
  return (
    <>
      <TextFilter label="Key starts with" name="prefix" query={query} hint="\xNN is any byte" />
      <TextFilter label="Key contains" name="q" query={query} />
    </>
  );
}

/** Other filters start again from the first page. */
export function usePages<Data extends Page>(route: string, filters: Query) {
  const question = queryString(filters);
  const [trail, setTrail] = useKept("pages", { question, cursors: [] as string[] });
  const cursors = trail.question === question ? trail.cursors : [];
  if (trail.question !== question) setTrail({ question, cursors });
  const poll = useResource<Data>(route, { ...filters, after: cursors.at(-1) });
  const next = poll.data?.next ?? null;
  const go = (to: string[]) => poll.isOutdated || setTrail({ question, cursors: to });

  const pager = (cursors.length > 0 || next !== null) && (
    <div class="controls pager">
      <button
        type="button"
        class="button"
        disabled={cursors.length === 0}
        onClick={() => go(cursors.slice(0, -1))}
      >
        Previous
      </button>
      <span>Page {cursors.length + 1}</span>
      <button
        type="button"
        class="button"
        disabled={next === null}
        onClick={() => next !== null && go([...cursors, next])}
      >
        Next
      </button>
    </div>
  );
  const empty = (noun: string) =>
    next === null
      ? `No ${cursors.length > 0 ? "further " : ""}${noun} matches.`
      : `No ${noun} matches so far. A search looks through part of the store for each page.`;
  return { poll, pager, empty };
}
