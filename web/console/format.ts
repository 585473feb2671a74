// Numbers and times as the page writes them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export const formatCount = (value: number | null) => (value === null ? "–" : whole.format(value));
export const formatCompact = (value: number | null) =>
  value === null ? "–" : compact.format(Math.round(value));
export const formatClock = (unixSeconds: number) => clock.format(unixSeconds * 1000);

/** The two largest units, such as "3 h 12 min". */
export function formatDuration(duration: number): string {
  const seconds = Math.max(0, Math.floor(duration));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  if (minutes > 0) return `${minutes} min ${seconds % 60} s`;
  return `${seconds} s`;
}
