// The arena's controls: by touch, with a full bag, and while the connection is down.
import assert from "node:assert/strict";
import { test } from "node:test";
import { range, until } from "../e2e/support/wait.mjs";
import {
  assertFits,
  itemsIn,
  join,
  lootRats,
  onScreen,
  openDoor,
  PEACE,
  PHONE,
  part,
  placeOf,
  ratsWith,
  recordNotices,
  SIDEWAYS,
  say,
  serveArena,
  shows,
} from "./arena-player.mjs";
import { button, says } from "./reader.mjs";

async function middleOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Playwright's own touches have one finger, which can't be held. */
async function fingersOn(page) {
  const session = await page.context().newCDPSession(page);
  const touch =
    (type) =>
    (...touchPoints) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints });
  return { down: touch("touchStart"), move: touch("touchMove"), lift: touch("touchEnd") };
}

export function defineControls() {
  test("no tap in the bag destroys an item, and loot is taken once there is room", async (t) => {
    const { relay } = await serveArena(t, ratsWith("sword", 16));
    const page = await join(t, relay, "ann", PHONE);
    const flashes = await recordNotices(page);
    await lootRats(page, 6);
    await flashes("Your bag is full");
    await shows(page, "You", "16 slain today · 16 in all");
    const items = itemsIn(page, "Bag");
    const { x, y, width, height } = await items.first().boundingBox();
    for (const at of range(9))
      await page.touchscreen.tap(
        x + 1 + ((at % 3) * (width - 2)) / 2,
        y + 1 + (Math.floor(at / 3) * (height - 2)) / 2,
      );
    await items.first().tap();
    await shows(page, "Details", "+7 damage, as your weapon");
    for (const size of [SIDEWAYS, PHONE.viewport]) {
      await page.setViewportSize(size);
      await assertFits(page.getByRole("main"));
    }

    // A second tap where Discard or Wear was keeps the item.
    for (const name of ["Discard", "Wear"]) {
      const at = await middleOf(button(page, name));
      await button(page, "Discard").tap();
      await button(page, "Destroy for good").waitFor();
      await page.touchscreen.tap(at.x, at.y);
    }
    await button(page, "Wear").tap();
    await shows(page, "You", "Damage 19");
  });

  test("a double click wears an item once, and an item can be destroyed", async (t) => {
    const { relay } = await serveArena(t, ratsWith("sword|dagger", 16));
    const page = await join(t, relay, "ann");
    await button(page, "frost").hover();
    await shows(page, "Details", "Hits all monsters within 5 for 12 damage");
    await lootRats(page, 6);
    const items = itemsIn(page, "Bag");
    await items.first().dblclick();
    const worn = await itemsIn(page, "Worn").textContent();
    const other = worn === "sword" ? "dagger" : "sword";
    const rival = items.filter({ hasText: other }).first();
    // Each that is destroyed makes room for another from the ground.
    while ((await rival.count()) === 0) {
      await items.nth(5).click();
      await button(page, "Discard").click();
      await button(page, "Destroy for good").click();
    }
    await rival.click();
    await shows(page, "Details", `You wear ${worn}`);
    relay.freeze();
    await button(page, "Wear").dblclick();
    relay.thaw();
    await button(page, "ward").click();
    await shows(page, "Buffs", "ward");
    assert.equal(await itemsIn(page, "Worn").textContent(), other);

    await page.keyboard.down("w");
    await until("a step off the loot", async () => (await placeOf(page)).y < -3);
    await page.keyboard.up("w");
    await items.nth(5).click();
    await button(page, "Discard").click();
    await button(page, "Destroy for good").click();
    await items.nth(5).waitFor({ state: "detached" });
  });

  test("one finger steers while another casts, and skills and buffs say what they do", async (t) => {
    const { relay } = await serveArena(t, PEACE);
    const page = await join(t, relay, "ann", PHONE);
    const fingers = await fingersOn(page);
    const thumb = { id: 1, x: 240, y: 333 };
    const finger = { id: 2, ...(await middleOf(button(page, "rage"))) };
    await fingers.down(thumb);
    await Promise.all([fingers.down(thumb, finger), fingers.lift(finger)]);
    await shows(page, "You", "Damage 18▲ · Speed 7.2▲");
    const { x } = await placeOf(page);
    await fingers.move({ ...thumb, x: 130 });
    await until("the thumb to steer back", async () => (await placeOf(page)).x < x - 2);
    await fingers.lift();

    await part(page, "Buffs").getByText("vigour").tap();
    await shows(page, "Details", "Heals 3 hp every 2 s");
    await fingers.down(await middleOf(button(page, "ward")));
    await shows(page, "Details", "Shields you from 50 damage");
    await fingers.lift();
    await fingers.down(await middleOf(button(page, "fireball")));
    await shows(page, "Details", /within 10 for \d+ damage. Gives burn: Deals 4 damage/);
    await fingers.lift();
    assert.doesNotMatch(await part(page, "Buffs").textContent(), /ward/);
  });

  test("what is said and done during a drop takes effect, however much was steered", async (t) => {
    const { relay } = await serveArena(t, {
      ...PEACE,
      "tables/portals.csv": () => "name,zone,x,y,leads_to\ngate,meadow,6,0,forest\n",
    });
    const page = await join(t, relay, "ann");
    const flashes = await recordNotices(page);
    relay.freeze();
    for (const _ of range(15)) await page.keyboard.press("a");
    await page.keyboard.press("6");
    await says(page, "status", "No answer from the server");
    relay.isDown = true;
    relay.cut();
    await says(page, "status", "Reconnecting");
    await page.keyboard.press("7");
    await say(page, "meanwhile");
    await says(page, "log", "meanwhile Sending…");
    relay.isDown = false;
    await shows(page, "Buffs", /ward.*rage/);
    await says(page, "log", /^ann meanwhile$/);
    assert.ok(!(await flashes.all()).includes("Not so fast."));

    // The walk has begun, and ends on the portal while the page is away.
    const { x } = await placeOf(page);
    const gate = await onScreen(page, { x: 6, y: -1.5 });
    await page.mouse.click(gate.x, gate.y);
    const isThrough = async () => /forest/.test(await part(page, "Place").textContent());
    await until("the walk", async () => (await placeOf(page)).x > x || isThrough());
    relay.isDown = true;
    relay.cut();
    await until("the portal", async () => (await placeOf(page)).x >= 5 || isThrough());
    relay.isDown = false;
    await shows(page, "Place", "forest");
  });

  test("a refused line is kept, and the chat can be scrolled back", async (t) => {
    const { relay } = await serveArena(t, PEACE);
    const page = await join(t, relay, "ann");
    const log = page.getByRole("log");
    const line = (count) => `line ${count} ${"la ".repeat(40)}end`;
    for (const count of range(5)) await say(page, line(count));
    await says(page, "log", "line 4");
    await until("the end", () => log.evaluate((all) => all.scrollTop > 0));
    await log.hover();
    await page.mouse.wheel(0, -1000);
    await until("the top", () =>
      log.evaluate((all) => all.scrollHeight > all.clientHeight && all.scrollTop === 0),
    );
    const refusal = log.getByText("Not sent. Not so fast.");
    while ((await refusal.count()) === 0) {
      await say(page, "more");
      await log.getByText("Sending…").waitFor({ state: "detached" });
    }
    assert.equal(await part(page, "Say").inputValue(), "more");
  });

  test("a server that is out of reach, or is no arena, is told of in plain words", async (t) => {
    const { relay } = await serveArena(t, { "arena.json": () => '{"modules": ["arena_page"]}' });
    const page = await openDoor(t, relay);
    relay.isDown = true;
    await button(page, "Play as a guest").click();
    await says(page, "alert", /^The server can't be reached.$/);
    relay.isDown = false;
    await button(page, "Play as a guest").click();
    await says(page, "alert", /^This server does not offer that.$/);
  });
}
