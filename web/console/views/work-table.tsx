// A table of calls, errors and handler time, for handlers or for whole modules.
import type { ComponentChildren } from "preact";
import type { Work } from "../api/server";
import { rate, sum } from "../figures";
import { formatCount, formatNanos, formatRate } from "../format";
import { Badge, Meter } from "../parts/basics";
import { type Column, Table } from "../parts/table";

interface Props<Row> {
  /** The columns that say whose work it is. */
  names: Column<Row>[];
  rows: Row[];
  before: Row[];
  seconds: number | null;
  keyOf: (row: Row) => string;
  sort: string | undefined;
  /** Shares are of all rows, whichever of them are shown. */
  isShown?: (row: Row) => boolean;
}

type Figure<Row> = (row: Row) => number | null;
type Write = (value: number | null) => ComponentChildren;

const writeShare: Write = (share) => <Meter share={share ?? 0} />;
const writeErrors: Write = (count) =>
  count ? <Badge tone="error">{formatCount(count)}</Badge> : 0;

export function WorkTable<Row extends Work>(props: Props<Row>) {
  const { names, rows, seconds, keyOf, sort = "time", isShown = () => true } = props;
  const before = new Map(props.before.map((row) => [keyOf(row), row]));
  const rateOf = (counter: keyof Work) => (row: Row) =>
    rate(before.get(keyOf(row))?.[counter], row[counter], seconds);
  const allTime = sum(rows, (row) => row.time_ns);

  const column = (heading: string, sort: string, figure: Figure<Row>, write: Write) => ({
    heading,
    sort,
    figure,
    isNumber: true,
    cell: (row: Row) => write(figure(row)),
  });
  const figures = [
    column("Calls/s", "rate", rateOf("calls"), formatRate),
    column("Errors/s", "error-rate", rateOf("errors"), formatRate),
    column("Calls", "calls", (row) => row.calls, formatCount),
    column("Errors", "errors", (row) => row.errors, writeErrors),
    column("Mean time", "mean", (row) => (row.calls ? row.time_ns / row.calls : null), formatNanos),
    column("Time/s", "load", rateOf("time_ns"), formatNanos),
    column("Share of time", "time", (row) => (allTime ? row.time_ns / allTime : 0), writeShare),
  ];
  const order = figures.find((each) => each.sort === sort)?.figure ?? (() => 0);
  const shown = rows.filter(isShown).sort((a, b) => (order(b) ?? -1) - (order(a) ?? -1));
  const columns = [...names, ...figures];
  return <Table {...{ columns, keyOf, sort }} rows={shown} empty="Nothing matches." />;
}
