// A list of timers, each counting down between polls.
import type { Timer } from "../api/listings";
import { knownAs } from "../api/names";
import { queryString } from "../api/request";
import type { Times } from "../api/server";
import { formatCount, formatNanos, formatOpcode, formatSeconds, UNKNOWN } from "../format";
import { Badge } from "../parts/basics";
import { useNow } from "../parts/clock";
import { ActorLink, actorTitle } from "../parts/links";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import { ActionButton } from "../shell/action";

/** Without news for this long, a countdown would be a guess, so it stands still. */
const TRUSTED_MS = 4000;

/** A buff that lasts until it is removed has a timer that is a century off. */
const NEVER_NS = 50 * 365 * 86_400e9;

export interface ListedTimer extends Timer {
  receivedMs: number;
  /** A timer's id says neither its node nor that node's run. */
  node_run: number | undefined;
}

export const asListed = (
  response: Times & { timers: Timer[] },
  receivedMs: number,
): ListedTimer[] =>
  response.timers.map((timer) => ({
    ...timer,
    receivedMs,
    node_run: timer.node && response.started_unix_ms,
  }));

const placeOf = ({ node, node_run }: ListedTimer) => ({ node, node_run });

export const timerTitle = ({ next_durable, label, id }: Timer) =>
  next_durable ?? label ?? `timer ${id}`;

/** The one that stands for durable timers gets a new id at each change, so a link would not last. */
function Label({ timer }: { timer: ListedTimer }) {
  const more = timer.durable_count - 1;
  if (more >= 0) return `${timerTitle(timer)}${more > 0 ? ` and ${formatCount(more)} more` : ""}`;
  return (
    <a href={linkTo(`timers/${timer.id}`, placeOf(timer))} title={`timer ${timer.id}`}>
      {timerTitle(timer)}
    </a>
  );
}

function Countdown({ timer }: { timer: ListedTimer }) {
  const isSoon = timer.due_in_ns !== null && timer.due_in_ns < 61e9;
  const passedMs = Math.min(useNow(isSoon ? 200 : 1000) - timer.receivedMs, TRUSTED_MS);
  if (timer.state === "paused") return <Badge>paused</Badge>;
  if (timer.state === "due") return <Badge tone="note">firing</Badge>;
  if (timer.due_in_ns === null || timer.due_in_ns > NEVER_NS) return <>never</>;
  const seconds = timer.due_in_ns / 1e9 - passedMs / 1000;
  if (seconds <= 0) return <>now</>;
  return <>{seconds < 60 ? `${seconds.toFixed(1)} s` : formatSeconds(seconds)}</>;
}

function Cancel({ timer }: { timer: ListedTimer }) {
  if (timer.durable_count > 0) {
    return (
      <span title="Only its actor can cancel a durable timer">
        <Badge>durable</Badge>
      </span>
    );
  }
  const owner = knownAs("actors", timer.actor) ?? { id: timer.actor, type: timer.actor_type };
  return (
    <ActionButton
      text="Cancel"
      verb="Cancel timer"
      title={`Cancel timer ${timer.label ?? timer.id}`}
      consequence={`It will not fire again, and its owner, ${actorTitle(owner)}, may be relying on it.`}
      path={`timers/${timer.id}/cancel${queryString(placeOf(timer))}`}
    />
  );
}

const OWNER: Column<ListedTimer> = {
  heading: "Owner",
  cell: (timer) => <ActorLink id={timer.actor} type={timer.actor_type} />,
};

export function TimerTable(props: { timers: ListedTimer[]; empty: string; hasOwners?: boolean }) {
  const { timers, empty, hasOwners = true } = props;
  const columns: Column<ListedTimer>[] = [
    { heading: "Timer", cell: (timer) => <Label timer={timer} /> },
    {
      heading: "Due in",
      isNumber: true,
      cell: (timer) => (
        <span class="countdown">
          <Countdown timer={timer} />
        </span>
      ),
    },
    {
      heading: "Every",
      isNumber: true,
      isMinor: hasOwners,
      cell: (timer) => formatNanos(timer.every_ns),
    },
    ...(hasOwners ? [OWNER] : []),
    { heading: "Module", isMinor: true, cell: (timer) => timer.module },
    {
      heading: "Opcode",
      isNumber: true,
      isMinor: true,
      cell: (timer) => (timer.durable_count > 0 ? UNKNOWN : formatOpcode(timer)),
    },
    { heading: "Core", isNumber: true, isMinor: true, cell: (timer) => timer.core },
    { heading: "Action", isAction: true, cell: (timer) => <Cancel timer={timer} /> },
  ];
  const keyOf = ({ node, id }: Timer) => `${node} ${id}`;
  return <Table columns={columns} rows={timers} keyOf={keyOf} empty={empty} />;
}
