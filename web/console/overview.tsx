// The overview: a total and a chart for each measure, above the table of cores.
import { useState } from "preact/hooks";
import { Chart } from "./chart";
import { formatClock, formatCompact, formatCount } from "./format";
import { type Measure, type Sample, total } from "./history";
import type { Focus } from "./palette";
import { CoreTable } from "./table";

const CHARTS: [Measure, string][] = [
  ["actors", "Actors"],
  ["message_rate", "Messages a second"],
  ["mailbox_depth", "Mailbox depth"],
  ["timers", "Timers"],
];

/** The chosen core's share of a total, or else the largest share. */
function share(sample: Sample, measure: Measure, { chosen }: Focus): string {
  const values = sample.cores.map((core) => core[measure]);
  if (chosen !== null) return `${formatCompact(values[chosen] ?? null)} on core ${chosen}`;
  const most = Math.max(0, ...values.map((value) => value ?? 0));
  if (values.length < 2 || most === 0) return "";
  return `most on core ${values.indexOf(most)}: ${formatCompact(most)}`;
}

export function Overview({ samples, latest }: { samples: Sample[]; latest: Sample }) {
  const [chosen, setChosen] = useState<number | null>(null);
  const [pointedTime, setPointedTime] = useState<number | null>(null);

  // A restart can leave fewer cores than there were.
  const cores = latest.cores.length;
  const focus = { cores, chosen: chosen !== null && chosen < cores ? chosen : null };
  const pointed = samples.find((sample) => sample.time === pointedTime);
  const shown = pointed ?? latest;

  return (
    <div class="overview">
      {CHARTS.map(([measure, label]) => (
        <section class="card" key={measure} aria-label={label}>
          <div class="card-title">
            <h2>{label}</h2>
            {pointed && <p>at {formatClock(pointed.time)}</p>}
          </div>
          <p class="headline">
            <strong>{formatCount(total(shown, measure))}</strong>
            <span>{share(shown, measure, focus)}</span>
          </p>
          <Chart {...{ label, measure, samples, focus }} onPoint={setPointedTime} />
        </section>
      ))}
      <CoreTable sample={shown} focus={focus} onChoose={setChosen} />
    </div>
  );
}
