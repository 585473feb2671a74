// The arena's page, played as a person would, through a relay that can fail.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../e2e/support/wait.mjs";
import {
  enter,
  join,
  LAPTOP,
  openDoor,
  PHONE,
  part,
  recordNotices,
  say,
  serveArena,
  shows,
} from "./arena-player.mjs";
import { button, says } from "./reader.mjs";
import { MARKUP } from "./yard.mjs";

const PAINTED = { ...LAPTOP, isPainted: true };

export function definePlay() {
  test("a player gains a buff, slays a monster, and outlasts a drop and a reload", async (t) => {
    const { server, relay } = await serveArena(t);
    const page = await join(t, relay, "ann", PAINTED);
    const flashes = await recordNotices(page);
    await page.keyboard.press("7");
    await shows(page, "Buffs", /rage \ds/);
    await page.locator('[aria-label="rage"]:not([data-wait=""])').waitFor();
    await page.keyboard.press("7");
    await flashes("Not ready yet");

    // The body fights on while the page is away, which hears of the kill once it is back.
    await page.keyboard.press("Space");
    await say(page, "before");
    await says(page, "log", "ann before");
    relay.isDown = true;
    relay.cut();
    await says(page, "status", "Reconnecting");
    const metrics = async () => (await fetch(`${server.admin}/metrics`)).text();
    await until("the kill", async () => /arena_kills_total 1/.test(await metrics()));
    relay.isDown = false;
    await flashes("Resumed");
    await shows(page, "You", "1 slain today");
    await say(page, "after");
    await says(page, "log", /^ann beforeann after$/);

    await page.reload();
    await shows(page, "You", "1 slain today");
  });

  test("a boss has a panel, with its phase and its casts", async (t) => {
    const { relay } = await serveArena(t, {
      "tables/camps.csv": () => "name,zone,x,y,monster,count\nlair,meadow,2,0,lich,1\n",
      "tables/drops.csv": () => "monster,percent,items\n",
      "tables/monsters.csv": () =>
        "name,hp,damage,speed,phases,rules\n" +
        'lich,9999,0,0,calm|roused,"below 100% hp, enter roused\nin roused, use bone spear"\n',
    });
    const page = await join(t, relay, "ann", PAINTED);
    await shows(page, "Boss", /lich\s*calm\s*9999 \/ 9999/);
    await page.keyboard.press("Space");
    await shows(page, "Boss", /roused.*bone spear/s);
  });

  test("a player whom the server no longer knows joins again unasked, while its token holds", async (t) => {
    const hasty = (text) =>
      text.replace('"modules"', '"limits": {"resume_timeout_ms": 100}, "modules"');
    const [{ server, relay }, other] = await Promise.all([
      serveArena(t, { "arena.json": hasty }),
      serveArena(t),
    ]);
    const page = await join(t, relay, "ann");
    const metrics = async () => (await fetch(`${server.admin}/metrics`)).text();
    relay.isDown = true;
    relay.cut();
    await says(page, "status", "Joining again");
    await until("the end", async () => /arena_players 0/.test(await metrics()));
    relay.isDown = false;
    await until("the login", async () => /arena_players 1/.test(await metrics()));
    await page
      .getByRole("status")
      .filter({ hasText: "Connection lost" })
      .waitFor({ state: "hidden" });
    await say(page, "back");
    await says(page, "log", "ann back");

    relay.serverPort = other.relay.serverPort;
    relay.cut();
    await says(page, "alert", "Your login has expired");
    await part(page, "Password").waitFor();
  });

  test("on a phone, names and chat stay text, and a tap casts", async (t) => {
    const { relay } = await serveArena(t);
    const page = await join(t, relay, "<b>ann</b>", PHONE);
    await say(page, MARKUP);
    await says(page, "log", `<b>ann</b> ${MARKUP}`);
    assert.equal(await page.locator("#hud b, #hud img").count(), 0);
    await button(page, "ward").tap();
    await shows(page, "Buffs", "ward");
    for (const control of [button(page, "rage"), page.getByLabel("Bag")]) {
      const { x, y, width, height } = await control.boundingBox();
      assert.ok(x + width <= PHONE.viewport.width && y + height <= PHONE.viewport.height);
    }
  });

  test("a player who is replaced is told, comes back, and is told of a stop", async (t) => {
    const { server, relay } = await serveArena(t);
    const first = await join(t, relay, "ann");
    const second = await openDoor(t, relay, PHONE);
    await enter(second, "Log in", "ann");
    await says(first, "alert", "You were replaced");
    await button(first, "Continue as ann").click();
    await says(second, "alert", "You were replaced");
    await button(first, "mend").click();
    await shows(first, "Buffs", "mend");
    await server.stop();
    await says(first, "alert", "The server has stopped");
  });
}
