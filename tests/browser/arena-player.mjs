// Serves the arena through a relay that can fail, and plays its page as a person would.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { Relay } from "../client/relay.mjs";
import { arenaWith } from "../e2e/support/arena.mjs";
import { folderWith } from "../e2e/support/command.mjs";
import { until } from "../e2e/support/wait.mjs";
import { launchChromium } from "./chromium.mjs";
import { button } from "./reader.mjs";
import { serve } from "./yard.mjs";

export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
export const SIDEWAYS = { width: 667, height: 375 };
export const PASSWORD = "correct horse";
export const LAPTOP = { viewport: { width: 960, height: 600 } };

const SUITE_MS = 360_000;

let browser;
/** By device. A tab takes longer to start than most tests take to run, so it serves the next too. */
const spareTabs = new Map();

export function describeArena(name, tests) {
  describe(name, { timeout: SUITE_MS }, () => {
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
    ? await serve(t, "run", { flags: [arenaWith(t, changes)], lifetimeMs: SUITE_MS })
    : await serve(t, "demo", { flags: ["--bots", "0"] });
  return { server, relay: await Relay.start(t, Number(server.game.split(":")[1])) };
}

/** The change that adds a module with this source. */
export function withLua(t, source) {
  const path = `${folderWith(t, { "extra.lua": source })}/extra.lua`;
  return { "arena.json": (text) => text.replace('"arena_page"', `"arena_page", "${path}"`) };
}

/** With no GPU, painting takes most of a test's time, so only a device that `isPainted` has any. */
function spareTheCore(isPainted) {
  globalThis.requestAnimationFrame = (draw) => setTimeout(draw, 30);
  if (isPainted) return;
  for (const name of [
    "fill",
    "fillRect",
    "fillText",
    "stroke",
    "strokeRect",
    "strokeText",
    "drawImage",
  ])
    CanvasRenderingContext2D.prototype[name] = () => {};
}

async function newTab({ isPainted, ...device }) {
  const page = await browser.newPage(device);
  page.setDefaultTimeout(20_000);
  await page.addInitScript(spareTheCore, isPainted);
  return page;
}

/** The test fails if the page throws, breaks its own policy, or asks another server. */
export async function openDoor(t, relay, device = LAPTOP) {
  const page = spareTabs.get(device) ?? (await newTab(device));
  spareTabs.delete(device);
  const origin = `http://127.0.0.1:${relay.port}`;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
  page.on("console", (line) => /Content.Security/.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    for (const event of ["pageerror", "request", "console"]) page.removeAllListeners(event);
    spareTabs.set(device, page);
    assert.deepEqual(faults, []);
  });
  await page.goto(origin);
  return page;
}

export async function join(t, relay, name, device) {
  const page = await openDoor(t, relay, device);
  await enter(page, "Register", name);
  await shows(page, "You", "100 / 100");
  return page;
}

/** Gives a name and a password, and presses the button `how`. */
export async function enter(page, how, name, password = PASSWORD) {
  await part(page, "Your name").fill(name);
  await part(page, "Password").fill(password);
  await button(page, how).click();
}

export async function openMenu(page, tab) {
  if (!(await page.getByRole("dialog").isVisible())) await button(page, "Menu").click();
  await button(page, tab).click();
}

/** Looks a player up, and presses one of the buttons on its page. */
export async function dealWith(page, name, how) {
  await openMenu(page, "People");
  await part(page, "A player's name").fill(name);
  await button(page, "Find").click();
  await button(page, how).click();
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

/** No monsters, and buffs that outlast a test on a busy machine. */
export const PEACE = {
  "tables/camps.csv": () => "name,zone,x,y,monster\n",
  "tables/buffs.csv": (text) => text.replace(/^(rage|ward),\d+/gm, "$1,600000"),
};

/** Rats that one frost kills, each of which drops one of `items` near the entrance. */
export const ratsWith = (items, count) => ({
  "tables/camps.csv": () => `name,zone,x,y,monster,count\nnest,meadow,0,0,rat,${count}\n`,
  "tables/drops.csv": () => `monster,percent,items\nrat,100,${items}\n`,
  "tables/monsters.csv": () =>
    "name,hp,damage,speed,wander_radius,respawn_ms\nrat,1,0,0,0,999999\n",
});

/** What they drop is scattered, and all of it is underfoot from one of these. */
const ROUND = [0.7, -0.7].flatMap((x) => [0.7, -0.7].map((y) => ({ x, y })));
const STRIDE_MS = 500;

/** Kills those rats, and walks over what they drop until the bag has `count` items. */
export async function lootRats(page, count) {
  await button(page, "frost").click();
  await shows(page, "You", /[1-9]\d* slain today/);
  let [strides, nextAt] = [0, 0];
  await until(`${count} items`, async () => {
    if ((await itemsIn(page, "Bag").count()) >= count) return true;
    if (Date.now() < nextAt) return false;
    const { x, y } = await onScreen(page, ROUND[strides++ % ROUND.length]);
    await page.mouse.click(x, y);
    nextAt = Date.now() + STRIDE_MS;
    return false;
  });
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
