// Follows the server's history of samples, with gaps where nothing is known.
import type { CoreSample, HistoryPage } from "./api/server";

export const HISTORY_SECONDS = 600;

/** Samples more than this many intervals apart are not joined by a line. */
const GAP_INTERVALS = 3;

export type Measure = keyof CoreSample;

export interface Sample {
  uptimeMs: number;
  /** Unix seconds, counted from the start, so that setting the clock can't reorder samples. */
  time: number;
  /** Empty in a gap. */
  cores: CoreSample[];
}

export interface History {
  startedMs: number;
  samples: Sample[];
}

function extend(known: Sample[], page: HistoryPage): Sample[] {
  const samples = [...known];
  const add = (uptimeMs: number, cores: CoreSample[]) =>
    samples.push({ uptimeMs, time: (page.started_unix_ms + uptimeMs) / 1000, cores });

  for (const { uptime_ms, cores } of page.samples) {
    const lastMs = samples.at(-1)?.uptimeMs ?? uptime_ms;
    if (uptime_ms - lastMs > GAP_INTERVALS * page.interval_ms) add(lastMs + page.interval_ms, []);
    add(uptime_ms, cores);
  }
  const oldestMs = (samples.at(-1)?.uptimeMs ?? 0) - HISTORY_SECONDS * 1000;
  return samples.filter((sample) => sample.uptimeMs >= oldestMs);
}

/** Reads pages until it has every sample since those in `known`. */
export async function catchUp(
  known: History | null,
  read: (sinceMs: number | undefined) => Promise<HistoryPage>,
): Promise<History> {
  const page = await read(known?.samples.at(-1)?.uptimeMs);
  // A time from an earlier run means nothing in this one, so the page may lack its beginning.
  if (known && known.startedMs !== page.started_unix_ms) return catchUp(null, read);
  const history = { startedMs: page.started_unix_ms, samples: extend(known?.samples ?? [], page) };
  return page.has_more && page.samples.length > 0 ? catchUp(history, read) : history;
}

/** One figure for all cores, or null in a gap. */
export function combine(sample: Sample, measure: Measure, how: "sum" | "mean" | "max") {
  const values = sample.cores.map((core) => core[measure]);
  if (values.length === 0) return null;
  if (how === "max") return Math.max(...values);
  return values.reduce((sum, value) => sum + value) / (how === "mean" ? values.length : 1);
}
