// Where the reader is on a view: how far it and its tables are scrolled, and what has the focus.

export interface Place {
  top: number;
  tables: { top: number; left: number }[];
  focus: { likeness: string; among: number } | null;
}

/** A view's rows come from the server, so its place may not exist for a while. */
const PATIENCE_MS = 20_000;
const READER_EVENTS = ["wheel", "touchstart", "pointerdown", "keydown"];
const CONTROLS = "a[href], button, input, select, textarea";

const tables = () => [...document.querySelectorAll("main .scroller")];

/** A link's text may have changed meanwhile, but not where it leads. */
function likenessOf(control: Element): string {
  const label = (control as HTMLInputElement).labels?.[0]?.textContent;
  const name = control.getAttribute("href") ?? control.ariaLabel ?? label ?? control.textContent;
  return `${control.namespaceURI} ${control.tagName} ${name}`;
}

const controlsLike = (likeness: string) =>
  [...document.querySelectorAll<HTMLElement>(CONTROLS)].filter(
    (each) => likenessOf(each) === likeness,
  );

/** Not every browser gives the focus to a link that is clicked. */
let lastUsed: HTMLElement | null = null;
for (const type of ["focusin", "click"]) {
  const note = ({ target }: Event) => {
    lastUsed = (target as Element).closest?.(CONTROLS) ?? null;
  };
  addEventListener(type, note, { capture: true });
}

/** That of a view which is still on its way back to it. */
let pending: { place: Place; giveUp: () => void } | null = null;

export function readPlace(): Place {
  if (pending) return pending.place;
  const likeness = lastUsed?.isConnected && likenessOf(lastUsed);
  return {
    top: scrollY,
    tables: tables().map((table) => ({ top: table.scrollTop, left: table.scrollLeft })),
    focus: likeness
      ? { likeness, among: controlsLike(likeness).indexOf(lastUsed as HTMLElement) }
      : null,
  };
}

/** Returns whether all of it was there. */
function tryPlace({ top, tables: scrolls, focus }: Place): boolean {
  const found = tables();
  for (const [index, scroll] of scrolls.entries()) found[index]?.scrollTo(scroll);
  scrollTo(0, top);
  const alike = focus ? controlsLike(focus.likeness) : [];
  const control = focus && (alike[focus.among] ?? alike[0]);
  control?.focus({ preventScroll: true });
  const isThere = found.length >= scrolls.length && Math.abs(scrollY - top) < 1;
  return isThere && (!focus || Boolean(control));
}

/** With none, the keyboard starts at the top of what is new, as after loading a page. */
export function goToPlace(main: HTMLElement, place: Place | undefined) {
  pending?.giveUp();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (!place || tryPlace(place)) return;

  const changes = new MutationObserver(() => tryPlace(place) && giveUp());
  const timer = setTimeout(giveUp, PATIENCE_MS);
  function giveUp() {
    pending = null;
    changes.disconnect();
    clearTimeout(timer);
    for (const type of READER_EVENTS) removeEventListener(type, giveUp);
  }
  pending = { place, giveUp };
  changes.observe(main, { childList: true, subtree: true });
  for (const type of READER_EVENTS) addEventListener(type, giveUp, { passive: true });
}
