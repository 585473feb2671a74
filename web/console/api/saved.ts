// The responses that show the store: the game's keys, and persistent actors.
import type { OnNode } from "./server";

export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

export interface Page {
  /** Null on the last. */
  next: string | null;
}

export interface Key {
  key: string;
  size_bytes: number;
  version: string;
  is_damaged: boolean;
  form: "text" | "hex";
  value: string;
  is_cut: boolean;
}

export interface Keys extends Page {
  keys: Key[];
}

export interface SavedActor extends OnNode {
  type: string;
  key: string;
  size_bytes: number;
  /** Null unless it is loaded. */
  actor: string | null;
  /** In a list, null if its key is another node's. */
  is_loaded?: boolean | null;
  is_damaged: boolean;
}

export interface SavedActors extends Page {
  types: { type: string }[];
  actors: SavedActor[];
}

export interface Part {
  module: string | null;
  message: string | null;
  version: number;
  size_bytes: number;
  lazy: string[];
  /** These are not in `state`, and nor are top-level fields that the build does not know. */
  secret: string[];
  has_unknown_fields: boolean;
  state: Json;
  obstacle: string | null;
  stamp: string | null;
}

export interface DurableTimer {
  name: string;
  handler: string | null;
  due_unix_ms: number | null;
  every_ns: number | null;
  rule: string | null;
  catches_up: boolean;
  failures: number;
  next_try_unix_ms: number | null;
}

export interface SavedState extends SavedActor {
  parts: Part[];
  timers: DurableTimer[];
}
