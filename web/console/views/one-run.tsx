// Ties the page of one id to a run of the server, since the next gives that id to something else.
import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Kind, knownAs } from "../api/names";
import { Heading } from "../parts/basics";
import { nameOf } from "../parts/links";
import { linkTo, setQuery } from "../route";
import type { ViewProps } from "./index";

function OtherRun({ id, query, status, kind }: ViewProps & { kind: Kind | undefined }) {
  const [name] = useState(() => kind && nameOf(knownAs(kind, id, query.run)));
  const showAnyway = () => setQuery({ run: status.started_unix_ms, node_run: undefined });
  return (
    <>
      <Heading title={name ?? `Id ${id}`} />
      <p class="notice warning">
        <span>
          <strong role="alert">
            This link is from another run of the server{status.node && ", or from another node"}.
          </strong>{" "}
          Its id may now mean something else.
        </span>
      </p>
      <div class="controls">
        {name && (
          <a class="button" href={linkTo("find", { q: name })}>
            Look up that name
          </a>
        )}
        <button type="button" class="button" onClick={showAnyway}>
          Show what has the id now
        </button>
      </div>
    </>
  );
}

/** An address that names no run, as when it is typed, gets the present one. */
export function ofOneRun(Page: FunctionComponent<ViewProps>, kind?: Kind) {
  return function OneRun(props: ViewProps) {
    const present = String(props.status.started_unix_ms);
    const { run } = props.query;
    useEffect(() => {
      if (!run) setQuery({ run: present });
    }, [run]);
    return !run || run === present ? <Page {...props} /> : <OtherRun {...props} kind={kind} />;
  };
}
