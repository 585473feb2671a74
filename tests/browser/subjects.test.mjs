// What the page calls actors, clients and timers, and that it acts on the very one that it shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  card,
  confirm,
  describeInBrowser,
  leads,
  link,
  open,
  row,
  says,
} from "./reader.mjs";
import { BELL, enter, MEDDLE, PHONE, serveTown, WIND } from "./town.mjs";
import { MARKUP } from "./yard.mjs";

const linkCalled = (scope, name) => scope.locator("li", { hasText: name }).getByRole("link");

async function lookUp(page, text) {
  await page.getByLabel("Look up").fill(text);
  await page.getByLabel("Look up").press("Enter");
  await says(page, "heading", `Matches for “${text}”`);
}

/** A headless browser never hides a tab. */
const setHidden = (page, isHidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);

/** Has the page poll now, and not in a second. */
const hurry = (page) => setHidden(page, false);

async function assertOnScreen(control) {
  const { x, width } = await control.boundingBox();
  const edge = await control.evaluate((it) => it.closest(".card").getBoundingClientRect().right);
  assert.ok(x >= 0 && x + width <= edge, `it ends at ${x + width}, and its card at ${edge}`);
}

describeInBrowser("the page's subjects", () => {
  test("a player is found by name, and leads to its client, actors, body and zone", async (t) => {
    const server = await serveTown(t);
    await enter(t, server, "k1", "Malice");
    await enter(t, server, "k2", "Alice");
    const page = await open(t, server);
    await lookUp(page, "alice");
    await leads(card(page, "Clients"), /^Alice.*k2/);
    await card(page, "Actors").getByText("6 actors").waitFor();

    await link(card(page, "Clients"), "Alice").click();
    await page.getByText("with the account k2").waitFor();
    await link(row(page, /^Alice\s*folk/), "Alice")
      .first()
      .click();
    await page.getByText("named “k2”, of type folk").waitFor();
    await linkCalled(card(page, "Links"), "body Alice").click();
    await link(card(page, "Buffs"), "Alice").waitFor();
    await link(card(page, "Unit"), "meadow").waitFor();
    await linkCalled(card(page, "Links"), "zone meadow").click();
    await link(card(page, "Units"), "Malice").waitFor();

    await lookUp(page, "Wolf");
    await card(page, "Actors").getByText("12 actors").waitFor();
    await link(page, "wolf").first().click();
    await link(card(page, "Threat"), "hero").waitFor();
    const sections = await page.locator(".columns").innerText();
    assert.doesNotMatch(sections, /\d{8}/, "an id is left bare");
  });

  test("clients are searched, show who they are, and are told from dropped ones", async (t) => {
    const server = await serveTown(t);
    const long = `${MARKUP}${"龙".repeat(20)}`;
    await enter(t, server, "k1", long);
    (await enter(t, server, "k2", "Bob")).socket.resetAndDestroy();
    const page = await open(t, server, "clients", PHONE);
    await row(page, "Bob").getByText("dropped").waitFor();
    await row(page, long).getByText("connected").waitFor();
    await assertOnScreen(button(page, `Disconnect ${long}`));
    assert.ok((await row(page, "Bob").boundingBox()).height < 50);

    await page.getByLabel("Find").fill("bo");
    await page.getByText("1 client", { exact: true }).waitFor();
    await link(page, "Bob").click();
    await page.getByText(/Its actors are kept for \d+ .* more/).waitFor();
    await link(row(page, /^Bob\s*guest/), "Bob")
      .first()
      .click();
    await linkCalled(card(page, "Links"), "client Bob").waitFor();
  });

  test("a description in Lua can't change what is saved", async (t) => {
    const server = await serveTown(t);
    await (await enter(t, server, "k1", "Ann")).call(MEDDLE);
    const [folk] = (await server.api("actors?type=folk")).actors;
    assert.deepEqual([folk.name, folk.display_name], ["k1", null]);
    const [error] = (await server.api("lua-errors")).errors;
    assert.match(error.traceback, /town\.lua:\d+: on_describe can't change self\.saved/);
    assert.match(JSON.stringify(await server.api("saved/state?type=folk&key=k1")), /"Ann"/);
  });

  test("neither a dialog nor a hidden tab outlasts its run of the server", async (t) => {
    const first = await serveTown(t);
    await enter(t, first, "k1", "Alice");
    const [alice] = (await first.api("clients")).clients;
    const [asking, hidden] = await Promise.all([
      open(t, first, "clients"),
      open(t, first, `actors/${alice.actors[0]}`),
    ]);
    await button(asking, "Disconnect Alice").click();
    await says(hidden, "heading", "Alice");
    await setHidden(hidden, true);

    const second = await first.restart();
    const bob = await enter(t, second, "k2", "Bob");
    const [heir] = (await second.api("clients")).clients;
    assert.deepEqual([heir.id, heir.actors], [alice.id, alice.actors]);
    await confirm(asking, "Disconnect");
    await asking.getByText("meant for another run of the server").waitFor();
    await bob.call(BELL, "still here");

    await hurry(hidden);
    await says(hidden, "alert", "This link is from another run");
    await says(hidden, "heading", "Alice");
    assert.equal(await hidden.getByRole("button", { name: /^Stop/ }).count(), 0);
    await hidden.reload();
    await button(hidden, "Show what has the id now").click();
    await says(hidden, "heading", "Bob");
  });

  test("stopping a service says what will come of it", async (t) => {
    const server = await serveTown(t);
    const client = await enter(t, server, "k1", "Ann");
    const page = await open(t, server, "find?q=tower");
    await link(page, "tower").click();
    await button(page, "Stop service tower").click();
    await says(page, "dialog", /nothing starts it again.*every request for it fails/);
    await confirm(page, "Stop service");
    await says(page, "alert", "This actor has stopped");
    assert.notEqual(await client.statusOf(BELL, "anyone?"), 0);
  });

  test("rows stay under the pointer, while others come, go and change above them", async (t) => {
    const server = await serveTown(t);
    const client = await enter(t, server, "k1", "Ann");
    await client.call(WIND, "2");
    const page = await open(t, server, "timers?q=tower", {
      viewport: { width: 1280, height: 2000 },
    });
    const cancel = button(page, "Cancel timer later");
    await cancel.hover();
    const before = await cancel.boundingBox();

    // These go first in the list, and make the card of labels above it longer.
    for (const label of "abcdefgh") await client.call(BELL, `a bell with a long label, ${label}`);
    await hurry(page);
    await page.getByText("Rows keep their places").waitFor();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    assert.deepEqual(await cancel.boundingBox(), before);
    await page.mouse.move(0, 0);
    await leads(card(page, "Next timers"), "a bell");

    await cancel.hover();
    await page.getByLabel("Search").fill("later");
    await leads(card(page, "Next timers"), "later");
    await hurry(page);
    assert.equal(await card(page, "Next timers").locator("tbody tr").count(), 1);
  });

  test("timers are counted, found by id, and offer only what can be done", async (t) => {
    const server = await serveTown(t);
    await (await enter(t, server, "k1", "Ann")).call(WIND, "5002");
    const { actor, timers } = await server.api("actors/find?q=tower");
    const page = await open(t, server, `actors/${actor.id}`, PHONE);
    await card(page, "Timers").getByText("The first 100 of 5,002 timers").waitFor();
    await leads(card(page, "Timers"), "first");
    await assertOnScreen(button(page, "Cancel timer first"));

    await lookUp(page, timers[0].id);
    await link(card(page, "Timers"), "first").click();
    await button(page, "Cancel timer first").click();
    await confirm(page, "Cancel timer");
    await page.getByText("This timer has ended").waitFor();

    await page.setViewportSize({ width: 1280, height: 720 });
    await link(page, "Timers").click();
    const next = card(page, "Next timers");
    await next.getByLabel("Search").fill("folk");
    await leads(next, /^rent and 1 more.*Ann.*durable$/);
    await next.getByText("1 timer", { exact: true }).waitFor();
    assert.equal(await next.getByRole("button").count(), 0);
    await next.getByLabel("Search").fill("buff");
    await leads(next, /^buff(59 min \d+ s|1 h 0 min)–Ann/);
  });
});
