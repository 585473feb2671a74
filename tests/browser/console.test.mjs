// The console's page as a reader sees it, against real servers.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startServer } from "../console/server.mjs";
import { launchChromium } from "./chromium.mjs";

const CHARTS = ["Actors", "Messages a second", "Mailbox depth", "Timers"];
const POSITIVE = /^[1-9][\d,]*$/;

let browser;

async function serve(t, command, options) {
  const server = await startServer(command, options);
  t.after(server.stop);
  return server;
}

/** The test fails if the page throws, breaks its security policy or asks another server. */
async function open(t, server, options) {
  const page = await browser.newPage({ locale: "en-US", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== server.admin) faults.push(request.url());
  });
  page.on("console", (line) => {
    if (line.text().includes("Content Security Policy")) faults.push(line.text());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(server.admin);
  await says(page, "status", "Live");
  return page;
}

const says = (page, role, hasText) => page.getByRole(role).filter({ hasText }).waitFor();
const card = (page, name) => page.getByRole("region", { name, exact: true });
const shows = (page, name, hasText) => card(page, name).locator("strong", { hasText }).waitFor();
const fact = (page, name) => page.locator(`dt:text-is("${name}") + dd`).textContent();

/** Waits until a chart has pixels of the colour that the style sheet now has for `property`. */
async function draws(page, name, property) {
  const hasColour = ([label, variable]) => {
    const canvas = document.querySelector(`[aria-label="${label}"] canvas`);
    const wanted = getComputedStyle(canvas).getPropertyValue(variable).trim();
    const channels = wanted.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16));
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const matches = (at) => channels.every((value, i) => Math.abs(data[at + i] - value) < 4);
    return data.some((_, at) => at % 4 === 0 && matches(at));
  };
  while (!(await page.evaluate(hasColour, [name, property]))) {
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
}

describe("the page", { timeout: 100_000 }, () => {
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  test("charts a demo live, in light and dark, and picks out a core", async (t) => {
    const server = await serve(t, "demo");
    const page = await open(t, server, { colorScheme: "light" });
    assert.equal(await fact(page, "Back end"), server.backend);
    assert.equal(await fact(page, "Game"), server.game);
    await shows(page, "Actors", POSITIVE);
    await shows(page, "Messages a second", POSITIVE);
    for (const name of CHARTS) await draws(page, name, "--series-1");

    await page.emulateMedia({ colorScheme: "dark" });
    await draws(page, "Actors", "--series-1");

    await page.getByRole("button", { name: "Core 0" }).press("Enter");
    await page.getByRole("button", { name: "Core 0", pressed: true }).waitFor();
    for (const name of CHARTS) await draws(page, name, "--series-0");

    await card(page, "Timers").locator(".u-over").hover();
    await card(page, "Actors")
      .getByText(/^at \d\d:\d\d:\d\d$/)
      .waitFor();
  });

  test("admits when the server hangs or has gone, and follows it through a restart", async (t) => {
    const first = await serve(t, "demo");
    const page = await open(t, first);
    await shows(page, "Messages a second", POSITIVE);
    await page.getByRole("button", { name: "Core 1" }).click();

    first.child.kill("SIGSTOP");
    await says(page, "alert", "is not answering");
    await says(page, "status", "Offline");
    await page.getByText("These figures are from").waitFor();

    await first.stop();
    await says(page, "alert", "can’t be reached");

    await serve(t, "run", { cores: 1, port: first.port, flags: ["--module", "echo"] });
    await says(page, "alert", "restarted");
    await says(page, "status", "Live");
    await shows(page, "Messages a second", /^0$/);
    await draws(page, "Actors", "--series-0");
    assert.equal(await page.getByRole("button").count(), 1);
  });

  test("fits 64 cores on a phone", async (t) => {
    const flags = ["--module", "echo", "--backend", "epoll"];
    const server = await serve(t, "run", { cores: 64, flags });
    const page = await open(t, server, { viewport: { width: 360, height: 740 } });
    await page.getByRole("button", { name: "Core 63" }).click();
    await card(page, "Timers").getByText("0 on core 63").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
});
