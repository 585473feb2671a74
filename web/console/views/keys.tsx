// The keys that game code has put in the store.
import type { Key, Keys } from "../api/saved";
import { formatBytes, plural } from "../format";
import { Badge, Card, Heading } from "../parts/basics";
import { LimitFilter } from "../parts/filters";
import { Loaded } from "../parts/loaded";
import { KeyFilters, usePages } from "../parts/pages";
import { type Column, Table } from "../parts/table";
import type { ViewProps } from "./index";

function Value({ row: { is_damaged, form, value, is_cut } }: { row: Key }) {
  if (is_damaged) return <Badge tone="error">damaged</Badge>;
  return (
    <>
      {form === "hex" && [<Badge key="form">hex</Badge>, " "]}
      <span class="verbatim">{is_cut ? `${value}…` : value}</span>
    </>
  );
}

const COLUMNS: Column<Key>[] = [
  { heading: "Key", cell: (row) => <span class="verbatim">{row.key}</span> },
  { heading: "Size", isNumber: true, cell: (row) => formatBytes(row.size_bytes) },
  { heading: "Version", isNumber: true, isMinor: true, cell: (row) => row.version },
  { heading: "Value", cell: (row) => <Value row={row} /> },
];

export function KeysView({ query }: ViewProps) {
  const { prefix, q, limit } = query;
  const { poll, pager, empty } = usePages<Keys>("keys", { prefix, q, limit });
  return (
    <>
      <Heading
        title="Keys"
        note="What game code has put in the store, and how each value starts."
      />
      <div class="controls">
        <KeyFilters query={query} />
        <LimitFilter query={query} />
      </div>
      <Loaded poll={poll}>
        {({ keys }) => (
          <Card title="Matching keys" note={`${plural(keys.length, "key")} on this page`}>
            <Table columns={COLUMNS} rows={keys} keyOf={(row) => row.key} empty={empty("key")} />
            {pager}
          </Card>
        )}
      </Loaded>
    </>
  );
}
