// Each view of the console's page, against real servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  card,
  describeInBrowser,
  draws,
  figure,
  leads,
  link,
  open,
  row,
  says,
} from "./reader.mjs";
import { MARKUP, OP_DIG, OP_REFUSE, OP_STALL, send, serve, serveYard } from "./yard.mjs";

const POSITIVE = /^[1-9][\d,]*$/;
const PHONE = { viewport: { width: 360, height: 740 } };

describeInBrowser("the views", () => {
  test("the overview charts a demo, in light and dark, and picks out a core", async (t) => {
    const server = await serve(t, "demo");
    const page = await open(t, server, "", { colorScheme: "light" });
    await says(page, "status", "Live");
    await figure(page, "Game", server.game);
    await card(page, "Messages a second").locator("strong", { hasText: POSITIVE }).waitFor();
    for (const name of ["Busy", "Clients", "Runtime memory"]) await draws(page, name, "--series-1");

    await page.emulateMedia({ colorScheme: "dark" });
    await draws(page, "Actors", "--series-1");

    await button(page, "Core 0").press("Enter");
    await draws(page, "Actors", "--series-0");
    await page.reload();
    await page.getByRole("button", { name: "Core 0", pressed: true }).waitFor();

    await card(page, "Timers").locator(".u-over").hover();
    await card(page, "Actors")
      .getByText(/^at \d\d:\d\d:\d\d$/)
      .waitFor();
  });

  test("actors are sorted and filtered, and the URL keeps both", async (t) => {
    const page = await open(t, await serveYard(t), "actors");
    await button(page, "Type").press("Enter");
    await leads(page, "post office");
    await page.getByLabel("Search").fill("hero");
    await page.getByText("1 actor", { exact: true }).waitFor();

    await page.reload();
    await leads(page, "hero");
    assert.equal(await page.locator("[aria-sort=ascending]").textContent(), "Type");
    await page.getByLabel("Min. depth").fill("500");
    await page.getByText("No actor matches.").waitFor();
  });

  test("timers show their wheel, totals and lateness, and count down", async (t) => {
    const page = await open(t, await serveYard(t), "timers");
    await figure(card(page, "Due"), "Within a day", POSITIVE);
    await page
      .getByRole("img", { name: /^Level 0: [1-9]/ })
      .first()
      .waitFor();
    await figure(card(page, "Lateness"), "p99", /\d [nµm]?s$/);
    await row(card(page, "By label"), "curfew").waitFor();
    await row(card(page, "By module"), "yard")
      .getByRole("cell", { name: "3", exact: true })
      .first()
      .waitFor();

    const next = card(page, "Next timers");
    await next.getByLabel("Search").fill("onerror");
    await leads(next, MARKUP);
    // With no more answers, only the page's own clock can move the countdown.
    await page.route("**/timers/upcoming*", () => {});
    await page.waitForRequest("**/timers/upcoming*");
    const countdown = next.locator(".countdown");
    const first = await countdown.textContent();
    await countdown.filter({ hasNotText: first }).waitFor();
    assert.ok(Number.parseFloat(await countdown.textContent()) < Number.parseFloat(first));

    await link(next, "yard").click();
    await says(page, "heading", "yard");
  });

  test("opcodes and modules show rates, errors and the modules' own metrics", async (t) => {
    const server = await serveYard(t);
    await send(t, server, OP_REFUSE);
    const page = await open(t, server, "opcodes?sort=errors");
    await leads(page, `opcode ${OP_REFUSE}`);
    // The yard chimes 20 times a second.
    const chimeRate = row(page, "opcode 5003").getByRole("cell").nth(3);
    await chimeRate.filter({ hasText: /^(19|20|21)$/ }).waitFor();

    await link(page, "Modules").click();
    await row(card(page, "Work"), "game").waitFor();
    await card(page, "yard")
      .getByText(/^\d+ \((19|20|21)\/s\)$/)
      .waitFor();
    await card(page, "yard").getByText("0 values").waitFor();
  });

  test("a zone's map shows who is awake, and leads to a unit's page", async (t) => {
    const page = await open(t, await serveYard(t), "zones");
    await link(page, "meadow").click();
    await figure(page, "Asleep", /^6$/);
    const map = card(page, "Map");
    await map.locator("svg .asleep").nth(5).waitFor();
    assert.equal(await map.locator("svg .awake").count(), 6);
    assert.equal(await map.locator("svg .player").count(), 1);

    await map.getByRole("button", { name: "player 1" }).click();
    await card(page, "Units").getByText("1 unit", { exact: true }).waitFor();
    await map.getByRole("button", { name: "idle, asleep 6" }).press("Enter");
    await leads(card(page, "Units"), "asleep");
    await map.locator("svg .asleep").last().click();
    await figure(card(page, "Unit"), "hp", "1000 of 1000");
    await card(page, "Stats").waitFor();

    await page.goBack();
    await map.getByRole("button", { name: "attack 6" }).click();
    await leads(card(page, "Units"), "attack");
    await card(page, "Units").getByRole("link").first().press("Enter");
    await card(page, "Threat").waitFor();
  });

  test("a zone's map shows its level, and the path of the unit that is chosen", async (t) => {
    const server = await serveYard(t);
    await send(t, server, OP_DIG);
    const page = await open(t, server, "zones");
    await link(page, "cellar").click();
    const map = card(page, "Map");
    await map.getByText("Its level is 2 walls").waitFor();
    const walls = await map.locator("svg .wall").getAttribute("d");
    assert.equal(walls, "M0 -4 1 -4 1 9 0 9zM5 -9 6 -9 6 3 5 3z");
    const show = card(page, "Units").getByRole("button", { name: /Show the path/ });
    await show.click();
    assert.equal((await map.locator("svg .way").getAttribute("points")).split(" ").length, 6);
    await show.click();
    await map.locator("svg .way").waitFor({ state: "detached" });
  });

  test("a slow step names the handler that used the time", async (t) => {
    const server = await serveYard(t);
    await send(t, server, OP_STALL, [2]);
    const page = await open(t, server, "slow-steps");
    const step = page.getByRole("region").filter({ hasText: `opcode ${OP_STALL}` });
    await says(step, "heading", /^[2-9]\d\d ms on core \d$/);
    await row(step, `opcode ${OP_STALL}`).getByRole("link").click();
    await says(page, "heading", "yard");
  });

  test("every view fits a phone", async (t) => {
    const page = await open(t, await serveYard(t), "", PHONE);
    await says(page, "status", "Live");
    for (const view of await page.getByRole("navigation").getByRole("link").all()) {
      await view.click();
      const title = await view.evaluate((element) => element.firstChild.textContent);
      await says(page, "heading", title);
      await page.locator("main .card").first().waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, title);
    }
  });

  test("one of 64 cores can be picked out", async (t) => {
    const flags = ["--module", "echo", "--backend", "epoll"];
    const page = await open(t, await serve(t, "run", { cores: 64, flags }), "", PHONE);
    await button(page, "Core 63").click();
    await card(page, "Timers").getByText("0 on core 63").waitFor();
  });
});
