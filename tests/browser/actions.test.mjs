// The page's actions, and the token that they need.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../console/server.mjs";
import { button, card, confirm, describeInBrowser, link, open, row, says } from "./reader.mjs";
import { OP_REFUSE, send, serveYard } from "./yard.mjs";

async function giveToken(page, token) {
  const field = page.getByLabel("Token", { exact: true });
  await field.fill(token);
  await field.press("Enter");
}

describeInBrowser("the actions", () => {
  test("use a token that is asked for once, and kept for the tab", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "actors", { isLocked: true });
    await giveToken(page, server.token);
    await link(page, "post office").click();
    await page.getByRole("button", { name: "Stop actor" }).click();
    await confirm(page, "Stop actor");
    await says(page, "alert", "This actor has stopped");

    await page.reload();
    await button(page, "debug").click();
    await confirm(page, "Change level");
    await page.getByRole("button", { name: "debug", pressed: true }).waitFor();
    assert.deepEqual(await page.evaluate(() => [localStorage.length, document.cookie]), [0, ""]);
  });

  test("cancel a timer and disconnect a client, but only once confirmed", async (t) => {
    const server = await serveYard(t);
    const socket = await send(t, server, OP_REFUSE);
    const closed = new Promise((resolve) => socket.on("close", resolve));
    const page = await open(t, server, "timers?q=curfew");
    const posts = [];
    page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));

    await button(page, "Cancel timer curfew").press("Enter");
    await page.getByRole("dialog").press("Escape");
    await link(page, "Clients").click();
    await row(page, `127.0.0.1:${socket.localPort}`).getByRole("button").click();
    assert.deepEqual(posts, []);
    await confirm(page, "Disconnect");
    await closed;
    await page.getByText("No clients.").waitFor();

    await page.goBack();
    await button(page, "Cancel timer curfew").click();
    await confirm(page, "Cancel timer");
    await card(page, "Next timers").getByText("No timer matches.").waitFor();
  });

  test("reload a module, roll it back, reload the tables, and say what came of it", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "modules");
    await button(page, "Reload yard").click();
    await confirm(page, "Reload");
    await page.getByText(/^Reloaded yard, as build [0-9a-f]{12}/).waitFor();
    await card(page, "yard").getByText("by reload 1").waitFor();
    await button(page, "Roll back yard").click();
    await confirm(page, "Roll back");
    await page.getByText(/^Rolled yard back, to build [0-9a-f]{12}.*No file is changed/s).waitFor();
    await card(page, "yard").getByText("by reload 2").waitFor();
    await button(page, "Reload tables").click();
    await confirm(page, "Reload");
    await page.getByText("Reloaded the tables.").waitFor();
  });

  test("the printed link lets its owner in, and leaves no token in the address", async (t) => {
    const server = await startServer("run", { flags: ["--module", "echo"] });
    t.after(server.stop);
    const page = await open(t, { ...server, token: "none" }, "", { isLocked: true });
    await says(page, "status", "Locked");
    for (const before of [server.admin, "about:blank"]) {
      await page.evaluate(() => sessionStorage.clear());
      await page.goto(before);
      await page.goto(server.link);
      await says(page, "status", "Live");
      assert.equal(page.url(), `${server.admin}/#/`);
      await link(page, "Modules").click();
      await card(page, "echo").waitFor();
    }
  });

  test("a token is asked for until it is right", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "zones", { isLocked: true });
    await confirm(page, "Go back");
    await says(page, "status", "Locked");
    await button(page, "Enter the token").click();
    await giveToken(page, "not-the-token");
    await says(page, "alert", "refused that token");
    await giveToken(page, server.token);
    await link(page, "meadow").waitFor();
  });
});
