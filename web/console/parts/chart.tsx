// A chart of one measure over time, with a line for each core.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import Plot from "uplot";
import { type Format, formatClock } from "../format";
import { HISTORY_SECONDS, type Measure, type Sample } from "../history";
import { coreColour, type Focus } from "./palette";

/** The time axis starts this wide, and grows with the history. */
const SPAN_MIN_SECONDS = 30;
const TIME_STEPS = [5, 10, 15, 30, 60, 120, 300];

export interface Axis {
  format: Format;
  /** The distances that its marks may be apart. */
  steps: number[];
  /** It reaches this high at least, so that noise on an idle server does not look like load. */
  least: number;
}

interface Props {
  label: string;
  measure: Measure;
  axis: Axis;
  samples: Sample[];
  focus: Focus;
  /** Called with the time under the pointer, or null when it leaves. */
  onPoint: (time: number | null) => void;
}

/** Lines are drawn in order, so the chosen core goes last, on top. */
function drawingOrder({ cores, chosen }: Focus): number[] {
  const others = [...Array(cores).keys()].filter((core) => core !== chosen);
  return chosen === null ? others : [...others, chosen];
}

function columns({ samples, measure, focus }: Props): Plot.AlignedData {
  const line = (core: number) => samples.map((sample) => sample.cores[core]?.[measure] ?? null);
  return [samples.map((sample) => sample.time), ...drawingOrder(focus).map(line)];
}

/** Asks the data, because uPlot pads the range of a single point by many days. */
function timeRange({ data: [times] }: Plot): Plot.Range.MinMax {
  const [first, last] = [times[0] ?? 0, times[times.length - 1] ?? 0];
  return [last - Math.min(Math.max(last - first, SPAN_MIN_SECONDS), HISTORY_SECONDS), last];
}

function options(box: HTMLElement, { axis: upright, focus, onPoint }: Props): Plot.Options {
  const style = getComputedStyle(box);
  const colour = (name: string) => style.getPropertyValue(name);
  const axis: Plot.Axis = {
    stroke: colour("--faint"),
    font: `11px ${style.fontFamily}`,
    grid: { stroke: colour("--grid"), width: 1 },
    ticks: { show: false },
  };
  const line = (core: number): Plot.Series => ({
    stroke: colour(coreColour(core, focus)),
    width: core === focus.chosen ? 2.25 : 1.5,
    points: { show: false },
  });
  const point = ({ cursor: { idx: index }, data: [times] }: Plot) =>
    onPoint(typeof index === "number" ? (times[index] ?? null) : null);

  return {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false }, sync: { key: "time" } },
    scales: {
      x: { time: false, range: timeRange },
      y: { range: (_plot, _min, max) => [0, Math.max((max ?? 0) * 1.1, upright.least)] },
    },
    axes: [
      { ...axis, size: 26, space: 84, incrs: TIME_STEPS, values: (_, at) => at.map(formatClock) },
      {
        ...axis,
        size: 60,
        space: 24,
        incrs: upright.steps,
        values: (_, at) => at.map(upright.format),
      },
    ],
    series: [{}, ...drawingOrder(focus).map(line)],
    hooks: { setCursor: [point] },
  };
}

/** A canvas does not follow the style sheet, so a change of scheme has to redraw it. */
function useDarkScheme(): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [dark, setDark] = useState(query.matches);
  useEffect(() => {
    const update = () => setDark(query.matches);
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, [query]);
  return dark;
}

function mount(box: HTMLElement, props: Props): { plot: Plot; unmount: () => void } {
  const plot = new Plot(options(box, props), columns(props), box);
  const resize = () => plot.setSize({ width: box.clientWidth, height: box.clientHeight });
  const observer = new ResizeObserver(resize);
  observer.observe(box);
  const unmount = () => {
    observer.disconnect();
    plot.destroy();
  };
  return { plot, unmount };
}

export function Chart(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot | null>(null);
  const dark = useDarkScheme();

  useLayoutEffect(() => {
    if (!box.current) return undefined;
    const mounted = mount(box.current, props);
    plot.current = mounted.plot;
    return mounted.unmount;
  }, [props.measure, props.focus.cores, props.focus.chosen, dark]);

  useLayoutEffect(() => plot.current?.setData(columns(props)), [props.samples]);

  return <div class="chart" ref={box} role="img" aria-label={`${props.label}, for each core`} />;
}
