// One actor: who fills its mailbox, what it awaits, its timers, and what its modules show.
import type { Actor, ActorDetail, Mail, Shown, Wait } from "../api/listings";
import { noteName } from "../api/names";
import { usePoll } from "../api/poll";
import { get } from "../api/request";
import { groupBy, sum } from "../figures";
import { formatCount, formatHandler, formatNanos, formatOpcode, formatShown } from "../format";
import { Card, Figures, Heading, Meter, nodeFigure } from "../parts/basics";
import { ActorLink, actorTitle, ClientLink, isZone, Links, Mention } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import { StopActor } from "./actor-stop";
import { ActorState, formatOldest } from "./actors";
import type { ViewProps } from "./index";
import { savedStateLink } from "./saved";
import { asListed, TimerTable } from "./timer-table";

const OTHER_SENDERS = { timer: "Its timers", outside: "An outside thread", runtime: "The runtime" };

function Sender({ mail: { sender_kind, sender, sender_type, sender_name } }: { mail: Mail }) {
  if (sender_kind === "client") return sender === null ? <>A client</> : <ClientLink id={sender} />;
  if (sender_kind !== "actor") return <>{OTHER_SENDERS[sender_kind]}</>;
  if (sender === null) return <>An actor</>;
  return <ActorLink id={sender} type={sender_type} name={sender_name} />;
}

function Mailbox({ detail: { mail, mail_is_partial } }: { detail: ActorDetail }) {
  const counted = sum(mail, (each) => each.count);
  const columns: Column<Mail>[] = [
    { heading: "Sender", cell: (each) => <Sender mail={each} /> },
    { heading: "Opcode", isNumber: true, cell: formatOpcode },
    {
      heading: "Messages",
      isNumber: true,
      cell: (each) => <Meter share={each.count / counted}>{formatCount(each.count)}</Meter>,
    },
    { heading: "Oldest", isNumber: true, cell: (each) => formatNanos(each.oldest_ns) },
  ];
  const note = mail_is_partial
    ? "Only the start of the mailbox, or its main senders, are counted"
    : "By sender and opcode";
  return (
    <Card title="Mailbox" note={note}>
      <Table
        columns={columns}
        rows={mail}
        keyOf={(each) => `${each.sender_kind} ${each.sender} ${each.opcode}`}
        empty="The mailbox is empty."
      />
    </Card>
  );
}

const AWAITED: Record<Wait["kind"], string> = {
  call: "awaits a reply from",
  send: "awaits room in the mailbox of",
  drain: "awaits the draining of",
  work: "awaits the offloaded work",
  store: "awaits an answer from the store",
  save: "awaits the saving of its state",
  sleep: "is sleeping",
  drain_all: "awaits the draining of all actors",
};

const PAUSES: Record<string, string> = {
  in_transaction:
    "It has joined another actor’s transaction, and takes no other message until that is decided.",
  waiting_for_disk: "It takes no message until the disk has caught up with its changes.",
};

function Waiting({ wait }: { wait: Wait }) {
  const limit = wait.kind === "sleep" ? "It wakes in" : "It gives up in";
  return (
    <p class="notice note">
      Its handler for {formatHandler(wait)} {AWAITED[wait.kind]}
      {wait.actor !== null && [" ", <ActorLink key="whom" id={wait.actor} />]}
      {wait.work !== null && ` “${wait.work}”`}, and holds the mailbox meanwhile.
      {wait.timeout_in_ns !== null && ` ${limit} ${formatNanos(wait.timeout_in_ns)}.`}
    </p>
  );
}

function ShownText({ line: { actor, client }, text }: { line: Shown; text: string }) {
  const id = actor ?? client;
  return id ? <Mention text={text} id={id} kind={actor ? "actors" : "clients"} /> : text;
}

function Sections({ shown }: { shown: Shown[] }) {
  if (shown.length === 0) return null;
  const keyOf = ({ module, section }: Shown) => JSON.stringify([module, section]);
  return (
    <div class="columns">
      {groupBy(shown, keyOf).map((lines) => (
        <Card key={keyOf(lines[0])} title={lines[0].section || "State"} note={lines[0].module}>
          <dl class="pairs">
            {lines.map((line, place) => (
              <div key={`${place} ${line.name}`}>
                <dt>
                  <ShownText line={line} text={line.name} />
                </dt>
                <dd>
                  <ShownText line={line} text={line.value} />
                </dd>
              </div>
            ))}
          </dl>
        </Card>
      ))}
    </div>
  );
}

function Detail({ detail, receivedMs }: { detail: ActorDetail; receivedMs: number }) {
  const { actor, wait, timers } = detail;
  return (
    <>
      <div class="card">
        <Figures
          items={[
            ["State", <ActorState key="state" actor={actor} />],
            ["Mailbox", `${formatCount(actor.depth)} of ${formatCount(actor.mailbox_limit)}`],
            ["Waiting for room", formatCount(detail.parked)],
            ["Oldest message", formatOldest(actor)],
            ["Busy time", formatNanos(actor.busy_ns)],
            ...nodeFigure(actor),
            ["Core", actor.core],
          ]}
        />
      </div>
      {(detail.client !== null || detail.links.length > 0) && (
        <Card title="Links">
          <Links of={detail} />
        </Card>
      )}
      {wait && <Waiting wait={wait} />}
      {PAUSES[actor.state] && <p class="notice note">{PAUSES[actor.state]}</p>}
      <Mailbox detail={detail} />
      <Sections shown={detail.shown} />
      <Card title="Timers" note={formatShown(timers.length, detail.timer_total, "timer")}>
        <TimerTable
          timers={asListed(detail, receivedMs)}
          hasOwners={false}
          empty="It has no timers."
        />
      </Card>
    </>
  );
}

function introduce({ id, type, module, name, display_name }: Actor) {
  const own = name !== null && display_name !== null && name !== display_name;
  return `Actor ${id}${own ? `, named “${name}”` : ""}, of type ${type}, from the module ${module}`;
}

export function ActorView({ id }: ViewProps) {
  const poll = usePoll(id, async () => {
    const detail = await get<ActorDetail>(`actors/${id}`);
    noteName("actors", { ...detail.actor, client: detail.client, links: detail.links, id });
    return detail;
  });
  const actor = poll.data?.actor;
  return (
    <>
      <Heading title={actor ? actorTitle(actor) : `Actor ${id}`} note={actor && introduce(actor)}>
        {actor && poll.data?.key && (
          <a class="button" href={savedStateLink(actor.type, poll.data.key)}>
            Saved state
          </a>
        )}
        {isZone(actor) && (
          <a class="button" href={linkTo(`zones/${id}`)}>
            Map
          </a>
        )}
        {poll.data && poll.error?.code !== "not_found" && <StopActor detail={poll.data} />}
      </Heading>
      <Loaded poll={poll} missing="This actor has stopped, or never existed.">
        {(detail) => <Detail detail={detail} receivedMs={poll.receivedMs} />}
      </Loaded>
    </>
  );
}
