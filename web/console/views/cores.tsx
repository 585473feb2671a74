// The figures of one moment, a row for each core. It is also the charts' legend.
import { type Format, formatBytes, formatCount, formatNanos, formatShare } from "../format";
import type { Measure, Sample } from "../history";
import { Card, Meter, Swatch } from "../parts/basics";
import { coreColour, type Focus } from "../parts/palette";
import { type Column, Table } from "../parts/table";
import { setQuery } from "../route";

const MEASURES: [Measure, string, Format][] = [
  ["busy", "Busy", formatShare],
  ["step_p99_ns", "Step, p99", formatNanos],
  ["step_max_ns", "Longest step", formatNanos],
  ["messages_per_second", "Messages/s", formatCount],
  ["mailbox_depth", "Mailbox", formatCount],
  ["actors", "Actors", formatCount],
  ["timers", "Timers", formatCount],
  ["clients", "Clients", formatCount],
  ["memory_bytes", "Runtime memory", formatBytes],
];

function CoreButton({ core, focus }: { core: number; focus: Focus }) {
  const isChosen = core === focus.chosen;
  return (
    <button
      type="button"
      class="chip"
      aria-pressed={isChosen}
      onClick={() => setQuery({ core: isChosen ? undefined : core })}
    >
      <Swatch colour={coreColour(core, focus)} />
      {`Core ${core}`}
    </button>
  );
}

function luaColumns({ cores }: Sample, limit: number): Column<number>[] {
  return [
    {
      heading: `Lua heap, of ${formatBytes(limit)}`,
      isNumber: true,
      cell: (core) => {
        const heap = cores[core]?.lua_bytes ?? null;
        return <Meter share={(heap ?? 0) / limit}>{formatBytes(heap)}</Meter>;
      },
    },
    {
      heading: "Collections",
      isNumber: true,
      cell: (core) => formatCount(cores[core]?.lua_collections ?? null),
    },
  ];
}

export function CoreTable(props: { sample: Sample; focus: Focus; luaLimit: number | undefined }) {
  const { sample, focus, luaLimit } = props;
  const columns: Column<number>[] = [
    { heading: "Core", cell: (core) => <CoreButton core={core} focus={focus} /> },
    ...MEASURES.map(([measure, heading, format]) => ({
      heading,
      isNumber: true,
      cell: (core: number) => format(sample.cores[core]?.[measure] ?? null),
    })),
    ...(luaLimit ? luaColumns(sample, luaLimit) : []),
  ];
  return (
    <Card title="Cores" note={focus.cores > 1 && "Choose one to pick out its lines"}>
      <Table columns={columns} rows={[...Array(focus.cores).keys()]} keyOf={String} empty="" />
    </Card>
  );
}
