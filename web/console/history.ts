// Turns the server's readings into a bounded series of samples, with gaps where nothing is known.
import type { Cores } from "./api";

export const HISTORY_SECONDS = 300;
const SAMPLES_MAX = 2 * HISTORY_SECONDS;

/** Readings further apart than this, as from a hidden tab, are not joined by a line. */
const GAP_SECONDS = 5;

export type Measure = "actors" | "message_rate" | "mailbox_depth" | "timers" | "clients";

/** One core's figures. The rate is null until there are two readings to compare. */
export type Figures = Record<Measure, number | null>;

export interface Sample {
  /** Unix seconds, on the browser's clock. */
  time: number;
  /** Empty in a gap. */
  cores: Figures[];
}

export interface History {
  samples: Sample[];
  /** The reading behind the last sample, unless the series has been broken since. */
  previous: Cores | null;
}

export const EMPTY_HISTORY: History = { samples: [], previous: null };

/** Rates use the server's clock, so a slow response does not bend them. */
function messageRate(reading: Cores, previous: Cores | null, index: number): number | null {
  const [before, after] = [previous?.cores[index], reading.cores[index]];
  if (!previous || !before || !after || reading.uptime_ms <= previous.uptime_ms) return null;
  return ((after.messages - before.messages) * 1000) / (reading.uptime_ms - previous.uptime_ms);
}

function sampleOf(reading: Cores, previous: Cores | null, time: number): Sample {
  const cores = reading.cores.map(({ index, actors, mailbox_depth, timers, clients }) => {
    const message_rate = messageRate(reading, previous, index);
    return { actors, message_rate, mailbox_depth, timers, clients };
  });
  return { time, cores };
}

export function interrupt(history: History): History {
  return { ...history, previous: null };
}

export function record(history: History, reading: Cores, time: number): History {
  // The upper bound keeps samples in order if the clock is set back.
  const kept = history.samples.filter(
    (old) => old.time > time - HISTORY_SECONDS && old.time < time,
  );
  const last = kept.at(-1);
  const continues =
    last &&
    time - last.time <= GAP_SECONDS &&
    history.previous?.started_unix_ms === reading.started_unix_ms;

  if (last && !continues) kept.push({ time: (last.time + time) / 2, cores: [] });
  kept.push(sampleOf(reading, continues ? history.previous : null, time));
  return { samples: kept.slice(-SAMPLES_MAX), previous: reading };
}

/** The sum over all cores, or null if any part of it is unknown. */
export function total(sample: Sample, measure: Measure): number | null {
  const values = sample.cores.map((core) => core[measure]);
  if (values.length === 0 || !values.every((value) => value !== null)) return null;
  return values.reduce((sum, value) => sum + value);
}
