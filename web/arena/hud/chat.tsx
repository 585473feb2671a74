// The chat's lines, and the box to type in.
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Line } from "../chat";
import { tintOf } from "../looks";
import type { Visit } from "../visit";

function Said({ line: { name, text, unsent } }: { line: Line }) {
  if (unsent) {
    return (
      <p class="unsent">
        <bdi>{text}</bdi> <em>{unsent.failure ? `Not sent. ${unsent.failure}` : "Sending…"}</em>
      </p>
    );
  }
  if (!name) return <p class="news">{text}</p>;
  return (
    <p>
      <bdi class="name" style={{ color: tintOf(name) }}>
        {name}
      </bdi>{" "}
      <bdi>{text}</bdi>
    </p>
  );
}

/** It follows new lines, unless the player has scrolled back. */
function Log({ lines }: { lines: Line[] }) {
  const log = useRef<HTMLDivElement>(null);
  const wasAtEnd = useMemo(() => {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = log.current ?? {};
    return scrollTop + clientHeight >= scrollHeight - 8;
  }, [lines]);
  useLayoutEffect(() => {
    if (wasAtEnd || lines.at(-1)?.unsent) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [lines]);
  const items = useMemo(() => lines.map((line) => <Said key={line.id} line={line} />), [lines]);
  return (
    <div ref={log} id="lines" role="log" aria-label="Chat">
      {items}
    </div>
  );
}

export function ChatPanel({ visit }: { visit: Visit }) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (event.key === "Escape") box.current?.blur();
      if (event.key !== "Enter" || event.target !== document.body) return;
      event.preventDefault();
      box.current?.focus();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  const submit = async (event: Event) => {
    event.preventDefault();
    const input = box.current as HTMLInputElement;
    const text = input.value.trim();
    input.value = "";
    input.blur();
    if (text && !(await visit.chat.say(visit.client, text))) input.value ||= text;
  };
  return (
    <section id="chat">
      <Log lines={visit.chat.lines} />
      <form onSubmit={submit}>
        <input
          ref={box}
          aria-label="Say"
          placeholder="Say something…"
          autocomplete="off"
          enterkeyhint="send"
        />
      </form>
    </section>
  );
}
