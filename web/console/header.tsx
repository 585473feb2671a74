// The top of the page: which server this is, and whether its figures can be trusted.
import type { Status } from "./api";
import { type Feed, now } from "./feed";
import { formatClock, formatCount, formatDuration } from "./format";

function Facts({ status }: { status: Status }) {
  const facts = [
    ["Game", status.game_address ?? "no listener"],
    ["Clients", formatCount(status.clients)],
    ["Cores", status.cores],
    ["Back end", status.backend],
    ["Uptime", formatDuration(status.uptime_ms / 1000)],
    ["Version", status.version],
  ];
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Connection({ feed }: { feed: Feed }) {
  const state = feed.problem ? "Offline" : feed.status ? "Live" : "Connecting";
  return (
    <p class={`connection ${state.toLowerCase()}`} role="status">
      {state}
    </p>
  );
}

export function Header({ feed }: { feed: Feed }) {
  return (
    <header>
      <h1>
        <img src="assets/icon.svg" alt="" />
        Tickyard
      </h1>
      {feed.status && <Facts status={feed.status} />}
      <Connection feed={feed} />
    </header>
  );
}

const RESTART_NOTICE_MS = 60_000;

export function Notice({ feed: { problem, history, restarted, status } }: { feed: Feed }) {
  const last = history.samples.at(-1);
  if (problem) {
    const age = last && `${formatClock(last.time)}, ${formatDuration(now() - last.time)} ago`;
    return (
      <p class="notice problem">
        <strong role="alert">The server {problem}.</strong>{" "}
        {age && `These figures are from ${age}. `}
        Still trying.
      </p>
    );
  }
  if (!restarted || !last || !status || status.uptime_ms > RESTART_NOTICE_MS) return null;
  return (
    <p class="notice">
      <strong role="alert">The server restarted.</strong> Lines before the gap are from an earlier
      run.
    </p>
  );
}
