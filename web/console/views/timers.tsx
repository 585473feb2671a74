// The timers: what is due when, each core's wheel, the totals, and the next to fire.
import type { Timers, Upcoming, Wheel } from "../api/listings";
import { learnNames } from "../api/names";
import { usePoll } from "../api/poll";
import { get, queryString } from "../api/request";
import { sum } from "../figures";
import { formatCount, formatShown } from "../format";
import { Card, Figures, Heading } from "../parts/basics";
import { CoreFilter, LimitFilter, NodeFilter, TextFilter } from "../parts/filters";
import { Loaded } from "../parts/loaded";
import type { ViewProps } from "./index";
import { asListed, TimerTable } from "./timer-table";
import { TimerTotals } from "./timer-totals";
import { WheelCard } from "./wheel";

const HORIZONS: [keyof Wheel["due"], string][] = [
  ["second", "Due within a second"],
  ["minute", "Within a minute"],
  ["hour", "Within an hour"],
  ["day", "Within a day"],
  ["later", "Later"],
  ["paused", "Paused"],
];

function Due({ wheels }: { wheels: Wheel[] }) {
  const due = (horizon: keyof Wheel["due"]) =>
    formatCount(sum(wheels, (each) => each.due[horizon]));
  return (
    <section class="card" aria-label="Due">
      <Figures items={HORIZONS.map(([horizon, name]) => [name, due(horizon)])} />
    </section>
  );
}

export function TimersView({ status, query }: ViewProps) {
  const { q, node, core, limit } = query;
  const path = `timers/upcoming${queryString({ q, node, core, limit })}`;
  // The countdowns run from when the listing came, so it is read after the totals.
  const poll = usePoll(path, async () => {
    const totals = await get<Timers>(`timers${queryString({ node })}`);
    const upcoming = await get<Upcoming>(path);
    const timers = asListed(upcoming, Date.now());
    await learnNames(
      "actors",
      timers.map((timer) => timer.actor),
    );
    return { ...upcoming, totals, timers };
  });
  return (
    <>
      <Heading title="Timers">
        <NodeFilter query={query} status={status} />
        <CoreFilter query={query} cores={status.cores} />
      </Heading>
      <Loaded poll={poll}>
        {({ cores, timers, total, totals }) => (
          <>
            <Due wheels={cores} />
            <div class="columns">
              {cores.map((wheel) => (
                <WheelCard key={wheel.index} wheel={wheel} />
              ))}
            </div>
            <TimerTotals timers={totals} previous={poll.previous?.totals ?? null} core={core} />
            <Card title="Next timers" note={formatShown(timers.length, total, "timer")}>
              <div class="controls">
                <TextFilter
                  label="Search"
                  name="q"
                  query={query}
                  hint="Id, label, module, owner’s type or id, or opcode"
                />
                <LimitFilter query={query} />
              </div>
              <TimerTable timers={timers} empty="No timer matches." />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
