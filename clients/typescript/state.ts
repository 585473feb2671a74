// Where a client is in its life, and why it ended.
import { nameIn, Status, statusName } from "./status";

export const Parting = {
  byChoice: 1,
  lost: 2,
  silent: 3,
  slow: 4,
  badInput: 5,
  noLogin: 6,
  kicked: 7,
  replaced: 8,
  shutdown: 9,
  moved: 10,
} as const;

export type Cause =
  /** `close` was called. */
  | { kind: "closed" }
  /** The server ended it. `status` is what the game gave with a kick. */
  | { kind: "goodbye"; parting: number; status: number }
  | { kind: "helloRefused" | "resumeRefused"; status: number }
  /** The first connection failed, or no later one succeeded within the grace period. */
  | { kind: "unreachable"; detail: string }
  /** The server sent what the protocol does not allow. */
  | { kind: "badInput"; detail: string };

export type State =
  | { name: "connecting" | "connected" }
  /** `movedTo` is its new URL, if the server has sent it to another node. */
  | { name: "resuming"; detail: string; movedTo?: string }
  | { name: "closed"; cause: Cause };

export function describeCause(cause: Cause): string {
  switch (cause.kind) {
    case "closed":
      return "the client was closed";
    case "goodbye": {
      const status = cause.status === Status.ok ? "" : `, with status ${statusName(cause.status)}`;
      return `the server said goodbye: ${nameIn(Parting, cause.parting)}${status}`;
    }
    case "helloRefused":
      return `the server refused the hello, with status ${statusName(cause.status)}`;
    case "resumeRefused":
      return `the server refused to resume, with status ${statusName(cause.status)}`;
    case "unreachable":
      return `can't reach the server: ${cause.detail}`;
    case "badInput":
      return `the server broke the protocol: ${cause.detail}`;
  }
}
