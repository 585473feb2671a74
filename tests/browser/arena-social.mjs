// Two players deal with each other through the arena's page, one of them on a phone. The steps
// share the two, since a browser's page takes long to start.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../e2e/support/wait.mjs";
import {
  assertFits,
  dealWith,
  itemsIn,
  join,
  lootRats,
  openMenu,
  PHONE,
  part,
  ratsWith,
  SIDEWAYS,
  say,
  serveArena,
  shows,
  withLua,
} from "./arena-player.mjs";
import { button, row, says } from "./reader.mjs";
import { MARKUP } from "./yard.mjs";

const BOB = "<b>bob</b>";

const RIVALS = `tickyard.module { opcodes = { 5000, 5099 }, imports = { "tickyard/leaderboard.proto" } }
local herald = tickyard.type("herald", { route = "service" })
function herald:on_start()
  for i = 1, 14 do
    tickyard.actor("leaderboard", "kills"):submit { account = "r" .. i, name = "rival " .. i, score = 20 + i }
  end
end`;

const close = (page) => button(page, "Close").click();
const hasItems = (page, count) =>
  until(`${count} items`, async () => (await itemsIn(page, "Bag").count()) === count);
const pick = (page, at) => page.getByRole("group").getByRole("button").nth(at).click();

async function sayTo(page, hearer, line) {
  await part(page, "Say to").selectOption(hearer);
  await say(page, line);
}

async function assertFitsPhone(page) {
  for (const size of [SIDEWAYS, PHONE.viewport]) {
    await page.setViewportSize(size);
    await assertFits(page.getByRole("dialog"));
  }
}

async function chat(ann, bob) {
  await sayTo(ann, "world", "to all");
  await says(bob, "log", "World ann to all");
  await sayTo(bob, "party", "to nobody");
  await says(bob, "log", "Not sent. You are not in a party.");
  await button(bob.getByRole("log"), "ann").tap();
  await says(bob, "heading", "ann online");
  await button(bob, "Whisper").tap();
  await say(bob, "psst");
  await says(ann, "log", `To you ${BOB} psst`);

  await dealWith(ann, BOB, "Block");
  await says(ann, "alert", "Blocked");
  await say(bob, "unheard");
  await says(bob, "log", "</b> unheard");
  await button(ann, "Unblock").click();
  await says(ann, "alert", "Unblocked");
  await close(ann);
  await say(bob, "heard again");
  await says(ann, "log", "heard again");
  assert.doesNotMatch(await ann.getByRole("log").textContent(), /unheard/);
}

async function party(ann, bob) {
  await dealWith(ann, BOB, "Invite to party");
  await shows(bob, "Invitation", "ann invites you to a party");
  await button(bob, "Accept").tap();
  await shows(bob, "Party", "ann leader");
  await button(ann, "Make leader").click();
  await shows(ann, "Party", `${BOB} leader`);
  await sayTo(bob, "party", "follow me");
  await says(ann, "log", `Party ${BOB} follow me`);

  const address = bob.url();
  await openMenu(ann, "People");
  await shows(ann, "Players you know", `${BOB} online`);
  await bob.goto("about:blank");
  await shows(ann, "Your party", "away");
  await shows(ann, "Players you know", `${BOB} offline`);
  await bob.goto(address);
  await shows(bob, "Party", "ann");
  await button(ann, "Leave the party").click();
  await says(bob, "log", "You are no longer in a party");
}

async function trade(ann, bob) {
  await dealWith(ann, BOB, "Trade");
  await button(bob, "Accept").tap();
  await pick(ann, 0);
  await shows(bob, "You get", "sword");
  await assertFitsPhone(bob);
  await button(bob, "Confirm").tap();
  await shows(ann, "You get", /Confirmed/);
  await pick(ann, 2);
  await shows(bob, "You get", "sword ×2");
  await ann.locator('fieldset button:last-child[aria-pressed="true"]').waitFor();
  await says(bob, "alert", "the confirmations are taken back");
  await shows(bob, "You give", "Not confirmed");
  await button(ann, "Confirm").click();
  await button(bob, "Confirm").tap();
  await says(bob, "log", "The trade is done");
  await hasItems(bob, 2);
  await hasItems(ann, 1);
}

async function mail(ann, bob) {
  const write = async (subject) => {
    await dealWith(bob, "ann", "Write a letter");
    await part(bob, "Subject").fill(subject);
    await part(bob, "Text").fill(MARKUP);
    await pick(bob, 0);
    if (subject === "a gift") await assertFitsPhone(bob);
    await button(bob, "Send").tap();
    await says(bob, "alert", "Your letter is sent");
  };
  const open = (page, hasText) =>
    part(page, "Letters").getByRole("button").filter({ hasText }).click();
  await write("a gift");
  await write("unwanted");
  await hasItems(bob, 0);
  await shows(ann, "Menu", "2");
  await openMenu(ann, "Mail");
  await open(ann, `a gift From ${BOB}, with sword`);
  await says(ann, "article", MARKUP);
  assert.equal(await ann.locator("#page b, #page img").count(), 0);
  await button(ann, "Claim").click();
  await hasItems(ann, 2);
  await open(ann, "unwanted");
  await button(ann, "Send back").click();
  await open(bob, "unwanted Returned from ann");
  await assertFitsPhone(bob);
  await button(bob, "Claim").tap();
  await hasItems(bob, 1);
}

async function ranks(ann, bob) {
  await openMenu(bob, "Ranks");
  await row(bob, /^1rival 1434$/).waitFor();
  await says(bob, "dialog", "Slay a monster to be ranked");
  await openMenu(ann, "Ranks");
  await says(ann, "dialog", "You are number 15 of 15");
  const names = await ann.getByRole("row").getByRole("button").allTextContents();
  assert.deepEqual(names.slice(8), ["rival 6", "rival 5", "rival 2", "rival 1", "ann"]);
}

export function defineSocial() {
  test("two players deal with each other", async (t) => {
    const { relay } = await serveArena(t, { ...ratsWith("sword", 3), ...withLua(t, RIVALS) });
    const ann = await join(t, relay, "ann");
    await lootRats(ann, 3);
    const bob = await join(t, relay, BOB, PHONE);
    await t.test("in chat, where one can block the other", () => chat(ann, bob));
    await t.test("in a party, which shows who leads and who is away", () => party(ann, bob));
    await t.test("in a trade, where a change takes back confirmations", () => trade(ann, bob));
    await t.test("by mail, with items that are claimed or sent back", () => mail(ann, bob));
    await t.test("on the leaderboard", () => ranks(ann, bob));
  });
}
