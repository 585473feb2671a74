// The part of a zone that its map shows.
import { useRef, useState } from "preact/hooks";
import type { Point } from "../api/listings";

/** A square of whole cells. */
export interface Frame {
  cell: number;
  cells: number;
  left: number;
  bottom: number;
}

/** With a cell to spare on each side, for units to move in. */
function fit(points: Point[]): Frame {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const extent = (values: number[]) => Math.max(...values) - Math.min(...values);
  const span = Math.max(extent(xs), extent(ys), 8);
  const decade = 10 ** Math.floor(Math.log10(span / 12));
  const cell = decade * ([1, 2, 5].find((step) => step * decade * 16 >= span) ?? 10);
  const cover = (values: number[]) => {
    const first = Math.floor(Math.min(...values) / cell) - 1;
    return { first, count: Math.ceil(Math.max(...values) / cell) + 1 - first };
  };
  const [across, up] = [cover(xs), cover(ys)];
  const cells = Math.max(across.count, up.count);
  const start = ({ first, count }: typeof up) => (first - Math.floor((cells - count) / 2)) * cell;
  return { cell, cells, left: start(across), bottom: start(up) };
}

/** Units that are spread over much of a zone will wander over the rest. */
function fitZone(points: Point[], halfSize: number): Frame {
  const tight = fit(points);
  if (tight.cell * tight.cells < halfSize) return tight;
  return fit([...points, ...[-halfSize, halfSize].map((edge) => ({ x: edge, y: edge }))]);
}

const holds = ({ cell, cells, left, bottom }: Frame, { x, y }: Point) =>
  x >= left && x <= left + cell * cells && y >= bottom && y <= bottom + cell * cells;

/** It is fitted once, and again only when the reader asks, or when the level comes. */
export function useFrame(points: Point[], corners: Point[], halfSize: number) {
  const [fits, setFits] = useState(0);
  const last = useRef<{ frame: Frame; reason: string } | null>(null);
  const reason = `${fits} ${corners.length}`;
  if (last.current?.reason !== reason && points.length + corners.length > 0)
    last.current = {
      frame: fitZone([...points, ...corners], corners.length > 0 ? Infinity : halfSize),
      reason,
    };
  const frame = last.current?.frame;
  return {
    frame,
    isInside: (point: Point) => frame !== undefined && holds(frame, point),
    fitAgain: () => setFits(fits + 1),
  };
}
