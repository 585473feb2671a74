// What the page says when something is wrong with the server, or with the way to it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BREAK, crier } from "../e2e/support/crier.mjs";
import { button, card, describeInBrowser, figure, leads, link, open, says } from "./reader.mjs";
import { MARKUP, OP_FLOOD, OP_STALL, send, serve, serveYard } from "./yard.mjs";

describeInBrowser("trouble", () => {
  test("a backlog is traced to its sender, whose name stays text", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server);
    await says(page, "status", "Live");
    await send(t, server, OP_FLOOD);

    const warning = page.getByRole("list", { name: "Warnings" }).getByRole("listitem");
    await warning
      .filter({ hasText: /mailbox/ })
      .getByRole("link")
      .first()
      .click();
    await page.getByRole("heading", { name: /^(Actors|post office)$/, level: 1 }).waitFor();
    await link(page, "Actors").click();
    await leads(page, "post office");
    await link(page, "post office").click();
    await figure(page, "Mailbox", "50 of 50");
    await page.getByText("Its handler for opcode 5005 is sleeping").waitFor();

    const mailbox = card(page, "Mailbox");
    await leads(mailbox, MARKUP);
    assert.deepEqual((await mailbox.getByRole("cell").allTextContents()).slice(1, 3), [
      "5005",
      "48",
    ]);
    await link(mailbox, MARKUP).click();
    await says(page, "heading", MARKUP);
    await figure(card(page, "Mood"), "motto", MARKUP);
    assert.equal(await page.locator("main img").count(), 0);
  });

  test("an error in Lua leads to its traceback, which stays text, and to its actor", async (t) => {
    const path = join(mkdtempSync(join(tmpdir(), "tickyard-browser-")), "crier.lua");
    t.after(() => rmSync(dirname(path), { recursive: true }));
    writeFileSync(path, crier('"one"'));
    const server = await serve(t, "run", { flags: ["--module", path] });
    const page = await open(t, server);
    await card(page, "Lua heap").waitFor();
    await card(page, "Cores").getByText("Lua heap, of 1 GiB").waitFor();
    await send(t, server, BREAK, Buffer.from(MARKUP));
    await link(page, "See the tracebacks").click();
    const error = page.getByRole("region", { name: /^crier, on core/ });
    await error.getByText(MARKUP).waitFor();
    await error.getByText(/crier\.lua:\d+: in complain/).waitFor();
    assert.equal(await page.locator("main img").count(), 0);
    await error.getByRole("link").click();
    await says(page, "heading", "crier");
  });

  test("a stuck core is warned of, and listings say that they lack it", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "actors");
    await link(page, "post office").waitFor();
    await send(t, server, OP_STALL, [60]);
    await says(page, "alert", /Core \d did not answer in time/);
    await page.getByRole("link", { name: "Overview" }).click();
    await says(page, "listitem", new RegExp(`stuck.*${OP_STALL}`));
  });

  test("a slow listing is called old, not offline, and is not asked for twice", async (t) => {
    const page = await open(t, await serveYard(t), "actors");
    await link(page, "post office").waitFor();
    const held = [];
    await page.route("**/api/v1/actors*", (route) => held.push(route));
    await says(page, "alert", "waiting for the server");
    await says(page, "status", "Live");
    assert.equal(held.length, 1);
    await held[0].continue();
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  test("a hidden tab asks for nothing, and catches up when it is shown", async (t) => {
    const prepare = (page) => page.clock.install();
    const page = await open(t, await serveYard(t), "actors", { prepare });
    await link(page, "post office").waitFor();
    // A headless browser never hides a tab.
    const setHidden = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      window.requests = 0;
      document.dispatchEvent(new Event("visibilitychange"));
    };
    await page.evaluate(() => {
      const { fetch } = window;
      window.fetch = (...request) => {
        window.requests++;
        return fetch(...request);
      };
    });
    await page.evaluate(setHidden, true);
    await page.clock.runFor(10_000);
    assert.equal(await page.evaluate(() => window.requests), 0);
    await Promise.all([page.waitForRequest("**/api/v1/actors*"), page.evaluate(setHidden, false)]);
  });

  test("a server that hangs or goes is admitted, and followed through a restart", async (t) => {
    const first = await serveYard(t);
    const page = await open(t, first, "?core=1");
    await card(page, "Actors").getByText("on core 1").waitFor();

    first.child.kill("SIGSTOP");
    await says(page, "alert", "is not answering");
    await says(page, "status", "Offline");
    await page.getByText("These figures are from").waitFor();

    await first.stop();
    await says(page, "alert", "can’t be reached");

    const second = await serve(t, "run", {
      cores: 1,
      port: first.port,
      flags: ["--module", "echo"],
    });
    await page.getByLabel("Token", { exact: true }).fill(second.token);
    await button(page, "Use token").click();
    await says(page, "alert", "restarted");
    await says(page, "status", "Live");
    await card(page, "Timers").locator("strong", { hasText: /^0$/ }).waitFor();
    assert.equal(await card(page, "Cores").getByRole("button").count(), 1);
  });
});
