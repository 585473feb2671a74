// The ways in which a request or a send fails.
import { type Cause, describeCause } from "./state";
import { statusName } from "./status";

/** The server answered with a status that is not 0. */
export class StatusError extends Error {
  override name = "StatusError";

  constructor(
    readonly opcode: number,
    readonly status: number,
  ) {
    super(`opcode ${opcode} was answered with status ${statusName(status)}`);
  }
}

/** No reply came in time. The request may have been handled, or may yet be. */
export class TimeoutError extends Error {
  override name = "TimeoutError";

  constructor(
    readonly opcode: number,
    timeoutMs: number,
  ) {
    super(`opcode ${opcode} got no reply within ${timeoutMs} ms`);
  }
}

/** One of the client's own limits is reached, and nothing was sent. */
export class FullError extends Error {
  override name = "FullError";
}

export class ClosedError extends Error {
  override name = "ClosedError";

  constructor(override readonly cause: Cause) {
    super(describeCause(cause));
  }
}
