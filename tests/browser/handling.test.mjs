// The page under a reader's hands: typing, going back, and a phone's screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../e2e/support/wait.mjs";
import { button, card, describeInBrowser, figure, link, open, says } from "./reader.mjs";
import { OP_REFUSE, send, serve, serveYard } from "./yard.mjs";

const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

/** From now on the page's answers pass through `change`, and it asks for one at once. */
async function rewrite(page, pattern, change) {
  await page.route(pattern, async (route) => {
    try {
      const json = await (await route.fetch()).json();
      change(json);
      await route.fulfill({ json });
    } catch {
      // The test has ended.
    }
  });
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
}

describeInBrowser("the page in use", () => {
  test("a filter keeps every key, at any pace and however late the browser is", async (t) => {
    const prepare = async (page) => {
      await page.clock.install();
      // As on a busy phone, news of a changed address comes after the next keys.
      await page.addInitScript(() => {
        const delay = (event) => {
          if (!event.isTrusted) return;
          event.stopImmediatePropagation();
          setTimeout(() => dispatchEvent(new Event(event.type)), 300);
        };
        for (const type of ["hashchange", "popstate"]) addEventListener(type, delay);
      });
    };
    const page = await open(t, await serveYard(t), "actors", { prepare });
    const field = page.getByLabel("Search");
    for (const pace of [250, 400]) {
      await field.fill("");
      for (const key of "character") {
        await page.keyboard.press(key);
        await page.clock.runFor(pace);
      }
      await page.clock.runFor(1000);
      assert.equal(await field.inputValue(), "character");
      assert.match(page.url(), /\?q=character$/);
    }
  });

  test("Back returns to the scroll, the focus and what was typed a moment before", async (t) => {
    const server = await serve(t, "demo", { flags: ["--bots", "2"] });
    const page = await open(t, server, "actors?sort=type", {
      viewport: { width: 800, height: 500 },
    });
    const place = () => [
      scrollY,
      document.querySelector("main .scroller")?.scrollTop,
      document.activeElement.getAttribute("href"),
    ];
    const far = page.locator("tbody tr").nth(25).getByRole("link").first();
    await far.focus();
    await page.evaluate(() => scrollTo(0, 150));
    const before = await page.evaluate(place);
    assert.ok(before[0] > 0 && before[1] > 0, String(before));
    await page.keyboard.press("Enter");
    await card(page, "Mailbox").waitFor();
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.goBack();
    await until("its place", async () => String(await page.evaluate(place)) === String(before));

    await page.getByLabel("Search").fill("zone");
    await link(page, "Keys").click();
    await says(page, "heading", "Keys");
    await page.goBack();
    await says(page, "heading", "Actors");
    assert.equal(await page.getByLabel("Search").inputValue(), "zone");
  });

  test("a map and its legend hold still as units come, go and stray", async (t) => {
    const page = await open(t, await serveYard(t), "zones", PHONE);
    await link(page, "meadow").click();
    const map = card(page, "Map");
    await button(map, "attack 6").waitFor();
    const layout = () =>
      map.locator("svg, svg text, .chip").evaluateAll((all) =>
        all.map((each) => {
          const { x, y } = each.getBoundingClientRect();
          return `${each.matches("text") ? each.textContent : ""} ${x} ${y + scrollY}`;
        }),
      );
    const before = await layout();
    const stir = (zone) => {
      for (const unit of zone.units) if (unit.state === "attack") unit.state = "chase";
      zone.units.at(-1).x = -90;
    };
    await rewrite(page, /zones\/\d+(\?|$)/, stir);
    await button(map, "attack 0").waitFor();
    assert.deepEqual((await layout()).slice(0, before.length), before);
    await map.getByText("1 unit off the map").waitFor();
    await button(map, "Fit the map").click();
    await map.getByText("off the map").waitFor({ state: "detached" });
  });

  test("on a phone, a tap near a unit opens it, and every action is on the screen", async (t) => {
    const server = await serveYard(t);
    await send(t, server, OP_REFUSE);
    const page = await open(t, server, "zones", PHONE);
    await link(page, "meadow").tap();
    const marks = card(page, "Map").locator("a:has(.asleep)");
    await marks.nth(5).waitFor();
    const xs = await marks.evaluateAll((all) => all.map((each) => each.getBBox().x));
    const mark = marks.nth(xs.indexOf(Math.max(...xs)));
    await mark.scrollIntoViewIfNeeded();
    const [{ x, y, width }, href] = [await mark.boundingBox(), await mark.getAttribute("href")];
    await page.touchscreen.tap(x + width + 15, y + width / 2);
    await figure(card(page, "Unit"), "hp", "1000 of 1000");
    assert.ok(page.url().endsWith(href));

    for (const view of ["Timers", "Clients", "Modules"]) {
      await link(page.getByRole("navigation"), view).tap();
      await says(page, "heading", view);
      await page.locator(".card .button").first().waitFor();
      for (const action of await page.locator("main .button").all()) {
        const box = await action.boundingBox();
        assert.ok(box.x >= 0 && box.x + box.width <= 375 - 12 && box.height >= 36, view);
      }
    }
  });
});
