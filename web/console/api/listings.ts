// The responses that list actors, timers, clients and zones, as far as the page uses them.
import type { Listing, OnNode, Times } from "./server";

export interface Actor extends OnNode {
  id: string;
  core: number;
  type: string;
  module: string;
  name: string | null;
  display_name: string | null;
  state: string;
  depth: number;
  mailbox_limit: number;
  oldest_ns: number;
  busy_ns: number;
}

export interface Actors extends Listing {
  types: { type: string; module: string; actors: number }[];
  actors: Actor[];
}

export interface Mail {
  sender_kind: "actor" | "client" | "timer" | "outside" | "runtime";
  sender: string | null;
  sender_type: string | null;
  sender_name: string | null;
  opcode: number | null;
  method: string | null;
  count: number;
  oldest_ns: number;
}

export interface Wait {
  kind: "call" | "send" | "drain" | "work" | "store" | "save" | "sleep" | "drain_all";
  opcode: number | null;
  method: string | null;
  hook: string | null;
  actor: string | null;
  work: string | null;
  timeout_in_ns: number | null;
}

export interface Timer extends OnNode {
  id: string;
  core: number;
  actor: string;
  actor_type: string;
  module: string;
  label: string | null;
  opcode: number | null;
  method: string | null;
  state: "armed" | "due" | "paused";
  due_in_ns: number | null;
  every_ns: number | null;
  /** One timer stands for all of an actor's durable ones. */
  durable_count: number;
  next_durable: string | null;
}

export interface Shown {
  module: string;
  section: string;
  name: string;
  value: string;
  /** An id that the name or the value has. */
  actor?: string | null;
  client?: string | null;
}

export interface Linked {
  client: string | null;
  links: { name: string; actor: string }[];
}

export interface ActorDetail extends Times, Linked {
  route: "none" | "per_client" | "service" | "bound";
  starts_again: boolean;
  /** Null unless it is persistent. */
  key: string | null;
  actor: Actor;
  parked: number;
  mail: Mail[];
  mail_is_partial: boolean;
  wait: Wait | null;
  timer_total: number;
  timers: Timer[];
  shown: Shown[];
}

export interface Label {
  module: string;
  label: string | null;
  timers: number;
  started: number;
  fired: number;
}

export interface Bucket {
  max_ns: number;
  count: number;
}

export interface CoreTimers {
  index: number;
  timers_missed: number;
  label_total: number;
  labels: Label[];
  timer_lateness: Bucket[];
}

export interface Timers extends Times {
  cores: CoreTimers[];
}

export interface WheelLevel {
  slot_ns: number;
  /** From the present slot on; none for an empty level. */
  slots: number[];
}

export interface Wheel {
  index: number;
  levels: WheelLevel[];
  due: Record<"second" | "minute" | "hour" | "day" | "later" | "paused", number>;
}

export interface Upcoming extends Listing {
  cores: Wheel[];
  timers: Timer[];
}

export interface Client extends OnNode {
  id: string;
  core: number;
  address: string | null;
  connection: "tcp" | "websocket" | "away";
  resume_within_ns: number | null;
  account: string | null;
  display_name: string | null;
  open_requests: number;
  unhandled_bytes: number;
  unsent_bytes: number;
  is_paused: boolean;
  is_encrypted: boolean;
  actors: string[];
  actor_types: string[];
}

export interface ClientDetail extends Times {
  client: Client;
}

export interface Clients extends Listing {
  clients: Client[];
}

export interface Zone extends OnNode {
  id: string;
  core: number;
  name: string | null;
  display_name: string | null;
  half_size: number;
  players: number;
  monsters: number;
  awake: number;
}

export interface Zones extends Listing {
  zones: Zone[];
}

export interface MapUnit {
  id: string;
  x: number;
  y: number;
  kind: "player" | "monster";
  state: string;
  is_awake: boolean;
}

export interface ZoneMap extends Times {
  zone: Zone;
  is_partial: boolean;
  units: MapUnit[];
  path: Point[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Level {
  kind: "walls" | "map" | "mesh";
  summary: string;
  x0: number;
  y0: number;
  x1: number;
  y1: number;
}

export interface Outline {
  /** The x and y of each corner. */
  points: number[];
  height: number;
  is_see_through: boolean;
}

export interface ZoneLevel {
  zone: Zone;
  level: Level | null;
  outlines: Outline[];
  is_partial: boolean;
}
