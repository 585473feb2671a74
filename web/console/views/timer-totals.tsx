// What the timers add up to: their lateness, and their totals by label and by module.
import type { CoreTimers, Label, Timers } from "../api/listings";
import { byPowerOfTwo, groupBy, percentile, rate, secondsBetween, sum } from "../figures";
import { formatCount, formatNanos, formatRate } from "../format";
import { Card, Figures, Histogram } from "../parts/basics";
import { type Column, Table } from "../parts/table";

const PERCENTILES = { p50: 0.5, p90: 0.9, p99: 0.99, "p99.9": 0.999, Worst: 1 };

function Lateness({ cores }: { cores: CoreTimers[] }) {
  const buckets = cores.flatMap((core) => core.timer_lateness);
  const missed = formatCount(sum(cores, (core) => core.timers_missed));
  const bars = byPowerOfTwo(buckets).map(({ max_ns, count }) => ({
    label: `≤ ${formatNanos(max_ns)}`,
    count,
  }));
  return (
    <Card title="Lateness" note={`Since the start; missed periods: ${missed}`}>
      <Figures
        items={Object.entries(PERCENTILES).map(([name, share]) => [
          name,
          formatNanos(percentile(buckets, share)),
        ])}
      />
      {bars.length > 0 ? <Histogram bars={bars} /> : <p class="empty">No timer has fired.</p>}
    </Card>
  );
}

type KeyOf = (label: Label) => string;

function totals(cores: CoreTimers[], keyOf: KeyOf): Label[] {
  const labels = cores.flatMap((core) => core.labels);
  const merged = groupBy(labels, keyOf).map((group) => ({
    ...group[0],
    timers: sum(group, (label) => label.timers),
    started: sum(group, (label) => label.started),
    fired: sum(group, (label) => label.fired),
  }));
  return merged.sort((a, b) => b.timers - a.timers);
}

const MODULE: Column<Label> = { heading: "Module", cell: (row) => row.module };
const LABEL: Column<Label> = { heading: "Label", cell: (row) => row.label ?? "(none)" };

interface Props {
  timers: Timers;
  previous: Timers | null;
  core: string | undefined;
}

export function TimerTotals({ timers, previous, core }: Props) {
  const chosen = (reading: Timers | null) =>
    reading?.cores.filter(({ index }) => !core || String(index) === core) ?? [];
  const cores = chosen(timers);
  const seconds = secondsBetween(previous, timers);
  const isPartial = cores.some(({ labels, label_total }) => labels.length < label_total);

  const card = (title: string, names: Column<Label>[], keyOf: KeyOf) => {
    const before = new Map(totals(chosen(previous), keyOf).map((row) => [keyOf(row), row.fired]));
    const firing = (row: Label) => formatRate(rate(before.get(keyOf(row)), row.fired, seconds));
    const columns: Column<Label>[] = [
      ...names,
      { heading: "Live", isNumber: true, cell: (row) => formatCount(row.timers) },
      { heading: "Fired/s", isNumber: true, cell: firing },
      { heading: "Fired", isNumber: true, cell: (row) => formatCount(row.fired) },
      {
        heading: "Started",
        isNumber: true,
        isMinor: true,
        cell: (row) => formatCount(row.started),
      },
    ];
    return (
      <Card title={title} note={isPartial && "Only the commonest labels are counted"}>
        <Table columns={columns} rows={totals(cores, keyOf)} keyOf={keyOf} empty="No timers yet." />
      </Card>
    );
  };
  return (
    <div class="columns">
      <Lateness cores={cores} />
      <div class="stack short">
        {card("By label", [LABEL, MODULE], (row) => JSON.stringify([row.module, row.label]))}
        {card("By module", [MODULE], (row) => row.module)}
      </div>
    </div>
  );
}
