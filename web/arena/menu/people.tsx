// The party and the other players, and what can be done with one of them.
import { useState } from "preact/hooks";
import type { Member } from "../../generated/arena/tickyard/party_pb";
import type { Person } from "../social/people";
import type { Visit } from "../visit";
import type { Desk } from "./desk";
import type { TabProps } from "./menu";
import { Button, Outcome, useLoaded } from "./parts";

export function marksOf({ party }: Visit, { account, awaySince }: Member): string {
  return [account === party.leader && "leader", awaySince > 0n && "away"]
    .filter(Boolean)
    .join(", ");
}

interface Row {
  name: string;
  note?: string;
  open?(): void;
}

function List({ title, rows }: { title: string; rows: Row[] }) {
  if (rows.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {rows.map(({ name, note, open }, at) => (
        <button key={at} type="button" class="row" disabled={!open} onClick={open}>
          <bdi>{name}</bdi> <small class={note === "online" ? "raised" : ""}>{note}</small>
        </button>
      ))}
    </section>
  );
}

function rowFor(desk: Desk, person: Person, note?: string): Row {
  return { name: person.name, note, open: () => desk.show(person) };
}

const byName = (a: Row, b: Row) => a.name.localeCompare(b.name);

export function PeopleTab({ visit, desk, action }: TabProps) {
  const { party, people, world } = visit;
  const { failure } = useLoaded(
    () => people.loadNames(),
    [people, people.followed.size, people.blocked],
  );
  // As they were when the tab opened, so that no row moves under a finger.
  const [near] = useState(() => world.otherPlayers());
  const find = (name: string) => action.run(async () => desk.show(await people.named(name)));
  const search = (event: SubmitEvent) => {
    event.preventDefault();
    void find(String(new FormData(event.target as HTMLFormElement).get("name")).trim());
  };
  const members = party.members.map((each) => {
    const row = rowFor(desk, each, marksOf(visit, each));
    return people.isSelf(each) ? { ...row, open: undefined } : row;
  });
  const known = [...people.followed].map(([account, isOnline]) =>
    rowFor(desk, people.withId(account), isOnline ? "online" : "offline"),
  );
  const blocked = [...people.blocked].map((account) => rowFor(desk, people.withId(account)));
  return (
    <>
      <form class="actions" onSubmit={search}>
        <input
          name="name"
          aria-label="A player's name"
          placeholder="A player's name"
          autocomplete="off"
          autocapitalize="off"
          required
        />
        <button type="submit">Find</button>
      </form>
      <Outcome failure={failure} />
      <List title="Your party" rows={members} />
      {members.length > 0 && (
        <div class="actions">
          <Button onClick={() => action.run(() => party.requests.leave())}>Leave the party</Button>
        </div>
      )}
      <List title="Players you know" rows={known.sort(byName)} />
      <List
        title="In this zone"
        rows={near.map((name) => ({ name, open: () => find(name) })).sort(byName)}
      />
      <List title="Blocked" rows={blocked.sort(byName)} />
      <p class="dim">
        Choose a player, here or in the chat, to whisper, form a party, trade or write.
      </p>
    </>
  );
}

export function PersonPage({ visit, desk, action, person }: TabProps & { person: Person }) {
  const { chat, party, people, trade } = visit;
  const { account, name } = person;
  const followed = people.followed.get(account);
  const { data: asked } = useLoaded(
    async () => followed ?? people.isOnline(person),
    [people, followed],
  );
  const isOnline = followed ?? asked;
  const isMember = party.has(person);
  const does = (label: string, request: () => Promise<unknown>, success?: string) => (
    <Button onClick={() => action.run(request, success)}>{label}</Button>
  );
  const block = async () => {
    await people.block(person);
    chat.log.remove(({ speaker }) => speaker?.account === account);
  };
  return (
    <>
      <h2 class="title">
        <bdi>{name}</bdi>{" "}
        <small class={isOnline ? "raised" : ""}>
          {isOnline !== undefined && (isOnline ? "online" : "offline")}
        </small>
      </h2>
      <div class="actions pairs">
        <Button onClick={() => desk.whisperTo(people.meet(person))}>Whisper</Button>
        <Button onClick={() => desk.writeTo(person)}>Write a letter</Button>
        {does("Trade", () => trade.invite(person), "You have asked to trade.")}
        {people.blocked.has(account)
          ? does("Unblock", () => people.unblock(person), "Unblocked.")
          : does("Block", block, "Blocked. You will not see this player's lines or invitations.")}
        {!isMember && does("Invite to party", () => party.requests.invite({ account }), "Invited.")}
        {isMember && party.isLed && does("Make leader", () => party.requests.promote({ account }))}
        {isMember &&
          party.isLed &&
          does("Remove from party", () => party.requests.remove({ account }))}
        {!isMember &&
          followed !== undefined &&
          does("Forget", () => people.unfollow(person), "Taken off your list.")}
      </div>
    </>
  );
}
