// The line across the top. A notice that is held comes before one that is flashed.
import { byId } from "./elements";

const FLASH_MS = 2500;

let held = "";
let flashTimer: number | undefined;

function show(flashed: string): void {
  const element = byId("notice", HTMLElement);
  element.textContent = held || flashed;
  element.className = held ? "held" : "";
}

/** Until the next call. "" ends it. */
export function holdNotice(text: string): void {
  held = text;
  show("");
}

export function flashNotice(text: string): void {
  clearTimeout(flashTimer);
  flashTimer = setTimeout(() => show(""), FLASH_MS);
  show(text);
}
