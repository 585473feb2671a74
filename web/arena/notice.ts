// A few words that show for a moment.

const FLASH_MS = 2500;

let latest = { text: "", until: 0 };

export function flash(text: string): void {
  latest = { text, until: performance.now() + FLASH_MS };
}

export function flashed(): string {
  return performance.now() < latest.until ? latest.text : "";
}
