// One timer, by its id.
import type { Upcoming } from "../api/listings";
import { useResource } from "../api/poll";
import { currentRun } from "../api/request";
import { Card, Heading } from "../parts/basics";
import { Loaded } from "../parts/loaded";
import type { ViewProps } from "./index";
import { asListed, TimerTable, timerTitle } from "./timer-table";

const DURABLE =
  "It stands for its owner’s durable timers, which only that can cancel. The owner’s saved state lists them.";

export function TimerView({ id, query: { node, node_run } }: ViewProps) {
  // The search also finds the timers of an actor that has this number.
  const wanted = { q: id, limit: 1000, node, node_run, run: currentRun() };
  const poll = useResource<Upcoming>("timers/upcoming", wanted);
  const timers = poll.data ? asListed(poll.data, poll.receivedMs) : [];
  const timer = timers.find((each) => each.id === id);
  return (
    <>
      <Heading title={timer ? timerTitle(timer) : `Timer ${id}`} note={timer && `Timer ${id}`} />
      <Loaded poll={poll}>
        {() => (
          <Card title="Timer" note={timer?.next_durable && DURABLE}>
            <TimerTable
              timers={timer ? [timer] : []}
              empty="This timer has ended, or never existed."
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}
