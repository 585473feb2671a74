// The letters in the mailbox, and the form for a new one.
import { useState } from "preact/hooks";
import type { Letter } from "../../generated/arena/tickyard/mail_pb";
import { listOf } from "../social/goods";
import { dateOf } from "../words";
import type { TabProps } from "./menu";
import { Button, ItemPicker, Outcome, useLoaded } from "./parts";

function Sender({ letter: { isReturned, fromName } }: { letter: Letter }) {
  return (
    <>
      {isReturned ? "Returned from" : "From"} <bdi>{fromName || "the arena"}</bdi>
    </>
  );
}

function OpenLetter({ visit, desk, action, letter }: TabProps & { letter: Letter }) {
  const { requests } = visit.mail;
  const { id, from, fromName, goods, expiresAt, isReturned } = letter;
  const isFromPlayer = from !== "" && !isReturned;
  const hasGoods = goods.length > 0;
  const claim = () =>
    action.run(() => requests.claim({ id }), `Now in your bag: ${listOf(goods)}.`);
  return (
    <article class="stack">
      <p class="text" dir="auto">
        {letter.text}
      </p>
      <small>
        {`Came ${dateOf(letter.arrivedAt)}.`}
        {expiresAt > 0n && ` ${hasGoods ? "Goes back" : "Is deleted"} ${dateOf(expiresAt)}.`}
      </small>
      <div class="actions">
        {hasGoods && (
          <Button class="main" onClick={claim}>
            Claim
          </Button>
        )}
        {hasGoods && isFromPlayer && (
          <Button onClick={() => action.run(() => requests.sendBack({ id }), "Sent back.")}>
            Send back
          </Button>
        )}
        {isFromPlayer && (
          <Button onClick={() => desk.writeTo({ account: from, name: fromName })}>Reply</Button>
        )}
        {!hasGoods && (
          <Button onClick={() => action.run(() => requests.discard({ id }), "Deleted.")}>
            Delete
          </Button>
        )}
      </div>
    </article>
  );
}

export function Inbox(props: TabProps) {
  const {
    visit: { mail },
    desk,
    action,
  } = props;
  const [before, setBefore] = useState(0n);
  const [openId, setOpenId] = useState<bigint>();
  const { data, failure } = useLoaded(() => mail.requests.list({ before }), [mail.news, before]);
  const toggle = ({ id, isRead }: Letter) => {
    setOpenId(id === openId ? undefined : id);
    // A failure leaves it marked as new, which says all that there is to say.
    if (!isRead) mail.requests.markRead({ id }).catch(() => {});
  };
  return (
    <>
      <div class="actions">
        <Button
          disabled={action.isBusy}
          onClick={() => desk.open({ tab: "Mail", isWriting: true })}
        >
          Write a letter
        </Button>
        {before > 0n && <Button onClick={() => setBefore(0n)}>Newest</Button>}
        {data?.hasMore && (
          <Button onClick={() => setBefore(data.letters.at(-1)?.id ?? 0n)}>Older</Button>
        )}
      </div>
      <Outcome failure={failure} />
      {data?.letters.length === 0 && <p class="dim">No letters.</p>}
      <ul aria-label="Letters">
        {data?.letters.map((letter) => (
          <li key={String(letter.id)} class="letter">
            <button
              type="button"
              class="row"
              aria-expanded={letter.id === openId}
              onClick={() => toggle(letter)}
            >
              <span>
                <bdi>{letter.subject}</bdi>{" "}
                <small>
                  <Sender letter={letter} />
                  {letter.goods.length > 0 && `, with ${listOf(letter.goods)}`}
                </small>
              </span>
              {!letter.isRead && <span class="badge">new</span>}
            </button>
            {letter.id === openId && <OpenLetter {...props} letter={letter} />}
          </li>
        ))}
      </ul>
    </>
  );
}

export function Compose({ visit: { mail, world }, desk, action }: TabProps) {
  const { draft } = desk;
  const field = (name: "to" | "subject" | "text", label: string) => ({
    "aria-label": label,
    placeholder: label,
    autocomplete: "off",
    value: draft[name],
    onInput: (event: Event) => {
      draft[name] = (event.target as HTMLInputElement).value;
    },
  });
  const bag = world.sheet?.bag ?? [];
  const send = async () => {
    await mail.send(draft);
    if (desk.page?.isWriting) desk.open({ tab: "Mail" });
  };
  const submit = (event: Event) => {
    event.preventDefault();
    void action.run(send, "Your letter is sent.");
  };
  return (
    <form class="stack" onSubmit={submit}>
      <input {...field("to", "To")} autocapitalize="off" required />
      <input {...field("subject", "Subject")} required />
      <textarea {...field("text", "Text")} rows={3} />
      <ItemPicker
        label="Attach from your bag"
        bag={bag}
        picked={draft.items}
        onChange={(items) => Object.assign(draft, { items })}
      />
      <div class="actions foot">
        <button type="submit" class="main" disabled={action.isBusy}>
          Send
        </button>
        <Button onClick={() => desk.open({ tab: "Mail" })}>Back</Button>
      </div>
    </form>
  );
}
