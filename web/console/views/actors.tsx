// The list of actors, which the server sorts and filters.
import type { Actor, ActorDetail, Actors } from "../api/listings";
import { useResource } from "../api/poll";
import { formatCount, formatNanos, formatNode, formatShown, UNKNOWN } from "../format";
import { Badge, Card, Heading, Meter, type Tone } from "../parts/basics";
import { ChoiceFilter, CoreFilter, LimitFilter, NodeFilter, TextFilter } from "../parts/filters";
import { ActorRowLink, OnEveryNode } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import type { ViewProps } from "./index";

const STATE_TONES: Record<string, Tone> = {
  idle: "plain",
  ready: "good",
  awaiting: "note",
  in_transaction: "note",
  waiting_for_disk: "warning",
};

export function ActorState({ actor: { state } }: { actor: Actor }) {
  return <Badge tone={STATE_TONES[state] ?? "warning"}>{state.replaceAll("_", " ")}</Badge>;
}

function Depth({ actor }: { actor: Actor }) {
  const share = actor.depth / actor.mailbox_limit;
  return (
    <Meter share={share} tone={share >= 0.9 ? "error" : share >= 0.5 ? "warning" : "note"}>
      {formatCount(actor.depth)}
    </Meter>
  );
}

export const formatOldest = ({ oldest_ns }: Actor) =>
  oldest_ns === 0 ? UNKNOWN : formatNanos(oldest_ns);

/** What tells it from others that people call the same. */
function OwnName({ actor: { display_name, name, id } }: { actor: Actor }) {
  if (display_name === null || display_name === name) return null;
  return <span class="faint minor account">{name ?? id}</span>;
}

export const ACTOR_COLUMN: Column<Actor> = {
  heading: "Actor",
  cell: (actor) => (
    <>
      <ActorRowLink actor={actor} /> <OwnName actor={actor} />
    </>
  ),
};

const COLUMNS: Column<Actor>[] = [
  ACTOR_COLUMN,
  { heading: "Mailbox", sort: "depth", isNumber: true, cell: (actor) => <Depth actor={actor} /> },
  { heading: "Oldest message", sort: "age", isNumber: true, cell: formatOldest },
  { heading: "Busy time", sort: "busy", isNumber: true, cell: (row) => formatNanos(row.busy_ns) },
  {
    heading: "Core",
    sort: "core",
    ascends: true,
    isNumber: true,
    isMinor: true,
    cell: (actor) => actor.core,
  },
  { heading: "Type", sort: "type", ascends: true, cell: (actor) => actor.type },
  { heading: "Module", isMinor: true, cell: (actor) => actor.module },
  { heading: "State", isMinor: true, cell: (actor) => <ActorState actor={actor} /> },
];

/** The list is of one node, but a whole name, id or key is found on any. */
function Elsewhere({ q, type, listed }: { q: string; type: string | undefined; listed: number }) {
  const { data, error, isOutdated } = useResource<ActorDetail>("actors/find", { q, type });
  if (isOutdated) return null;
  if (error?.code === "node_unavailable") return <p class="notice warning">{error.message}</p>;
  if (error || !data || data.actor.node === listed) return null;
  return (
    <p class="notice note">
      <span>
        <ActorRowLink actor={data.actor} /> is on {formatNode(data.actor)}.
      </span>
    </p>
  );
}

export function ActorsView({ status, query }: ViewProps) {
  const { q, type, node, core, sort = "depth", min_depth, min_age_ms, min_busy_ms, limit } = query;
  const wanted = { q, type, node, core, sort, min_depth, min_age_ms, min_busy_ms, limit };
  const poll = useResource<Actors>("actors", wanted);
  const types = (poll.data?.types ?? []).map((each) => [
    each.type,
    `${each.type} (${formatCount(each.actors)})`,
  ]);
  return (
    <>
      <Heading
        title="Actors"
        note="Open one to see who fills its mailbox, and what it waits for."
      />
      <div class="controls">
        <TextFilter label="Search" name="q" query={query} hint="Name, type, module or id" />
        <ChoiceFilter label="Type" name="type" query={query} choices={[["", "All"], ...types]} />
        <NodeFilter query={query} status={status} />
        <CoreFilter query={query} cores={status.cores} />
        <TextFilter label="Min. depth" name="min_depth" query={query} isNumber />
        <TextFilter label="Min. age, ms" name="min_age_ms" query={query} isNumber />
        <TextFilter label="Min. busy, ms" name="min_busy_ms" query={query} isNumber />
        <LimitFilter query={query} />
      </div>
      {status.node && q && <OnEveryNode q={q} />}
      {status.node && q && <Elsewhere q={q} type={type} listed={Number(node ?? status.node)} />}
      <Loaded poll={poll}>
        {({ actors, total }) => (
          <Card title="Matching actors" note={formatShown(actors.length, total, "actor")}>
            <Table
              columns={COLUMNS}
              rows={actors}
              keyOf={(actor) => actor.id}
              sort={sort}
              empty="No actor matches."
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}
