// Inputs whose values live in the URL.
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Nodes } from "../api/nodes";
import { useResource } from "../api/poll";
import type { Status } from "../api/server";
import { formatMember } from "../format";
import { type Route, setQuery } from "../route";
import { currentVisit } from "../visits";

/** Each search makes the server walk all its actors, so it waits for a pause in the typing. */
const TYPING_PAUSE_MS = 350;

interface Props {
  label: string;
  name: string;
  query: Route["query"];
}

/** While it has a draft, it shows that, whatever the URL says. */
export function TextFilter(props: Props & { hint?: string; isNumber?: boolean }) {
  const [draft, setDraft] = useState<string | null>(null);
  const [visit] = useState(currentVisit);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function send(text: string) {
    clearTimeout(timer.current);
    if (visit !== currentVisit() || (props.isNumber && !/^\d*$/.test(text))) return;
    setQuery({ [props.name]: text });
    setDraft(null);
  }

  const shared = {
    value: draft ?? props.query[props.name] ?? "",
    placeholder: props.hint,
    autocomplete: "off",
    autocapitalize: "off" as const,
    spellcheck: false,
    onInput: (event: Event) => {
      const { value } = event.target as HTMLInputElement;
      setDraft(value);
      clearTimeout(timer.current);
      timer.current = setTimeout(() => send(value), TYPING_PAUSE_MS);
    },
    // On Enter, and before a link can take the reader away.
    onChange: (event: Event) => send((event.target as HTMLInputElement).value),
  };
  const id = useId();
  return (
    <div class={props.isNumber ? "field narrow" : "field wide"}>
      <label for={id}>{props.label}</label>
      {props.isNumber ? (
        <input id={id} type="text" inputMode="numeric" pattern="[0-9]*" {...shared} />
      ) : (
        <input id={id} type="search" {...shared} />
      )}
    </div>
  );
}

/** Each choice is a value and its text. The empty value is the default. */
export function ChoiceFilter({ label, name, query, choices }: Props & { choices: string[][] }) {
  const id = useId();
  const value = query[name] ?? "";
  const isOffered = choices.some(([choice]) => choice === value);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={value}
        onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
      >
        {(isOffered ? choices : [...choices, [value]]).map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text ?? choice}
          </option>
        ))}
      </select>
    </div>
  );
}

export function CoreFilter({ query, cores }: { query: Route["query"]; cores: number }) {
  const each = Array.from({ length: cores }, (_, core) => [String(core)]);
  return <ChoiceFilter label="Core" name="core" query={query} choices={[["", "All"], ...each]} />;
}

function NodeChoice({ query }: { query: Route["query"] }) {
  const others = useResource<Nodes>("nodes").data?.nodes.filter(({ link }) => link !== "own") ?? [];
  const choices = [
    ["", "This one"],
    ...others.map((each) => [String(each.number), formatMember(each)]),
  ];
  return <ChoiceFilter label="Node" name="node" query={query} choices={choices} />;
}

export function NodeFilter({ query, status }: { query: Route["query"]; status: Status }) {
  return status.node ? <NodeChoice query={query} /> : null;
}

export function LimitFilter({ query }: { query: Route["query"] }) {
  const choices = [["", "100"], ["300"], ["1000", "1,000"]];
  return <ChoiceFilter label="Rows" name="limit" query={query} choices={choices} />;
}
