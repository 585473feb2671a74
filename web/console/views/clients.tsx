// The connected clients, with those that are furthest behind first.
import type { Client, Clients } from "../api/listings";
import { useResource } from "../api/poll";
import { formatBytes, formatCount, formatNode, formatShown, UNKNOWN } from "../format";
import { ActorLink, Badge, Card, Heading } from "../parts/basics";
import { CoreFilter, LimitFilter, NodeFilter, TextFilter } from "../parts/filters";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { ActionButton } from "../shell/action";
import type { ViewProps } from "./index";

function Disconnect({ client: { id, address } }: { client: Client }) {
  return (
    <ActionButton
      text="Disconnect"
      verb="Disconnect"
      title={`Disconnect client ${id}`}
      consequence={`The connection${address ? ` from ${address}` : ""} is closed, and its own actors stop. It may connect again.`}
      path={`clients/${id}/disconnect`}
    />
  );
}

const COLUMNS: Column<Client>[] = [
  {
    heading: "Client",
    cell: ({ id, is_paused }) => (
      <>
        {id} {is_paused && <Badge tone="warning">reading paused</Badge>}
      </>
    ),
  },
  {
    heading: "Address",
    cell: ({ address, is_encrypted }) => (
      <>
        {address ?? UNKNOWN} {is_encrypted && <Badge>TLS</Badge>}
      </>
    ),
  },
  { heading: "Account", isMinor: true, cell: (client) => client.account ?? UNKNOWN },
  { heading: "Core", isNumber: true, isMinor: true, cell: (client) => client.core },
  { heading: "Open requests", isNumber: true, cell: (client) => formatCount(client.open_requests) },
  { heading: "Unhandled", isNumber: true, cell: (client) => formatBytes(client.unhandled_bytes) },
  { heading: "Unsent", isNumber: true, cell: (client) => formatBytes(client.unsent_bytes) },
  {
    heading: "Actors",
    cell: ({ actors }) => (
      <span class="links">
        {actors.map((id) => (
          <ActorLink key={id} id={id} />
        ))}
      </span>
    ),
  },
  { heading: "Action", isNumber: true, cell: (client) => <Disconnect client={client} /> },
];

export function ClientsView({ status, query }: ViewProps) {
  const { q, node, core, limit } = query;
  const poll = useResource<Clients>("clients", { q, node, core, limit });
  return (
    <>
      <Heading title="Clients" note="Those with the most bytes unsent and unhandled come first.">
        <TextFilter label="Find" name="q" query={query} hint="A whole account or id" />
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
      <Loaded poll={poll}>
        {({ clients, total }) => (
          <Card
            title={clients[0]?.node ? `Connected to ${formatNode(clients[0])}` : "Connected"}
            note={formatShown(clients.length, total, "client")}
          >
            <Table
              columns={COLUMNS}
              rows={clients}
              keyOf={({ id }) => id}
              empty={q ? "No client has that account or id." : "No clients."}
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}
