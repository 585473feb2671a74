// The links to the views, the facts about this server, and its log level.
import type { Poll } from "../api/poll";
import type { Status } from "../api/server";
import { formatBytes, formatSeconds, plural } from "../format";
import { Badge, nodeFigure } from "../parts/basics";
import { linkTo } from "../route";
import { VIEWS, type View } from "../views/index";
import { act } from "./action";
import { ConnectionBadge } from "./connection";

const LOG_LEVELS = ["debug", "info", "warning", "error"];

function WarningCount({ status: { warnings } }: { status: Status }) {
  const [worst] = warnings;
  if (!worst) return null;
  return <Badge tone={worst.severity}>{plural(warnings.length, "warning")}</Badge>;
}

function LookUp() {
  const find = (event: SubmitEvent) => {
    event.preventDefault();
    const q = String(new FormData(event.target as HTMLFormElement).get("q")).trim();
    if (q) location.assign(linkTo("find", { q }));
  };
  return (
    <form class="look-up" onSubmit={find}>
      <input
        name="q"
        type="search"
        aria-label="Look up a name or id"
        placeholder="Look up a name or id"
        autocomplete="off"
        autocapitalize="off"
      />
    </form>
  );
}

export function Navigation({ poll, current }: { poll: Poll<Status>; current: View | undefined }) {
  return (
    <header>
      <div class="brand">
        <img src="assets/icon.svg" alt="" />
        <strong>Tickyard</strong>
        <ConnectionBadge poll={poll} />
      </div>
      <LookUp />
      <nav aria-label="Views">
        {VIEWS.filter((view) => !view.needs || poll.data?.[view.needs]).map((view) => (
          <a
            key={view.path}
            href={linkTo(view.path)}
            aria-current={view === current ? "page" : undefined}
          >
            {view.title}
            {view.path === "" && poll.data && <WarningCount status={poll.data} />}
          </a>
        ))}
      </nav>
    </header>
  );
}

function LogLevel({ level }: { level: string }) {
  const change = (wanted: string) =>
    act({
      verb: "Change level",
      title: `Change the log level to ${wanted}`,
      consequence:
        "Lines below that level are dropped, until it is changed or the server restarts.",
      path: `log-level?level=${wanted}`,
      isDangerous: false,
    });
  return (
    <fieldset class="levels">
      <legend>Log level</legend>
      {LOG_LEVELS.map((each) => (
        <button
          key={each}
          type="button"
          aria-pressed={each === level}
          onClick={() => each === level || change(each)}
        >
          {each}
        </button>
      ))}
    </fieldset>
  );
}

export function ServerFacts({ status, isStale }: { status: Status; isStale: boolean }) {
  const facts = [
    ...nodeFigure(status),
    ["Game", status.game_address ?? "no listener"],
    ["Cores", status.cores],
    ["Back end", status.backend],
    ["Process memory", formatBytes(status.memory_bytes)],
    ...(status.lua_heap_bytes ? [["Lua heap", formatBytes(status.lua_heap_bytes)]] : []),
    ["Uptime", formatSeconds(status.uptime_ms / 1000)],
    ["Version", status.version],
  ];
  return (
    <footer class={isStale ? "stale" : undefined}>
      <dl class="pairs">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <LogLevel level={status.log_level} />
    </footer>
  );
}
