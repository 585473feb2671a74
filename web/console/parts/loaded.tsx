// Shows what a poll has read, and says when that is old or has cores missing.
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Poll } from "../api/poll";
import { formatClock, formatSeconds } from "../format";
import { useNow } from "./clock";

const STALE_MS = 4000;

/** Set while the page as a whole says what is wrong, so that no view repeats it. */
export const IsOffline = createContext(false);

export function Age({ sinceMs }: { sinceMs: number }) {
  const age = formatSeconds((useNow(1000) - sinceMs) / 1000);
  return <>{`These figures are from ${formatClock(sinceMs / 1000)}, ${age} ago.`}</>;
}

function Unavailable({ data }: { data: object }) {
  const cores = "unavailable" in data ? (data.unavailable as number[]) : [];
  if (cores.length === 0) return null;
  const [noun, verb] = cores.length === 1 ? ["Core", "it holds"] : ["Cores", "they hold"];
  return (
    <p class="notice warning">
      <strong role="alert">{`${noun} ${cores.join(", ")} did not answer in time.`}</strong>
      {` What ${verb} is left out.`}
    </p>
  );
}

interface Props<Data> {
  poll: Poll<Data>;
  /** Said when the server has no such thing. */
  missing?: string;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data extends object>({ poll, missing, children }: Props<Data>) {
  const { data, error, receivedMs, isOutdated } = poll;
  const isOffline = useContext(IsOffline);
  const isLate = useNow(1000) - receivedMs > STALE_MS && data !== null;
  const fault = error?.code === "not_found" && missing ? missing : error?.message;
  const problem = fault ?? (isLate ? "This view is waiting for the server." : null);
  return (
    <>
      {problem && !isOffline && (
        <p class="notice warning">
          <strong role="alert">{problem}</strong> {data && <Age sinceMs={receivedMs} />}
        </p>
      )}
      {data === null && !problem && <p class="empty">Loading…</p>}
      {data && (
        <div class={problem || isOffline ? "stack stale" : "stack"} aria-busy={isOutdated}>
          <Unavailable data={data} />
          {children(data)}
        </div>
      )}
    </>
  );
}
