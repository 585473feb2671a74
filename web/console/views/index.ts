// Which view each path names.
import type { FunctionComponent } from "preact";
import type { Status } from "../api/server";
import type { Route } from "../route";
import { ActorView } from "./actor";
import { ActorsView } from "./actors";
import { ClientsView } from "./clients";
import { KeysView } from "./keys";
import { LuaErrorsView } from "./lua-errors";
import { ModulesView } from "./modules";
import { NodesView } from "./nodes";
import { OpcodesView } from "./opcodes";
import { Overview } from "./overview";
import { SavedView } from "./saved";
import { SavedStateView } from "./saved-state";
import { SlowStepsView } from "./slow-steps";
import { TimersView } from "./timers";
import { ZonesView, ZoneView } from "./zones";

export interface ViewProps {
  status: Status;
  query: Route["query"];
  /** Empty, except on the page of one actor or zone. */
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
  { path: "actors", title: "Actors", list: ActorsView, one: ActorView },
  { path: "saved", title: "Saved state", list: SavedView, keyed: SavedStateView },
  { path: "keys", title: "Keys", list: KeysView },
  { path: "timers", title: "Timers", list: TimersView },
  { path: "opcodes", title: "Opcodes", list: OpcodesView },
  { path: "modules", title: "Modules", list: ModulesView },
  { path: "clients", title: "Clients", list: ClientsView },
  { path: "zones", title: "Zones", list: ZonesView, one: ZoneView },
  { path: "slow-steps", title: "Slow steps", list: SlowStepsView },
  { path: "lua-errors", title: "Lua errors", list: LuaErrorsView, needs: "lua_heap_bytes" },
];

/** An id goes into the paths of requests, so it may only be digits. */
export function findView(path: string) {
  const [, name, id = "", state] = /^([a-z-]*)(?:\/(\d+)|\/(state))?$/.exec(path) ?? [];
  const view = VIEWS.find((each) => each.path === name);
  return { view, Page: view?.[state ? "keyed" : id ? "one" : "list"], id };
}
