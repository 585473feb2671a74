// Opens the page, and finds things on it as a reader would: by their roles and their words.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { launchChromium } from "./chromium.mjs";

let browser;

/** A suite whose tests share one browser. */
export function describeInBrowser(name, tests) {
  describe(name, { timeout: 100_000 }, () => {
    before(async () => {
      browser = await launchChromium();
    });
    after(() => browser.close());
    tests();
  });
}

/** The test fails if the page throws, logs an error, runs markup or asks another server. */
export async function open(t, server, route = "", { prepare, isLocked, ...options } = {}) {
  const page = await browser.newPage({ locale: "en-US", ...options });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    const { origin, pathname } = new URL(request.url());
    const isKnown = origin === server.admin && /^\/($|assets\/|api\/v1\/)/.test(pathname);
    if (!isKnown || request.url().includes(server.token)) faults.push(request.url());
  });
  page.on("console", (line) => {
    // The browser itself logs each request that is refused or finds no server.
    const isRefusal = /status of (400|401|403|404|409|503)|net::ERR_/.test(line.text());
    if (line.type() === "error" && !isRefusal) faults.push(line.text());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await prepare?.(page);
  if (!isLocked) {
    await page.addInitScript(
      (token) => sessionStorage.setItem("tickyard-token", token),
      server.token,
    );
  }
  await page.goto(`${server.admin}/#/${route}`);
  return page;
}

export const says = (scope, role, hasText) =>
  scope.getByRole(role).filter({ hasText }).first().waitFor();
export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const row = (scope, hasText) => scope.getByRole("row").filter({ hasText });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const confirm = (page, verb) => button(page.getByRole("dialog"), verb).click();

/** Waits until the figure called `name` matches. */
export const figure = (scope, name, hasText) =>
  scope.locator(`dt:text-is("${name}") + dd`, { hasText }).waitFor();

/** Waits until the first row of a table, under its headings, matches. */
export const leads = (scope, hasText) =>
  scope.locator("tbody tr:first-child", { hasText }).waitFor();

/** Waits until a chart has pixels of the colour that the style sheet now has for `property`. */
export async function draws(page, name, property) {
  const hasColour = (canvas, variable) => {
    // A change of scheme or of core replaces the canvas.
    if (!canvas.isConnected) return false;
    const wanted = getComputedStyle(canvas).getPropertyValue(variable).trim();
    const channels = wanted.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16));
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const matches = (at) => channels.every((value, i) => Math.abs(data[at + i] - value) < 4);
    return data.some((_, at) => at % 4 === 0 && matches(at));
  };
  while (!(await card(page, name).locator("canvas").evaluate(hasColour, property))) {
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
}
