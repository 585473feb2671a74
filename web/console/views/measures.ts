// What the overview charts, and how each measure is written and added up.
import {
  type Format,
  formatBytes,
  formatCompact,
  formatCount,
  formatNanos,
  formatShare,
} from "../format";
import type { Measure } from "../history";
import type { Axis } from "../parts/chart";

const powers = (base: number, count: number) => Array.from({ length: count }, (_, n) => base ** n);
const DECIMAL_STEPS = powers(10, 13).flatMap((step) => [step, 2 * step, 5 * step]);

const COUNT: Axis = { format: formatCompact, steps: DECIMAL_STEPS, least: 4 };
const TIME: Axis = { format: formatNanos, steps: DECIMAL_STEPS, least: 100_000 };
const SIZE: Axis = { format: formatBytes, steps: powers(2, 44), least: 4096 };
const SHARE: Axis = { format: formatShare, steps: [0.01, 0.02, 0.05, 0.1, 0.25, 0.5], least: 0.04 };

export interface Charted {
  measure: Measure;
  title: string;
  about?: string;
  axis: Axis;
  format: Format;
  across: "sum" | "mean" | "max";
}

const count = { axis: COUNT, format: formatCount, across: "sum" } as const;
const time = { axis: TIME, format: formatNanos, across: "max" } as const;

export const CHARTS: Charted[] = [
  { measure: "busy", title: "Busy", axis: SHARE, format: formatShare, across: "mean" },
  { measure: "step_p99_ns", title: "Step time, p99", ...time },
  { measure: "messages_per_second", title: "Messages a second", ...count },
  { measure: "mailbox_depth", title: "Mailbox depth", ...count },
  { measure: "timers", title: "Timers", ...count },
  { measure: "lateness_p99_ns", title: "Timer lateness, p99", ...time },
  { measure: "actors", title: "Actors", ...count },
  { measure: "clients", title: "Clients", ...count },
  {
    measure: "memory_bytes",
    title: "Runtime memory",
    about:
      "In actors, messages, timers and clients. The process also has code, caches, Lua and what modules allocate.",
    axis: SIZE,
    format: formatBytes,
    across: "sum",
  },
];

export const LUA_CHART: Charted = {
  measure: "lua_bytes",
  title: "Lua heap",
  axis: SIZE,
  format: formatBytes,
  across: "sum",
};
