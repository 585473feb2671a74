// The overview: warnings, then a chart for each measure, above the table of cores.
import { useState } from "preact/hooks";
import { usePoll } from "../api/poll";
import { get, queryString } from "../api/request";
import type { HistoryPage } from "../api/server";
import { formatClock } from "../format";
import { catchUp, combine, type History, type Sample } from "../history";
import { Card, Heading } from "../parts/basics";
import { Chart } from "../parts/chart";
import { Loaded } from "../parts/loaded";
import type { Focus } from "../parts/palette";
import { CoreTable } from "./cores";
import type { ViewProps } from "./index";
import { CHARTS, type Charted, LUA_CHART } from "./measures";
import { Warnings } from "./warnings";

const ACROSS = { sum: "in all", mean: "mean of the cores", max: "on the worst core" };

const readPage = (since_ms: number | undefined) =>
  get<HistoryPage>(`history${queryString({ since_ms })}`);

/** The chosen core's figure, or else the largest. */
function detail(sample: Sample, { measure, format }: Charted, { chosen }: Focus): string {
  const values = sample.cores.map((core) => core[measure]);
  if (chosen !== null) return `${format(values[chosen] ?? null)} on core ${chosen}`;
  const most = Math.max(0, ...values);
  if (values.length < 2 || most === 0) return "";
  return `most on core ${values.indexOf(most)}`;
}

function Charts(props: { samples: Sample[]; focus: Focus; luaLimit: number | undefined }) {
  const { samples, focus, luaLimit } = props;
  const [pointedTime, setPointedTime] = useState<number | null>(null);
  const pointed = samples.find((sample) => sample.time === pointedTime);
  const shown = pointed ?? samples.at(-1);
  if (!shown) return <p class="empty">Waiting for the server’s first sample…</p>;
  return (
    <>
      <div class="charts">
        {(luaLimit ? [...CHARTS, LUA_CHART] : CHARTS).map((chart) => {
          const { measure, title, about, axis, format, across } = chart;
          const note = pointed ? `at ${formatClock(pointed.time)}` : ACROSS[across];
          return (
            <Card key={measure} title={title} note={note}>
              <p class="headline">
                <strong>{format(combine(shown, measure, across))}</strong>
                <span>{detail(shown, chart, focus)}</span>
              </p>
              <Chart
                label={title}
                {...{ measure, axis, samples, focus }}
                onPoint={setPointedTime}
              />
              {about && <p class="footnote">{about}</p>}
            </Card>
          );
        })}
      </div>
      <CoreTable sample={shown} {...{ focus, luaLimit }} />
    </>
  );
}

export function Overview({ status: { cores, warnings, lua_core_limit_bytes }, query }: ViewProps) {
  const poll = usePoll<History>("history", (known) => catchUp(known, readPage));
  const core = /^\d+$/.test(query.core ?? "") ? Number(query.core) : cores;
  const focus = { cores, chosen: core < cores ? core : null };
  return (
    <>
      <Heading title="Overview" />
      <Warnings warnings={warnings} />
      <Loaded poll={poll}>
        {({ samples }) => <Charts {...{ samples, focus }} luaLimit={lua_core_limit_bytes} />}
      </Loaded>
    </>
  );
}
