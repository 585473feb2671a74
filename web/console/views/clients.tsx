// The clients, with those that are furthest behind first.
import type { Client, Clients } from "../api/listings";
import { useResource } from "../api/poll";
import {
  formatBytes,
  formatCount,
  formatNode,
  formatSeconds,
  formatShown,
  UNKNOWN,
} from "../format";
import { Badge, Card, Heading } from "../parts/basics";
import { CoreFilter, LimitFilter, NodeFilter, TextFilter } from "../parts/filters";
import { ActorRowLink, ClientRowLink, clientTitle, OnEveryNode } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import { ActionButton } from "../shell/action";
import type { ViewProps } from "./index";

const ACTORS_LISTED = 3;

export function Disconnect({ client }: { client: Client }) {
  const { id, address, connection } = client;
  const what =
    connection === "away"
      ? "It has dropped already. After this it can’t resume"
      : `The connection${address ? ` from ${address}` : ""} is closed`;
  return (
    <ActionButton
      text="Disconnect"
      verb="Disconnect"
      title={`Disconnect ${clientTitle(client)}`}
      consequence={`${what}, and its own actors stop. It may connect again.`}
      path={`clients/${id}/disconnect`}
    />
  );
}

export function describeDrop({ resume_within_ns: left }: Client) {
  const time = left === null ? "" : ` for ${formatSeconds(left / 1e9)} more`;
  return `Its connection is lost. Its actors are kept${time}, in case it resumes.`;
}

export function ClientState({ client }: { client: Client }) {
  if (client.connection === "away") {
    return (
      <span title={describeDrop(client)}>
        <Badge tone="warning">dropped</Badge>
      </span>
    );
  }
  return client.is_paused ? (
    <Badge tone="warning">reading paused</Badge>
  ) : (
    <Badge tone="good">connected</Badge>
  );
}

export function Address({ client: { address, is_encrypted } }: { client: Client }) {
  return (
    <>
      {address ?? UNKNOWN} {is_encrypted && <Badge>TLS</Badge>}
    </>
  );
}

export const actorsOf = ({ actors, actor_types }: Client) =>
  actors.map((id, place) => ({ id, type: actor_types[place] }));

/** Most have their client's name, so here they go by their types. */
function FirstActors({ client }: { client: Client }) {
  const more = client.actors.length - ACTORS_LISTED;
  return (
    <span class="links">
      {actorsOf(client)
        .slice(0, ACTORS_LISTED)
        .map((actor) => (
          <ActorRowLink key={actor.id} actor={actor} text={actor.type} />
        ))}
      {more > 0 && <a href={linkTo(`clients/${client.id}`)}>+{more}</a>}
    </span>
  );
}

const figure = (heading: string, cell: Column<Client>["cell"]): Column<Client> => ({
  heading,
  cell,
  isNumber: true,
  isMinor: true,
});

/** `details` go between who it is and its actors. */
export const clientColumns = (details: Column<Client>[]): Column<Client>[] => [
  { heading: "Client", cell: (client) => <ClientRowLink client={client} /> },
  { heading: "State", cell: (client) => <ClientState client={client} /> },
  {
    heading: "Account",
    isMinor: true,
    cell: ({ account }) => (
      <span class="account" title={account ?? undefined}>
        {account ?? UNKNOWN}
      </span>
    ),
  },
  { heading: "Address", isMinor: true, cell: (client) => <Address client={client} /> },
  ...details,
  { heading: "Actors", isMinor: true, cell: (client) => <FirstActors client={client} /> },
  { heading: "Action", isAction: true, cell: (client) => <Disconnect client={client} /> },
];

const COLUMNS = clientColumns([
  figure("Core", (client) => client.core),
  figure("Requests", (client) => formatCount(client.open_requests)),
  figure("Unhandled", (client) => formatBytes(client.unhandled_bytes)),
  figure("Unsent", (client) => formatBytes(client.unsent_bytes)),
]);

export function ClientsView({ status, query }: ViewProps) {
  const { q, node, core, limit } = query;
  const poll = useResource<Clients>("clients", { q, node, core, limit });
  return (
    <>
      <Heading
        title="Clients"
        note={
          q
            ? "The nearest matches come first."
            : "Those with the most bytes unsent and unhandled come first."
        }
      >
        <TextFilter label="Find" name="q" query={query} hint="Name, account, address or id" />
        <NodeFilter query={query} status={status} />
        <CoreFilter query={query} cores={status.cores} />
        <LimitFilter query={query} />
        {status.listeners.some(({ tls_cert }) => tls_cert) && (
          <ActionButton
            text="Reload certificates"
            verb="Reload"
            title="Reload certificates"
            consequence="The server reads their files again. No client is dropped, and a pair that is refused leaves the old one."
            path="certificates/reload"
            isDangerous={false}
          />
        )}
      </Heading>
      {status.node && q && <OnEveryNode q={q} />}
      <Loaded poll={poll}>
        {({ clients, total }) => (
          <Card
            title={
              clients[0]?.node
                ? `Clients of ${formatNode(clients[0])}`
                : q
                  ? "Matching clients"
                  : "All clients"
            }
            note={formatShown(clients.length, total, "client")}
          >
            <Table
              columns={COLUMNS}
              rows={clients}
              keyOf={({ id }) => id}
              empty={q ? "No client matches." : "No clients."}
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}
