// The chat's lines, and the box to type in.
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { tintOf } from "../looks";
import type { Desk } from "../menu/desk";
import type { Hearer } from "../social/chat";
import type { Line } from "../social/chat-log";
import type { Visit } from "../visit";
import { isolated } from "../words";

interface Props {
  visit: Visit;
  desk: Desk;
}

const GROUPS = { realm: "Realm", world: "World", party: "Party" } as const;

function Said({
  visit,
  desk,
  line: { kind, label, speaker, text, unsent },
}: Props & { line: Line }) {
  if (unsent) {
    return (
      <p class="unsent">
        <bdi>{text}</bdi> <em>{unsent.failure ? `Not sent. ${unsent.failure}` : "Sending…"}</em>
      </p>
    );
  }
  if (!speaker) return <p class={kind}>{text}</p>;
  const style = { color: tintOf(speaker.name) };
  return (
    <p class={kind}>
      {label && <small>{`${label} `}</small>}
      <button
        type="button"
        style={style}
        disabled={visit.people.isSelf(speaker)}
        onClick={() => desk.show(speaker)}
      >
        <bdi>{speaker.name}</bdi>
      </button>{" "}
      <bdi>{text}</bdi>
    </p>
  );
}

/** It follows new lines, unless the player has scrolled back. */
function Log(props: Props) {
  const { lines } = props.visit.chat.log;
  const log = useRef<HTMLDivElement>(null);
  const scroll = useRef({ top: 0, isFollowing: true }).current;
  const scrolled = ({ target }: Event) => {
    const { scrollTop, clientHeight, scrollHeight } = target as HTMLElement;
    const isAtEnd = scrollTop + clientHeight >= scrollHeight - 4;
    scroll.isFollowing = isAtEnd || (scroll.isFollowing && scrollTop >= scroll.top);
    scroll.top = scrollTop;
  };
  useLayoutEffect(() => {
    if (!log.current || !(scroll.isFollowing || lines.at(-1)?.unsent)) return;
    log.current.scrollTop = log.current.scrollHeight;
    Object.assign(scroll, { top: log.current.scrollTop, isFollowing: true });
  }, [lines, innerWidth, innerHeight]);
  const items = useMemo(
    () => lines.map((line) => <Said key={line.id} {...props} line={line} />),
    [lines],
  );
  return (
    <div ref={log} id="lines" role="log" aria-label="Chat" onScroll={scrolled}>
      {items}
    </div>
  );
}

const keyOf = (hearer: Hearer) => (typeof hearer === "string" ? hearer : `to ${hearer.account}`);

/** Only the player changes it, so a line never goes to someone else unasked. */
function HearerChoice({ visit, desk }: Props) {
  const all = [
    "realm",
    "world",
    "party",
    visit.chat.correspondent ?? "realm",
    desk.hearer,
  ] as const;
  const hearers = new Map<string, Hearer>(all.map((each) => [keyOf(each), each]));
  const choose = (event: Event) => {
    desk.hearer = hearers.get((event.target as HTMLSelectElement).value) ?? desk.hearer;
    desk.chatBox.current?.focus();
  };
  // It is drawn only when it changes, since a browser closes or resets a list that is redrawn.
  return useMemo(
    () => (
      <select aria-label="Say to" value={keyOf(desk.hearer)} onChange={choose}>
        {[...hearers].map(([key, each]) => (
          <option key={key} value={key}>
            {typeof each === "string" ? GROUPS[each] : `To ${isolated(each.name)}`}
          </option>
        ))}
      </select>
    ),
    [desk.hearer, visit.chat.correspondent?.account],
  );
}

export function ChatPanel({ visit, desk }: Props) {
  const submit = async (event: Event) => {
    event.preventDefault();
    const { hearer, chatBox } = desk;
    const box = chatBox.current as HTMLInputElement;
    const text = box.value.trim();
    box.value = "";
    box.blur();
    const hasFailed = text && !(await visit.chat.say(hearer, visit.realm, text));
    if (hasFailed && desk.hearer === hearer) box.value ||= text;
  };
  return (
    <section id="chat">
      <Log visit={visit} desk={desk} />
      <form onSubmit={submit}>
        <HearerChoice visit={visit} desk={desk} />
        <input
          ref={desk.chatBox}
          aria-label="Say"
          placeholder="Say something…"
          autocomplete="off"
          enterkeyhint="send"
        />
      </form>
    </section>
  );
}
