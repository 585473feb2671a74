// Keeps a table's rows where they are while the reader aims at one, so that no poll swaps it.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { MOVES } from "../route";

export interface SteadyRow<Row> {
  key: string | number;
  row: Row;
  /** The latest list lacks it, so this is how it last was. */
  hasLeft: boolean;
}

/** New rows go last, as far as there is room. */
function inOldOrder<Row>(shown: SteadyRow<Row>[], latest: SteadyRow<Row>[]) {
  const rest = new Map(latest.map((each) => [each.key, each]));
  const kept = shown.map((each) => {
    const now = rest.get(each.key);
    rest.delete(each.key);
    return now ?? { ...each, hasLeft: true };
  });
  return [...kept, ...rest.values()].slice(0, Math.max(shown.length, latest.length));
}

/** Fixes the columns' widths, and makes up for whatever grows or shrinks above. Returns the undo. */
function pin(body: HTMLElement) {
  const table = body.parentElement as HTMLTableElement;
  const main = body.closest("main") as HTMLElement;
  const heads = [...table.querySelectorAll("th")];
  const widths = heads.map((head) => head.getBoundingClientRect().width);
  for (const [at, head] of heads.entries()) head.style.width = `${widths[at]}px`;
  table.style.tableLayout = "fixed";

  let [top, shift, frame] = [0, 0, 0];
  const measure = () => {
    top = body.getBoundingClientRect().top;
  };
  const steady = () => {
    shift += top - body.getBoundingClientRect().top;
    main.style.translate = shift ? `0 ${shift}px` : "";
    frame = requestAnimationFrame(steady);
  };
  measure();
  steady();
  addEventListener("scroll", measure, true);
  return () => {
    cancelAnimationFrame(frame);
    removeEventListener("scroll", measure, true);
    main.style.translate = table.style.tableLayout = "";
    for (const head of heads) head.style.width = "";
  };
}

/** Spread `bodyProps` over the table's body. */
export function useSteadyRows<Row>(rows: Row[], keyOf: (row: Row) => string | number) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [isPointedAt, setPointedAt] = useState(false);
  const shown = useRef<SteadyRow<Row>[]>([]);
  // Rows that answer an earlier question are never held.
  const wasOutdated = useRef(false);

  const latest = rows.map((row) => ({ key: keyOf(row), row, hasLeft: false }));
  const isAimedAt = isPointedAt || body.current?.querySelector(":focus-visible");
  shown.current = isAimedAt && !wasOutdated.current ? inOldOrder(shown.current, latest) : latest;
  const isHeld =
    shown.current.length !== latest.length ||
    shown.current.some(({ key }, place) => key !== latest[place]?.key);

  useLayoutEffect(() => {
    wasOutdated.current = Boolean(body.current?.closest("[aria-busy=true]"));
    if (!body.current) setPointedAt(false);
  });
  useLayoutEffect(
    () => (isPointedAt && body.current ? pin(body.current) : undefined),
    [isPointedAt],
  );
  // A pointer that has been left lying there while the reader types aims at nothing.
  useEffect(() => {
    const letGo = () => setPointedAt(false);
    for (const type of MOVES) addEventListener(type, letGo);
    return () => {
      for (const type of MOVES) removeEventListener(type, letGo);
    };
  }, []);

  const bodyProps = {
    ref: body,
    onPointerMove: () => setPointedAt(true),
    onPointerDown: () => setPointedAt(true),
    onPointerLeave: () => setPointedAt(false),
  };
  return { steadyRows: shown.current, isHeld, bodyProps };
}
