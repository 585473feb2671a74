// Says why something has failed, in a player's words. No status or opcode is ever shown.
import {
  type Cause,
  ClosedError,
  FullError,
  Parting,
  Status,
  StatusError,
  TimeoutError,
} from "../../clients/typescript/index";
import { Refusal } from "../generated/arena/rules_pb";

export type Words = Record<number, string>;

const BUSY = "The server is busy. Try again in a moment.";
const FAULT = "Something went wrong on the server. Try again.";

const STATUSES: Words = {
  [Refusal.NO_ROOM]: "Your bag is full.",
  [Refusal.TOO_FAST]: "Not so fast.",
  [Refusal.TOO_FAR]: "Too far away.",
  [Refusal.NOT_THERE]: "Nothing is there.",
  [Refusal.NOT_READY]: "Not ready yet.",
  [Refusal.DEAD]: "You have fallen.",
  [Refusal.STUNNED]: "You are stunned.",
  [Refusal.TRAVELLING]: "You are between zones. Try again in a moment.",
  [Refusal.NO_LINE]: "A wall is in the way.",
  [Status.badSize]: "That is too long.",
  [Status.invalid]: "The server can't accept that.",
  [Status.unknownOpcode]: "This server does not offer that.",
  [Status.storeFailed]: "The server can't save just now, so nothing has changed.",
  [Status.full]: BUSY,
  [Status.limit]: BUSY,
  [Status.timeout]: BUSY,
  [Status.unavailable]: BUSY,
};

const PARTINGS: Words = {
  [Parting.replaced]: "You were replaced: you have joined from somewhere else.",
  [Parting.shutdown]: "The server has stopped.",
  [Parting.kicked]: "The server has disconnected you.",
  [Parting.slow]: "Your connection was too slow to keep up.",
};

export function statusOf(error: unknown): number | undefined {
  return error instanceof StatusError ? error.status : undefined;
}

export function explainEnd(cause: Cause): string {
  if (cause.kind === "unreachable") return "The server can't be reached.";
  if (cause.kind === "helloRefused") return "The server is not taking players just now.";
  if (cause.kind === "badInput") return "This page does not understand the server. Reload it.";
  return (cause.kind === "goodbye" && PARTINGS[cause.parting]) || "The connection was lost.";
}

/** `own` has words for the statuses that mean something else where it is asked. */
export function explain(error: unknown, own: Words = {}): string {
  if (error instanceof StatusError) return own[error.status] ?? STATUSES[error.status] ?? FAULT;
  if (error instanceof ClosedError) return explainEnd(error.cause);
  if (error instanceof TimeoutError) return "The server has not answered.";
  if (error instanceof FullError) return "Too much is waiting to be sent.";
  reportError(error);
  return "Something went wrong in this page. Reload it.";
}
