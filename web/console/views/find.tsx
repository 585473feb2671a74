// What has a name or an id, among the clients, actors and timers of every node.
import type { Actor, Actors, Client, Clients, Upcoming } from "../api/listings";
import { learnNames } from "../api/names";
import type { Nodes } from "../api/nodes";
import { usePoll } from "../api/poll";
import { type ApiError, get, queryString } from "../api/request";
import type { OnNode } from "../api/server";
import { sum } from "../figures";
import { formatNode, formatShown } from "../format";
import { Card, Heading } from "../parts/basics";
import { LinksOfActor, nameOf } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import { ACTOR_COLUMN } from "./actors";
import { clientColumns } from "./clients";
import type { ViewProps } from "./index";
import { asListed, TimerTable } from "./timer-table";

const LISTED = 50;

async function searchNode(q: string, node: number | undefined) {
  const query = { q, node, limit: LISTED };
  const [clients, actors, upcoming] = await Promise.all([
    get<Clients>(`clients${queryString(query)}`),
    get<Actors>(`actors${queryString({ ...query, sort: "match" })}`),
    /^\d{8,}$/.test(q) ? get<Upcoming>(`timers/upcoming${queryString(query)}`) : null,
  ]);
  const timers = upcoming ? asListed(upcoming, Date.now()).filter(({ id }) => id === q) : [];
  return { clients, actors, timers };
}

/** Each node has put its nearest matches first, and a whole name goes before all the rest. */
function merge<Row extends Actor | Client>(lists: Row[][], q: string): Row[] {
  const isWhole = (row: Row) => row.id === q || nameOf(row)?.toLowerCase() === q.toLowerCase();
  const all = lists.flat();
  return [...all.filter(isWhole), ...all.filter((row) => !isWhole(row))].slice(0, LISTED);
}

async function search(q: string, isCluster: boolean) {
  const nodes = isCluster
    ? (await get<Nodes>("nodes")).nodes.map(({ number }) => number)
    : [undefined];
  const faults: ApiError[] = [];
  const leaveOut = (fault: ApiError) => {
    faults.push(fault);
    return [];
  };
  const found = (
    await Promise.all(nodes.map((node) => searchNode(q, node).catch(leaveOut)))
  ).flat();
  if (found.length === 0) throw faults[0];
  const actors = merge(
    found.map((each) => each.actors.actors),
    q,
  );
  await learnNames(
    "actors",
    actors.map(({ id }) => id),
  );
  return {
    clients: merge(
      found.map((each) => each.clients.clients),
      q,
    ),
    clientTotal: sum(found, (each) => each.clients.total),
    actors,
    actorTotal: sum(found, (each) => each.actors.total),
    timers: found.flatMap((each) => each.timers),
    faults: [...new Set(faults.map(({ message }) => message))],
    unavailable: [...new Set(found.flatMap((each) => each.actors.unavailable))],
  };
}

const NODE: Column<OnNode> = { heading: "Node", isMinor: true, cell: formatNode };

const ACTOR_COLUMNS: Column<Actor>[] = [
  ACTOR_COLUMN,
  { heading: "Type", cell: (actor) => actor.type },
  { heading: "Links", cell: (actor) => <LinksOfActor id={actor.id} /> },
];

function Results({ q, isCluster }: { q: string; isCluster: boolean }) {
  const poll = usePoll(q, () => search(q, isCluster));
  const where = isCluster ? [NODE] : [];
  const keyOf = ({ id }: { id: string }) => id;
  return (
    <Loaded poll={poll}>
      {({ clients, clientTotal, actors, actorTotal, timers, faults }) => (
        <>
          {faults.map((fault) => (
            <p key={fault} class="notice warning">
              {fault} What it holds is left out.
            </p>
          ))}
          {clients.length > 0 && (
            <Card title="Clients" note={formatShown(clients.length, clientTotal, "client")}>
              <div class="short">
                <Table columns={clientColumns(where)} rows={clients} keyOf={keyOf} empty="" />
              </div>
            </Card>
          )}
          <Card title="Actors" note={formatShown(actors.length, actorTotal, "actor")}>
            <Table
              columns={[...ACTOR_COLUMNS, ...where]}
              rows={actors}
              keyOf={keyOf}
              empty="No actor that is loaded has that name, type or id."
            />
          </Card>
          {timers.length > 0 && (
            <Card title="Timers">
              <TimerTable timers={timers} empty="" />
            </Card>
          )}
          <p>
            A player who is away may have{" "}
            <a href={linkTo("saved", { q })}>saved state with such a key</a>.
          </p>
        </>
      )}
    </Loaded>
  );
}

export function FindView({ status, query: { q } }: ViewProps) {
  if (!q)
    return <Heading title="Look up" note="Type a name or an id in the box, and press Enter." />;
  return (
    <>
      <Heading title={`Matches for “${q}”`} note={status.node && "On every node."} />
      <Results key={q} q={q} isCluster={Boolean(status.node)} />
    </>
  );
}
