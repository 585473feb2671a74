// The work of each handler and hook.
import { useResource } from "../api/poll";
import type { Opcodes } from "../api/server";
import { secondsBetween } from "../figures";
import { formatHandler, formatShown, UNKNOWN } from "../format";
import { Badge, Card, Heading } from "../parts/basics";
import { TextFilter } from "../parts/filters";
import { Loaded } from "../parts/loaded";
import type { Column } from "../parts/table";
import { linkTo } from "../route";
import type { ViewProps } from "./index";
import { WorkTable } from "./work-table";

type Row = Opcodes["opcodes"][number];

const NAMES: Column<Row>[] = [
  {
    heading: "Handler",
    cell: (row) => (
      <>
        {formatHandler(row)} {row.from_client && <Badge>clients</Badge>}{" "}
        {row.awaits && <Badge>awaits</Badge>}
      </>
    ),
  },
  {
    heading: "Actor type",
    cell: ({ actor_type: type }) =>
      type === null ? UNKNOWN : <a href={linkTo("actors", { type, sort: "busy" })}>{type}</a>,
  },
  { heading: "Module", isMinor: true, cell: (row) => row.module },
];

const keyOf = (row: Row) => [row.module, row.actor_type, formatHandler(row)].join("\n");

export function OpcodesView({ query }: ViewProps) {
  const poll = useResource<Opcodes>("opcodes");
  const wanted = query.q?.toLowerCase() ?? "";
  return (
    <>
      <Heading
        title="Opcodes"
        note="Rates are between the last two readings; the rest is since the start. Time is sampled."
      >
        <TextFilter
          label="Search"
          name="q"
          query={query}
          hint="Name, opcode, hook, type or module"
        />
      </Heading>
      <Loaded poll={poll}>
        {(data) => (
          <Card title="Handlers" note={formatShown(data.opcodes.length, data.total, "handler")}>
            <WorkTable
              names={NAMES}
              rows={data.opcodes}
              before={poll.previous?.opcodes ?? []}
              seconds={secondsBetween(poll.previous, data)}
              keyOf={keyOf}
              sort={query.sort}
              isShown={(row) => keyOf(row).toLowerCase().includes(wanted)}
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}
