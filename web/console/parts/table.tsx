// A table, whose headings may choose its order.
import type { ComponentChildren } from "preact";
import { setQuery } from "../route";
import { useSteadyRows } from "./steady";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ComponentChildren;
  isNumber?: boolean;
  /** Left out on a narrow screen. */
  isMinor?: boolean;
  /** The last column, which stays in view however wide the others are. */
  isAction?: boolean;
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

const classOf = <Row,>({ isNumber, isMinor, isAction }: Column<Row>) =>
  [isNumber && "number", isMinor && "minor", isAction && "number action"].filter(Boolean).join(" ");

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

export function Table<Row>({ columns, rows, keyOf, empty, sort }: Props<Row>) {
  const { steadyRows, isHeld, bodyProps } = useSteadyRows(rows, keyOf);
  if (steadyRows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="table">
      <div class="scroller">
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <Head key={column.heading} column={column} sort={sort} />
              ))}
            </tr>
          </thead>
          <tbody {...bodyProps}>
            {steadyRows.map(({ key, row, hasLeft }) => (
              <tr key={key} class={hasLeft ? "left" : undefined}>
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
      {isHeld && <p class="held">Rows keep their places while you aim at one.</p>}
    </div>
  );
}
