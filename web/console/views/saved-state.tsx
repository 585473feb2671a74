// One persistent actor: each module's part of what it saves, and its durable timers.
import { useResource } from "../api/poll";
import type { DurableTimer, SavedState } from "../api/saved";
import { formatBytes, formatCount, formatInstant, formatNanos, UNKNOWN } from "../format";
import { Badge, Card, Figures, Heading, nodeFigure } from "../parts/basics";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import type { ViewProps } from "./index";
import { Whereabouts } from "./saved";
import { PartCard } from "./saved-part";

const formatTime = (unixMs: number | null) => (unixMs === null ? UNKNOWN : formatInstant(unixMs));

const formatRepeat = ({ every_ns, rule }: DurableTimer) =>
  rule ?? (every_ns === null ? "once" : `every ${formatNanos(every_ns)}`);

const COLUMNS: Column<DurableTimer>[] = [
  { heading: "Name", cell: (timer) => timer.name },
  { heading: "Handler", cell: (timer) => timer.handler ?? UNKNOWN },
  { heading: "Due", cell: (timer) => formatTime(timer.due_unix_ms) },
  { heading: "Rule", cell: formatRepeat },
  { heading: "Catches up", isMinor: true, cell: (timer) => (timer.catches_up ? "yes" : "no") },
  {
    heading: "Failures",
    isNumber: true,
    cell: ({ failures }) => failures && <Badge tone="error">{formatCount(failures)}</Badge>,
  },
  { heading: "Next try", isMinor: true, cell: (timer) => formatTime(timer.next_try_unix_ms) },
];

function Detail({ saved }: { saved: SavedState }) {
  if (saved.is_damaged) {
    return (
      <p class="notice error" role="alert">
        Its record is damaged, so it can’t be shown or loaded. Restore it from a backup.
      </p>
    );
  }
  return (
    <>
      <div class="card">
        <Figures
          items={[
            ["State", <Whereabouts key="state" actor={saved} />],
            ...nodeFigure(saved),
            ["Size", formatBytes(saved.size_bytes)],
            ["Durable timers", formatCount(saved.timers.length)],
          ]}
        />
      </div>
      {saved.parts.map((part) => (
        <PartCard key={part.module} actor={saved} part={part} />
      ))}
      <Card title="Durable timers">
        <Table
          columns={COLUMNS}
          rows={saved.timers}
          keyOf={(timer) => timer.name}
          empty="It has no durable timers."
        />
      </Card>
    </>
  );
}

function OneActor({ wanted }: { wanted: { type: string; key: string } }) {
  const poll = useResource<SavedState>("saved/state", wanted);
  return (
    <>
      <Heading
        title={wanted.key}
        note={`The saved state of a persistent actor, of type ${wanted.type}`}
      >
        {poll.data?.actor && (
          <a class="button" href={linkTo(`actors/${poll.data.actor}`)}>
            See the actor
          </a>
        )}
      </Heading>
      <Loaded poll={poll}>{(saved) => <Detail saved={saved} />}</Loaded>
    </>
  );
}

export function SavedStateView({ query: { type = "", key = "" } }: ViewProps) {
  return <OneActor key={JSON.stringify([type, key])} wanted={{ type, key }} />;
}
