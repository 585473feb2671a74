// Numbers, times and names as the page writes them.
import type { Member } from "./api/nodes";
import type { Code, OnNode } from "./api/server";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const instant = new Intl.DateTimeFormat("en", {
  dateStyle: "medium",
  timeStyle: "medium",
  hourCycle: "h23",
});

export const UNKNOWN = "–";

export type Format = (value: number | null) => string;

const orUnknown =
  (format: (value: number) => string): Format =>
  (value) =>
    value === null ? UNKNOWN : format(value);

function inUnits(value: number, step: number, units: string[]): string {
  let power = 0;
  while (power < units.length - 1 && value >= 999.5 * step ** power) power++;
  return `${short.format(value / step ** power)} ${units[power]}`;
}

/** The two largest units, such as "3 h 12 min". */
export function formatSeconds(duration: number): string {
  const seconds = Math.max(0, Math.floor(duration));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  if (minutes > 0) return `${minutes} min ${seconds % 60} s`;
  return `${seconds} s`;
}

export const formatCount = orUnknown(whole.format);
export const formatCompact = orUnknown(compact.format);
export const formatRate = orUnknown((rate) => (rate < 10 ? rate.toFixed(1) : whole.format(rate)));
export const formatShare = orUnknown((share) => `${Number((share * 100).toFixed(1))}%`);
export const formatBytes = orUnknown((size) => inUnits(size, 1024, ["B", "KiB", "MiB", "GiB"]));
export const formatNanos = orUnknown((nanos) => {
  if (nanos === 0) return "0";
  return nanos < 60e9 ? inUnits(nanos, 1000, ["ns", "µs", "ms", "s"]) : formatSeconds(nanos / 1e9);
});
export const formatClock = (unixSeconds: number) => clock.format(unixSeconds * 1000);
export const formatInstant = (unixMs: number) => instant.format(unixMs);

export const plural = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** How much of a listing is on the page. */
export const formatShown = (shown: number, total: number, noun: string) =>
  shown < total ? `The first ${formatCount(shown)} of ${plural(total, noun)}` : plural(total, noun);

export const formatNode = ({ node, node_name }: OnNode) =>
  node_name ? `${node_name} (${node})` : `node ${node}`;

export const formatMember = ({ number, name }: Member) =>
  formatNode({ node: number, node_name: name });

export const formatOpcode = ({ opcode, method }: Pick<Code, "opcode" | "method">) =>
  method === null ? String(opcode ?? UNKNOWN) : `${method} (${opcode})`;

export function formatHandler(code: Pick<Code, "opcode" | "method" | "hook">): string {
  if (code.hook !== null || code.opcode === null) return code.hook ?? "other";
  return code.method === null ? `opcode ${code.opcode}` : formatOpcode(code);
}
