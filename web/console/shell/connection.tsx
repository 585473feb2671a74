// Follows the server's status, and says when it is gone, is locked or has restarted.
import { useEffect, useRef } from "preact/hooks";
import { type Poll, refresh, usePoll } from "../api/poll";
import { get } from "../api/request";
import type { Status } from "../api/server";
import { readToken } from "../api/token";
import { Badge } from "../parts/basics";
import { Age } from "../parts/loaded";
import { askForToken } from "./dialogs";

/** The status waits for no core, so unlike a listing it has no reason to be slow. */
const STATUS_TIMEOUT_MS = 3000;
const RESTART_NOTICE_MS = 60_000;

type Props = { poll: Poll<Status> };

export const useStatus = () =>
  usePoll("status", () => get<Status>("status?check_token=1", STATUS_TIMEOUT_MS));

export function ConnectionBadge({ poll: { data, error } }: Props) {
  const badge = () => {
    if (error?.code === "bad_token") return <Badge tone="warning">Locked</Badge>;
    if (error) return <Badge tone="error">Offline</Badge>;
    if (!data) return <Badge>Connecting</Badge>;
    return data.is_ready ? (
      <Badge tone="good">Live</Badge>
    ) : (
      <Badge tone="warning">Not ready</Badge>
    );
  };
  return (
    <p class="connection" role="status">
      {badge()}
    </p>
  );
}

async function unlock(wasRefused: boolean) {
  if (!document.querySelector("dialog") && (await askForToken(wasRefused))) refresh();
}

/** The token may have come by a link instead. */
function withdrawQuestion() {
  if (readToken() !== null) document.querySelector("dialog")?.close();
}

/** Asks on appearing and after each refusal, but leaves alone a reader who has declined. */
function Locked({ poll: { error } }: Props) {
  const hasAsked = useRef(false);
  useEffect(() => {
    if (!hasAsked.current || error?.refusedToken) unlock(error?.refusedToken ?? false);
    hasAsked.current = true;
  }, [error]);
  useEffect(() => withdrawQuestion, []);
  return (
    <p class="notice warning pinned">
      <strong role="alert">This console can only be read with its token.</strong>{" "}
      <button type="button" class="button" onClick={() => unlock(false)}>
        Enter the token
      </button>
    </p>
  );
}

export function ConnectionNotice({ poll }: Props) {
  const { data, error, receivedMs } = poll;
  const firstRun = useRef<number | undefined>(undefined);
  firstRun.current ??= data?.started_unix_ms;

  if (error?.code === "bad_token") return <Locked poll={poll} />;
  if (error) {
    return (
      <p class="notice error pinned">
        <strong role="alert">{error.message}</strong> {data && <Age sinceMs={receivedMs} />} Still
        trying.
      </p>
    );
  }
  if (!data || data.started_unix_ms === firstRun.current) return null;
  if (data.uptime_ms > RESTART_NOTICE_MS) return null;
  return (
    <p class="notice note">
      <strong role="alert">The server restarted.</strong> Its figures began again, and ids from the
      earlier run may now mean something else.
    </p>
  );
}
