// The latest steps that ran over the threshold, and where their time went.
import { useResource } from "../api/poll";
import type { SlowStep, SlowSteps } from "../api/server";
import { formatClock, formatHandler, formatNanos, formatSeconds, UNKNOWN } from "../format";
import { Card, Heading, Meter, Swatch } from "../parts/basics";
import { CoreFilter } from "../parts/filters";
import { ActorLink } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import type { ViewProps } from "./index";

type Culprit = SlowStep["handlers"][number];

const PHASES = [
  ["input_ns", "Input and timers", "--series-5"],
  ["handlers_ns", "Handlers", "--series-1"],
  ["output_ns", "Output", "--series-4"],
] as const;

function Phases({ step }: { step: SlowStep }) {
  return (
    <>
      <div class="phases">
        {PHASES.map(([phase, , colour]) => (
          <span key={phase} style={{ flexGrow: step[phase], background: `var(${colour})` }} />
        ))}
      </div>
      <p class="legend">
        {PHASES.map(([phase, name, colour]) => (
          <span key={phase}>
            <Swatch colour={colour} /> {name} <strong>{formatNanos(step[phase])}</strong>
          </span>
        ))}
      </p>
    </>
  );
}

function Step({ step, nowMs }: { step: SlowStep; nowMs: number }) {
  const columns: Column<Culprit>[] = [
    { heading: "Handler", cell: formatHandler },
    {
      heading: "Actor",
      cell: ({ actor, actor_type }) =>
        actor === null ? (actor_type ?? UNKNOWN) : <ActorLink id={actor} type={actor_type} />,
    },
    { heading: "Module", isMinor: true, cell: (culprit) => culprit.module },
    {
      heading: "Time",
      isNumber: true,
      cell: ({ time_ns, is_exact }) => (
        <Meter share={time_ns / step.duration_ns}>
          {`${is_exact ? "" : "≈ "}${formatNanos(time_ns)}`}
        </Meter>
      ),
    },
  ];
  const ago = formatSeconds((nowMs - step.unix_ms) / 1000);
  return (
    <Card
      title={`${formatNanos(step.duration_ns)} on core ${step.core}`}
      note={`${formatClock(step.unix_ms / 1000)}, ${ago} ago`}
    >
      <Phases step={step} />
      <Table
        columns={columns}
        rows={step.handlers}
        keyOf={(culprit) => step.handlers.indexOf(culprit)}
        empty="No handler took a noticeable part of it."
      />
      {step.handlers.some((culprit) => !culprit.is_exact) && (
        <p class="footnote">
          ≈ marks an estimate: these handlers were timed together, and any of them may have used the
          time.
        </p>
      )}
    </Card>
  );
}

export function SlowStepsView({ status, query }: ViewProps) {
  const poll = useResource<SlowSteps>("slow-steps", { limit: query.core && 1000 });
  const threshold = poll.data && formatNanos(poll.data.threshold_ns);
  const isChosen = (step: SlowStep) => !query.core || String(step.core) === query.core;
  return (
    <>
      <Heading
        title="Slow steps"
        note={threshold && `The latest steps of each core that took over ${threshold}.`}
      >
        <CoreFilter query={query} cores={status.cores} />
      </Heading>
      <Loaded poll={poll}>
        {({ steps, started_unix_ms, uptime_ms }) => {
          const cards = steps
            .filter(isChosen)
            .map((step) => (
              <Step
                key={`${step.core} ${step.unix_ms} ${step.duration_ns}`}
                step={step}
                nowMs={started_unix_ms + uptime_ms}
              />
            ));
          return cards.length > 0 ? cards : <p class="card empty">No slow steps to show.</p>;
        }}
      </Loaded>
    </>
  );
}
