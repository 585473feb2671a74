// A list of timers, each counting down between polls.
import type { Timer } from "../api/listings";
import { queryString } from "../api/request";
import { formatNanos, formatOpcode, formatSeconds, UNKNOWN } from "../format";
import { ActorLink, Badge } from "../parts/basics";
import { useNow } from "../parts/clock";
import { type Column, Table } from "../parts/table";
import { ActionButton } from "../shell/action";

/** Without news for this long, a countdown would be a guess, so it stands still. */
const TRUSTED_MS = 4000;

function Countdown({ timer, receivedMs }: { timer: Timer; receivedMs: number }) {
  const isSoon = timer.due_in_ns !== null && timer.due_in_ns < 61e9;
  const passedMs = Math.min(useNow(isSoon ? 200 : 1000) - receivedMs, TRUSTED_MS);
  if (timer.state === "paused") return <Badge>paused</Badge>;
  if (timer.state === "due") return <Badge tone="note">firing</Badge>;
  if (timer.due_in_ns === null) return <>never</>;
  const seconds = timer.due_in_ns / 1e9 - passedMs / 1000;
  if (seconds <= 0) return <>now</>;
  return <>{seconds < 60 ? `${seconds.toFixed(1)} s` : formatSeconds(seconds)}</>;
}

function Cancel({ timer }: { timer: Timer }) {
  return (
    <ActionButton
      text="Cancel"
      verb="Cancel timer"
      title={`Cancel timer ${timer.label ?? timer.id}`}
      consequence={`It will not fire again, and its owner, ${timer.actor_type} ${timer.actor}, may be relying on it.`}
      path={`timers/${timer.id}/cancel${queryString({ node: timer.node })}`}
    />
  );
}

export function TimerTable(props: { timers: Timer[]; receivedMs: number; empty: string }) {
  const columns: Column<Timer>[] = [
    { heading: "Label", cell: (timer) => timer.label ?? UNKNOWN },
    {
      heading: "Due in",
      isNumber: true,
      cell: (timer) => (
        <span class="countdown">
          <Countdown timer={timer} receivedMs={props.receivedMs} />
        </span>
      ),
    },
    { heading: "Every", isNumber: true, cell: (timer) => formatNanos(timer.every_ns) },
    { heading: "Owner", cell: (timer) => <ActorLink id={timer.actor} type={timer.actor_type} /> },
    { heading: "Module", isMinor: true, cell: (timer) => timer.module },
    { heading: "Opcode", isNumber: true, isMinor: true, cell: formatOpcode },
    { heading: "Core", isNumber: true, isMinor: true, cell: (timer) => timer.core },
    { heading: "Action", isNumber: true, cell: (timer) => <Cancel timer={timer} /> },
  ];
  return <Table columns={columns} rows={props.timers} keyOf={({ id }) => id} empty={props.empty} />;
}
