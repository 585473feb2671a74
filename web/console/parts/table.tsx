// A table, whose headings may choose its order.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { setQuery } from "../route";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ComponentChildren;
  isNumber?: boolean;
  /** Left out on a narrow screen. */
  isMinor?: boolean;
  /** The URL's `sort` when the rows are in this column's order. */
  sort?: string;
  ascends?: boolean;
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
  /** Said in place of a table with no rows. */
  empty: string;
  sort?: string;
}

const classOf = <Row,>({ isNumber, isMinor }: Column<Row>) =>
  [isNumber && "number", isMinor && "minor"].filter(Boolean).join(" ");

function Head<Row>({ column, sort }: { column: Column<Row>; sort: string | undefined }) {
  const order = column.ascends ? "ascending" : "descending";
  const isSorted = column.sort !== undefined && column.sort === sort;
  return (
    <th scope="col" class={classOf(column)} aria-sort={isSorted ? order : undefined}>
      {column.sort ? (
        <button type="button" onClick={() => setQuery({ sort: column.sort })}>
          {column.heading}
        </button>
      ) : (
        column.heading
      )}
    </th>
  );
}

/** Rows keep their order while one is aimed at, or each poll would move it and drop the focus. */
function useSteadyOrder<Row>(rows: Row[], keyOf: Props<Row>["keyOf"]) {
  const body = useRef<HTMLTableSectionElement>(null);
  const places = useRef(new Map<string | number, number>());
  const isAimedAt = body.current?.querySelector(":focus-visible, a:hover, button:hover");
  const placeOf = (row: Row) => places.current.get(keyOf(row)) ?? places.current.size;
  const ordered = isAimedAt ? [...rows].sort((a, b) => placeOf(a) - placeOf(b)) : rows;
  places.current = new Map(ordered.map((row, place) => [keyOf(row), place]));
  return { body, ordered };
}

export function Table<Row>({ columns, rows, keyOf, empty, sort }: Props<Row>) {
  const { body, ordered } = useSteadyOrder(rows, keyOf);
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <Head key={column.heading} column={column} sort={sort} />
            ))}
          </tr>
        </thead>
        <tbody ref={body}>
          {ordered.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.heading} class={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
