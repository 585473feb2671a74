// Getting into the arena: passwords, guests, kept logins, and the words for each refusal.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertFits,
  enter,
  join,
  openDoor,
  openMenu,
  PEACE,
  PHONE,
  SIDEWAYS,
  say,
  serveArena,
  shows,
  withLua,
} from "./arena-player.mjs";
import { button, says } from "./reader.mjs";
import { MARKUP } from "./yard.mjs";

/** It bans whoever speaks, and gives the line as the reason. */
const WARDEN = `tickyard.module {
  opcodes = { 5000, 5099 }, imports = { "tickyard/accounts.proto", "tickyard/chat.proto" } }
local warden = tickyard.type("warden", { route = "service" })
function warden:on_start() tickyard.event.subscribe("chat.Line", 0, "heard") end
function warden:heard(line)
  tickyard.actor("accounts"):set_ban { account = line.from, ["until"] = -1, reason = line.text }
end`;

export function defineDoor() {
  test("a player registers, logs out, and logs in; names are counted in characters", async (t) => {
    const { relay } = await serveArena(t, PEACE);
    const page = await openDoor(t, relay, PHONE);
    for (const size of [SIDEWAYS, PHONE.viewport]) {
      await page.setViewportSize(size);
      await assertFits(page.getByRole("main"));
    }
    const name = "一二三四五六七八九";
    await enter(page, "Register", "\u200b");
    await says(page, "alert", "all of them visible");
    await enter(page, "Register", name, "short");
    await says(page, "alert", "A password needs 8");
    await enter(page, "Register", name);
    await shows(page, "You", name);
    await say(page, "好".repeat(100));
    await says(page, "log", `${name} ${"好".repeat(100)}`);

    await openMenu(page, "Account");
    await button(page, "Log out").tap();
    await says(page, "alert", "You have logged out");
    assert.equal(await page.evaluate(() => localStorage.length), 0);
    await enter(page, "Register", name);
    await says(page, "alert", "That name is taken");
    await enter(page, "Log in", name, "wrong horse");
    await says(page, "alert", "The name or the password is wrong");
    await enter(page, "Log in", name);
    await shows(page, "You", name);
  });

  test("a guest outlasts a reload, is warned before it is lost, and takes a name", async (t) => {
    const { relay } = await serveArena(t, PEACE);
    const page = await openDoor(t, relay);
    await button(page, "Play as a guest").click();
    await button(page, "rage").click();
    await shows(page, "Buffs", "rage");
    await page.reload();
    await shows(page, "Buffs", "rage");
    await openMenu(page, "Account");
    await button(page, "Log out").dblclick();
    await button(page, "Give up this guest").waitFor();
    await enter(page, "Keep this account", "ann");
    await says(page, "alert", "now has a name and a password");
    await shows(page, "You", "ann");
    await page.reload();
    await shows(page, "You", "ann");
  });

  test("a ban is told of with its reason, at once and at the next login", async (t) => {
    const { relay } = await serveArena(t, withLua(t, WARDEN));
    const page = await join(t, relay, "ann");
    await say(page, MARKUP);
    await says(page, "alert", `You are banned for good. The reason: ${MARKUP}`);
    await page.reload();
    await says(page, "alert", `You are banned for good. The reason: ${MARKUP}`);
    await button(page, "Use another account").click();
    await button(page, "Play as a guest").waitFor();
  });

  test("from afar, a password without TLS and a try too many are told of", async (t) => {
    const accounts = {
      name: "accounts",
      settings: { address_burst: 1, address_period_ms: 3600000 },
    };
    const { relay } = await serveArena(t, {
      "arena.json": (text) =>
        text
          .replace('"accounts"', JSON.stringify(accounts))
          .replace('"modules"', '"proxy_protocol": true, "modules"'),
    });
    relay.preface = "PROXY TCP4 192.0.2.1 192.0.2.2 50000 7100\r\n";
    const page = await openDoor(t, relay);
    await enter(page, "Register", "ann");
    await says(page, "alert", "Passwords need TLS");
    await button(page, "Play as a guest").click();
    await openMenu(page, "Account");
    await button(page, "Log out").click();
    await button(page, "Give up this guest").click();
    await button(page, "Play as a guest").click();
    await says(page, "alert", "There have been too many tries");
  });
}
