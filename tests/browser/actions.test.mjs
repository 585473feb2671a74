// The page's actions, and the token that they need.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, card, describeInBrowser, link, open, row, says } from "./reader.mjs";
import { OP_REFUSE, send, serveYard } from "./yard.mjs";

const confirm = (page, verb) => button(page.getByRole("dialog"), verb).click();

async function giveToken(page, token) {
  const field = page.getByLabel("Token", { exact: true });
  await field.fill(token);
  await field.press("Enter");
}

describeInBrowser("the actions", () => {
  test("ask for the token until it is right, and then keep it for the tab", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "actors");
    await link(page, "post office").click();
    await page.getByRole("button", { name: "Stop actor" }).click();
    await confirm(page, "Stop actor");
    await giveToken(page, "not-the-token");
    await says(page, "alert", "refused that token");
    await giveToken(page, server.token);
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
    await giveToken(page, server.token);
    await closed;
    await page.getByText("No clients.").waitFor();

    await page.goBack();
    await button(page, "Cancel timer curfew").click();
    await confirm(page, "Cancel timer");
    await card(page, "Next timers").getByText("No timer matches.").waitFor();
  });

  test("reload a module and the tables, and say what came of it", async (t) => {
    const server = await serveYard(t);
    const page = await open(t, server, "modules");
    await button(page, "Reload yard").click();
    await confirm(page, "Reload");
    await giveToken(page, server.token);
    await page.getByText(/^Reloaded yard, as build [0-9a-f]{12}/).waitFor();
    await card(page, "yard").getByText("by reload 1").waitFor();
    await button(page, "Reload tables").click();
    await confirm(page, "Reload");
    await page.getByText("Reloaded the tables.").waitFor();
  });

  test("a token that guards reading is asked for first", async (t) => {
    const server = await serveYard(t);
    // Only a server beyond loopback guards reading, and no test listens there.
    const guard = (route) =>
      route.request().headers().authorization === `Bearer ${server.token}`
        ? route.continue()
        : route.fulfill({ status: 401, json: { error: "bad_token", message: "Give the token." } });
    const prepare = (page) => page.route("**/api/v1/**", guard);
    const page = await open(t, server, "zones", { prepare });
    await confirm(page, "Go back");
    await says(page, "status", "Locked");
    await button(page, "Enter the token").click();
    await giveToken(page, "not-the-token");
    await says(page, "alert", "refused that token");
    await giveToken(page, server.token);
    await link(page, "meadow").waitFor();
  });
});
