// Puts the page together.
import { render } from "preact";
import { useFeed } from "./feed";
import { Header, Notice } from "./header";
import { Overview } from "./overview";

function App() {
  const feed = useFeed();
  const { samples } = feed.history;
  const latest = samples.at(-1);
  return (
    <div class={feed.problem ? "page stale" : "page"}>
      <Header feed={feed} />
      <main>
        <Notice feed={feed} />
        {latest && <Overview samples={samples} latest={latest} />}
      </main>
    </div>
  );
}

render(<App />, document.getElementById("app") as HTMLElement);
