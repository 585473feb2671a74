// One client: who it is, how it is connected, and its actors with their links.
import type { Client, ClientDetail } from "../api/listings";
import { noteName } from "../api/names";
import { usePoll } from "../api/poll";
import { get } from "../api/request";
import { formatBytes, formatCount, plural } from "../format";
import { Card, Figures, Heading, nodeFigure } from "../parts/basics";
import { ActorLink, clientTitle, LinksOfActor } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { Address, actorsOf, ClientState, Disconnect, describeDrop } from "./clients";
import type { ViewProps } from "./index";

const COLUMNS: Column<ReturnType<typeof actorsOf>[number]>[] = [
  { heading: "Actor", cell: (actor) => <ActorLink {...actor} /> },
  { heading: "Type", cell: (actor) => actor.type },
  { heading: "Links", cell: (actor) => <LinksOfActor id={actor.id} /> },
];

function Detail({ client }: { client: Client }) {
  return (
    <>
      {client.connection === "away" && <p class="notice warning">{describeDrop(client)}</p>}
      <div class="card">
        <Figures
          items={[
            ["State", <ClientState key="state" client={client} />],
            ["Open requests", formatCount(client.open_requests)],
            ["Unhandled", formatBytes(client.unhandled_bytes)],
            ["Unsent", formatBytes(client.unsent_bytes)],
            ...nodeFigure(client),
            ["Core", client.core],
          ]}
        />
      </div>
      <Card title="Actors" note={plural(client.actors.length, "actor")}>
        <Table
          columns={COLUMNS}
          rows={actorsOf(client)}
          keyOf={({ id }) => id}
          empty="It has no actors."
        />
      </Card>
    </>
  );
}

function Introduction({ client }: { client: Client }) {
  const login = client.account === null ? "" : `, with the account ${client.account}`;
  return (
    <>
      Client {client.id}
      {login}, from <Address client={client} />
    </>
  );
}

export function ClientView({ id }: ViewProps) {
  const poll = usePoll(id, async () => {
    const detail = await get<ClientDetail>(`clients/${id}`);
    noteName("clients", detail.client);
    return detail;
  });
  const client = poll.data?.client;
  return (
    <>
      <Heading
        title={clientTitle(client ?? { id })}
        note={client && <Introduction client={client} />}
      >
        {client && poll.error?.code !== "not_found" && <Disconnect client={client} />}
      </Heading>
      <Loaded poll={poll} missing="This client has left, or never existed.">
        {(detail) => <Detail client={detail.client} />}
      </Loaded>
    </>
  );
}
