// The responses about the server as a whole, as far as the page uses them. See docs/openapi.json.

export interface Times {
  started_unix_ms: number;
  uptime_ms: number;
}

/** Only a cluster gives these. */
export interface OnNode {
  node?: number;
  node_name?: string | null;
}

export interface Listing extends Times {
  /** Cores that did not answer in time, and so are left out. */
  unavailable: number[];
  total: number;
}

export interface Warning {
  kind: string;
  severity: "error" | "warning";
  message: string;
  core: number | null;
  actor: string | null;
}

export interface Listener {
  address: string;
  tls_cert: string | null;
}

export interface Status extends Times, OnNode {
  version: string;
  backend: string;
  game_address: string | null;
  console_address: string;
  listeners: Listener[];
  cores: number;
  memory_bytes: number;
  /** These are there only once Lua has run. */
  lua_heap_bytes?: number;
  lua_core_limit_bytes?: number;
  is_ready: boolean;
  log_level: string;
  warnings: Warning[];
  reloads_done: number;
}

export interface CoreSample {
  busy: number;
  step_p99_ns: number;
  step_max_ns: number;
  messages_per_second: number;
  mailbox_depth: number;
  actors: number;
  timers: number;
  clients: number;
  memory_bytes: number;
  lua_bytes: number;
  lua_collections: number;
  lateness_p99_ns: number;
}

export interface HistoryPage extends Times {
  interval_ms: number;
  has_more: boolean;
  samples: { uptime_ms: number; cores: CoreSample[] }[];
}

/** A handler or a hook. */
export interface Code {
  module: string;
  actor_type: string | null;
  opcode: number | null;
  method: string | null;
  hook: string | null;
}

export interface Work {
  calls: number;
  errors: number;
  time_ns: number;
}

export interface Opcodes extends Times {
  total: number;
  opcodes: (Code & Work & { from_client: boolean; awaits: boolean })[];
}

export interface ModuleMetric {
  name: string;
  help: string;
  kind: "counter" | "gauge" | "histogram";
  value: number;
  buckets: { max: number | null; count: number }[];
}

export interface Module extends Work {
  name: string;
  version: string | null;
  /** These two are null for a module that is linked into the program. */
  path: string | null;
  build: string | null;
  previous_build: string | null;
  loaded_unix_ms: number;
  reloads: number;
  older_builds: number;
  opcodes: { first: number; last: number }[];
  actor_types: string[];
  metrics: ModuleMetric[];
}

export interface LastReload {
  kind: "module" | "load" | "data" | "certificate";
  name: string;
  unix_ms: number;
  outcome: "done" | "partial" | "failed";
  fault: string | null;
}

export interface Modules extends Times {
  last_reloads: LastReload[];
  modules: Module[];
}

export interface LuaError {
  core: number;
  unix_ms: number;
  count: number;
  module: string;
  actor: string | null;
  actor_type: string | null;
  traceback: string;
}

export interface LuaErrors extends Listing {
  errors: LuaError[];
}

export interface SlowStep {
  core: number;
  unix_ms: number;
  duration_ns: number;
  input_ns: number;
  handlers_ns: number;
  output_ns: number;
  handlers: (Code & { actor: string | null; time_ns: number; is_exact: boolean })[];
}

export interface SlowSteps extends Times {
  unavailable: number[];
  threshold_ns: number;
  steps: SlowStep[];
}
