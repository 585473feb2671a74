// Which of the style sheet's colours a core is drawn in.

/** With more cores than this, colours could not be told apart, so all share the first. */
const SERIES_COLOURS = 8;

export interface Focus {
  cores: number;
  /** The core that the reader has singled out. */
  chosen: number | null;
}

/** The name of a CSS property. */
export function coreColour(core: number, { cores, chosen }: Focus): string {
  if (chosen !== null && core !== chosen) return "--series-muted";
  if (cores <= SERIES_COLOURS) return `--series-${core}`;
  return core === chosen ? "--series-0" : "--series-crowd";
}
