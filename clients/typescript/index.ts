// Tickyard's client, for browsers and Node. docs/browser.md is its manual.
export { BodyError, Reader, Writer } from "./body";
export { type Body, Client } from "./client";
export { ClosedError, FullError, StatusError, TimeoutError } from "./errors";
export type { Socket, SocketClass } from "./link";
export type { Options, RequestOptions } from "./options";
export { type Cause, describeCause, Parting, type State } from "./state";
export { Status, statusName } from "./status";
export type { Buff, Cast, Cooldown } from "./world/countdown";
export type { Point } from "./world/track";
export type { Change, Unit } from "./world/unit";
export type { Blow, SkillUse, World } from "./world/world";
