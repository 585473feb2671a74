// Which view each path names.
import type { FunctionComponent } from "preact";
import type { Status } from "../api/server";
import type { Route } from "../route";
import { ActorView } from "./actor";
import { ActorsView } from "./actors";
import { ClientView } from "./client";
import { ClientsView } from "./clients";
import { FindView } from "./find";
import { KeysView } from "./keys";
import { LuaErrorsView } from "./lua-errors";
import { ModulesView } from "./modules";
import { NodesView } from "./nodes";
import { ofOneRun } from "./one-run";
import { OpcodesView } from "./opcodes";
import { Overview } from "./overview";
import { SavedView } from "./saved";
import { SavedStateView } from "./saved-state";
import { SlowStepsView } from "./slow-steps";
import { TimerView } from "./timer";
import { TimersView } from "./timers";
import { ZonesView, ZoneView } from "./zones";

export interface ViewProps {
  status: Status;
  query: Route["query"];
  /** Empty, except on the page of one actor, client, timer or zone. */
  id: string;
}

export interface View {
  path: string;
  title: string;
  list: FunctionComponent<ViewProps>;
  one?: FunctionComponent<ViewProps>;
  /** At PATH/state, for a thing that has a key in the query in place of an id. */
  keyed?: FunctionComponent<ViewProps>;
  /** What the status must have, for the view to be offered. */
  needs?: keyof Status;
}

export const VIEWS: View[] = [
  { path: "", title: "Overview", list: Overview },
  { path: "nodes", title: "Nodes", list: NodesView, needs: "node" },
  { path: "actors", title: "Actors", list: ActorsView, one: ofOneRun(ActorView, "actors") },
  { path: "saved", title: "Saved state", list: SavedView, keyed: SavedStateView },
  { path: "keys", title: "Keys", list: KeysView },
  { path: "timers", title: "Timers", list: TimersView, one: ofOneRun(TimerView) },
  { path: "opcodes", title: "Opcodes", list: OpcodesView },
  { path: "modules", title: "Modules", list: ModulesView },
  { path: "clients", title: "Clients", list: ClientsView, one: ofOneRun(ClientView, "clients") },
  { path: "zones", title: "Zones", list: ZonesView, one: ofOneRun(ZoneView, "actors") },
  { path: "slow-steps", title: "Slow steps", list: SlowStepsView },
  { path: "lua-errors", title: "Lua errors", list: LuaErrorsView, needs: "lua_heap_bytes" },
];

/** The box above the list of views leads here. */
const FIND: View = { path: "find", title: "Look up", list: FindView };

/** An id goes into the paths of requests, so it may only be digits. */
export function findView(path: string) {
  const [, name, id = "", state] = /^([a-z-]*)(?:\/(\d+)|\/(state))?$/.exec(path) ?? [];
  const view = [...VIEWS, FIND].find((each) => each.path === name);
  return { view, Page: view?.[state ? "keyed" : id ? "one" : "list"], id };
}
