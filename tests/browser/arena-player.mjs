// Serves the arena through a relay that can fail, and plays its page as a person would.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { Relay } from "../client/relay.mjs";
import { arenaWith } from "../e2e/support/arena.mjs";
import { launchChromium } from "./chromium.mjs";
import { button } from "./reader.mjs";
import { serve } from "./yard.mjs";

export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
export const SIDEWAYS = { width: 667, height: 375 };
const LAPTOP = { viewport: { width: 960, height: 600 } };

let browser;

export function describeArena(name, tests) {
  describe(name, { timeout: 100_000 }, () => {
    before(async () => {
      browser = await launchChromium();
    });
    after(() => browser.close());
    tests();
  });
}

/** The demo, or with `changes`, as `arenaWith` takes them, a copy. */
export async function serveArena(t, changes) {
  const server = changes
    ? await serve(t, "run", { flags: [arenaWith(t, changes)] })
    : await serve(t, "demo", { flags: ["--bots", "0"] });
  return { server, relay: await Relay.start(t, Number(server.game.split(":")[1])) };
}

/** The test fails if the page throws, breaks its own policy, or asks another server. */
export async function openDoor(t, relay, device = LAPTOP) {
  const page = await browser.newPage(device);
  page.setDefaultTimeout(20_000);
  const origin = `http://127.0.0.1:${relay.port}`;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
  page.on("console", (line) => /Content.Security/.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  // With no GPU, 60 frames a second would take a whole core.
  await page.addInitScript(() => {
    globalThis.requestAnimationFrame = (draw) => setTimeout(draw, 40);
  });
  await page.goto(origin);
  return page;
}

export async function join(t, relay, name, device) {
  const page = await openDoor(t, relay, device);
  await logIn(page, name);
  await shows(page, "You", "100 / 100");
  return page;
}

export async function logIn(page, name) {
  await page.getByLabel("Your name").fill(name);
  await button(page, "Join").click();
}

export const part = (page, label) => page.getByLabel(label, { exact: true });
export const shows = (page, label, hasText) => part(page, label).filter({ hasText }).waitFor();

/** A flashed notice is gone in a moment, so the page keeps them all for the test to wait on. */
export async function recordNotices(page) {
  await page.getByRole("status", { includeHidden: true }).evaluate((notice) => {
    globalThis.notices = [];
    const observer = new MutationObserver(() => globalThis.notices.push(notice.textContent));
    observer.observe(notice, { childList: true, characterData: true, subtree: true });
  });
  const all = () => page.evaluate(() => globalThis.notices);
  const flashes = (wanted) =>
    page
      .waitForFunction((text) => globalThis.notices.some((each) => each.includes(text)), wanted)
      .catch(async () => assert.fail(`no "${wanted}" among ${await all()}`));
  return Object.assign(flashes, { all });
}

export async function say(page, line) {
  await part(page, "Say").fill(line);
  await part(page, "Say").press("Enter");
}

export async function placeOf(page) {
  const [, x, y] = (await part(page, "Place").textContent()).match(/(-?\d+), (-?\d+)$/);
  return { x: Number(x), y: Number(y) };
}

/** Where a place in the zone is on the screen, to within half a length. */
export async function onScreen(page, { x, y }) {
  const [own, { width, height }] = [await placeOf(page), page.viewportSize()];
  const zoom = Math.max(Math.hypot(width, height) / 52, 22);
  return { x: width / 2 + (x - own.x) * zoom, y: height / 2 + (y - own.y) * zoom };
}

/** Rats that one frost kills, each of which drops one of `items` near the entrance. */
export const ratsWith = (items, count) => ({
  "tables/camps.csv": () => `name,zone,x,y,monster,count\nnest,meadow,0,0,rat,${count}\n`,
  "tables/drops.csv": () => `monster,percent,items\nrat,100,${items}\n`,
  "tables/monsters.csv": () => "name,hp,damage,speed,respawn_ms\nrat,1,0,0,999999\n",
});

/** Kills those rats, and walks onto what they drop. */
export async function lootRats(page) {
  await button(page, "frost").click();
  await shows(page, "You", /[1-9]\d* slain today/);
  const { x, y } = await onScreen(page, { x: 0, y: 0 });
  await page.mouse.click(x, y);
}

export const itemsIn = (page, label) => part(page, label).getByRole("button");

/** Every button and box is whole on the screen, and nothing lies over its middle. */
export async function assertFits(scope) {
  const misplaced = await scope.locator("button, input, select, canvas").evaluateAll((all) =>
    all
      .filter((each) => {
        const { left, top, right, bottom } = each.getBoundingClientRect();
        const over = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
        return !isInside || !(each.contains(over) || each.tagName === "CANVAS");
      })
      .map((each) => each.ariaLabel ?? each.textContent),
  );
  assert.deepEqual(misplaced, []);
}
