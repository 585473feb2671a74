// Says why something has failed, in a player's words. No status or opcode is ever shown.
import {
  type Cause,
  ClosedError,
  FullError,
  Parting,
  StatusError,
  TimeoutError,
} from "../../clients/typescript/index";
import type { Ban } from "../generated/arena/tickyard/accounts_pb";
import { REFUSALS, type Words } from "./refusals";

/** One that the page itself has found. Its message is for the player. */
export class Mistake extends Error {}

const PARTINGS: Words = {
  [Parting.replaced]: "You were replaced: you have joined from somewhere else.",
  [Parting.shutdown]: "The server has stopped.",
  [Parting.kicked]: "The server has disconnected you.",
  [Parting.slow]: "Your connection was too slow to keep up.",
};

/** For a name in a sentence: one that is written from right to left can't turn the rest round. */
export const isolated = (name: string) => `\u2068${name}\u2069`;

export function dateOf(seconds: bigint): string {
  const date = new Date(1000 * Number(seconds));
  return date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** Of a refusal, or of the kick that has ended the session. */
export function statusOf(error: unknown): number | undefined {
  if (error instanceof ClosedError && error.cause.kind === "goodbye") return error.cause.status;
  return error instanceof StatusError ? error.status : undefined;
}

function explainEnd(cause: Cause): string {
  if (cause.kind === "unreachable") return "The server can't be reached.";
  if (cause.kind === "helloRefused") return "The server is not taking players just now.";
  if (cause.kind === "badInput") return "This page does not understand the server. Reload it.";
  return (cause.kind === "goodbye" && PARTINGS[cause.parting]) || "The connection was lost.";
}

/** `own` has words for the statuses that mean something else where it is asked. */
export function explain(error: unknown, own: Words = {}): string {
  const status = statusOf(error) ?? 0;
  const words = own[status] ?? REFUSALS[status];
  if (words) return words;
  if (error instanceof StatusError) return "Something went wrong on the server. Try again.";
  if (error instanceof ClosedError) return explainEnd(error.cause);
  if (error instanceof TimeoutError) return "The server has not answered.";
  if (error instanceof FullError) return "Too much is waiting to be sent.";
  if (error instanceof Mistake) return error.message;
  reportError(error);
  return "Something went wrong in this page. Reload it.";
}

export function explainBan({ until, reason }: Ban): string {
  const term = until < 0n ? "for good" : `until ${dateOf(until)}`;
  return `You are banned ${term}.${reason && ` The reason: ${reason}`}`;
}
