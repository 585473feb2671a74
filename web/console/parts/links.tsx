// Links to actors and clients, under the names that people know them by.
import type { Linked } from "../api/listings";
import { type Kind, type Named, useNamed } from "../api/names";
import { linkTo } from "../route";

export const nameOf = (named: Named | undefined) => named?.display_name ?? named?.name ?? undefined;

export const actorTitle = (actor: Named) => nameOf(actor) ?? `${actor.type ?? "actor"} ${actor.id}`;
export const clientTitle = (client: Named) => nameOf(client) ?? `client ${client.id}`;

export const isZone = (actor: Named | undefined) =>
  actor?.type === "zone" && actor.module === "game";

function Link({ path, hint, text }: { path: string; hint: string; text: string }) {
  return (
    <a href={linkTo(path)} title={hint} dir="auto">
      {text}
    </a>
  );
}

/** For a row that has its own name. */
export function ActorRowLink({ actor, text }: { actor: Named; text?: string }) {
  const hint = `${actor.type ?? "actor"} ${actor.id}`;
  return <Link path={`actors/${actor.id}`} hint={hint} text={text ?? actorTitle(actor)} />;
}

export function ClientRowLink({ client }: { client: Named }) {
  const { id } = client;
  return <Link path={`clients/${id}`} hint={`client ${id}`} text={clientTitle(client)} />;
}

/** The type and name are shown until the server has said more, or if the actor has gone. */
export function ActorLink(known: { id: string; type?: string | null; name?: string | null }) {
  return <ActorRowLink actor={useNamed("actors", known.id) ?? known} />;
}

export function ClientLink({ id }: { id: string }) {
  return <ClientRowLink client={useNamed("clients", id) ?? { id }} />;
}

/** A text that may have an id in it, which becomes a link. */
export function Mention({ text, id, kind = "actors" }: { text: string; id: string; kind?: Kind }) {
  const named = useNamed(kind, id);
  const at = text.lastIndexOf(id);
  if (at < 0) return <>{text}</>;
  return (
    <>
      {text.slice(0, at)}
      <Link path={`${kind}/${id}`} hint={id} text={nameOf(named) ?? id} />
      {text.slice(at + id.length)}
    </>
  );
}

/** A zone is best seen on its map. */
function LinkedActor({ id }: { id: string }) {
  const actor = useNamed("actors", id) ?? { id };
  if (!isZone(actor)) return <ActorRowLink actor={actor} />;
  return <Link path={`zones/${id}`} hint={`zone ${id}`} text={actorTitle(actor)} />;
}

export function Links({ of: { client, links = [] } }: { of: Partial<Linked> }) {
  return (
    <ul class="linked">
      {client && (
        <li>
          client <ClientLink id={client} />
        </li>
      )}
      {links.map(({ name, actor }) => (
        <li key={`${name} ${actor}`}>
          {name} <LinkedActor id={actor} />
        </li>
      ))}
    </ul>
  );
}

export function LinksOfActor({ id }: { id: string }) {
  return <Links of={useNamed("actors", id) ?? {}} />;
}

export function OnEveryNode({ q }: { q: string }) {
  return (
    <p>
      This list is of one node. <a href={linkTo("find", { q })}>Look on every node</a>
    </p>
  );
}
