// Puts the page together.
import { render } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { refresh } from "./api/poll";
import { noteRun } from "./api/request";
import { takeTokenFromLink } from "./api/token";
import { Heading } from "./parts/basics";
import { IsOffline } from "./parts/loaded";
import { goToPlace } from "./place";
import { useRoute } from "./route";
import { ConnectionNotice, useStatus } from "./shell/connection";
import { withdrawReport } from "./shell/dialogs";
import { Navigation, ServerFacts } from "./shell/sidebar";
import { findView } from "./views/index";

function App() {
  const poll = useStatus();
  const { path, query, visit } = useRoute();
  const { view, Page, id } = findView(path);
  const main = useRef<HTMLElement>(null);
  const shownVisit = useRef(visit);

  useEffect(() => {
    document.title = `${view?.title ?? "Not found"}${id && ` ${id}`} · Tickyard`;
  }, [path]);

  useLayoutEffect(() => {
    if (visit !== shownVisit.current && main.current) goToPlace(main.current, visit.place);
    shownVisit.current = visit;
  }, [visit]);

  useEffect(() => withdrawReport("not_reloaded"), [poll.data?.reloads_done]);

  const status = poll.data;
  if (status) noteRun(status.started_unix_ms);
  return (
    <div class="page">
      <Navigation poll={poll} current={view} />
      <main ref={main} tabIndex={-1} class="stack">
        <ConnectionNotice poll={poll} />
        <IsOffline.Provider value={poll.error !== null}>
          {!Page && <Heading title="No such view" note="Choose one from the list." />}
          {Page && status && (
            <Page
              key={`${status.started_unix_ms}/${visit.id}/${path}`}
              {...{ status, query, id }}
            />
          )}
        </IsOffline.Provider>
      </main>
      {status && <ServerFacts status={status} isStale={poll.error !== null} />}
    </div>
  );
}

takeTokenFromLink();
// Following a link in the tab that has the page open loads nothing.
addEventListener("hashchange", () => takeTokenFromLink() && refresh());
render(<App />, document.getElementById("app") as HTMLElement);
