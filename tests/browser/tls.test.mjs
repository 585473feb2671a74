// The arena's page over https, and so the client library over wss, and what the console shows of it.
import assert from "node:assert/strict";
import { createHash, X509Certificate } from "node:crypto";
import { test } from "node:test";
import { Relay } from "../client/relay.mjs";
import { flagsOf, issue } from "../e2e/support/tls.mjs";
import { enter, say } from "./arena-player.mjs";
import { launchChromium } from "./chromium.mjs";
import { button, says } from "./reader.mjs";
import { serve } from "./yard.mjs";

/** Chromium trusts this one key, and no other that the system does not. */
function trustIn({ leaf }) {
  const key = new X509Certificate(leaf).publicKey.export({ type: "spki", format: "der" });
  const digest = createHash("sha256").update(key).digest("base64");
  return `--ignore-certificate-errors-spki-list=${digest}`;
}

test("a player joins by https, and resumes by wss", { timeout: 100_000 }, async (t) => {
  const pair = issue({ days: 3.5 });
  const browser = await launchChromium(trustIn(pair));
  t.after(() => browser.close());
  const server = await serve(t, "demo", { flags: ["--bots", "2", ...flagsOf(pair)] });
  const relay = await Relay.start(t, Number(server.game.split(":")[1]));
  const page = await browser.newPage();
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await page.goto(`https://127.0.0.1:${relay.port}`);
  await enter(page, "Register", "ann");
  await page.getByLabel("You", { exact: true }).filter({ hasText: "100 / 100" }).waitFor();

  relay.cut();
  await say(page, "still here");
  await says(page, "log", "ann still here");
  assert.ok(sockets.length > 1);
  assert.deepEqual([...new Set(sockets)], [`wss://127.0.0.1:${relay.port}/`]);

  const watcher = await browser.newPage();
  await watcher.goto(`${server.admin}/#token=${server.token}`);
  await watcher.getByText(/expires in 3 days/).waitFor();
  await watcher.getByRole("link", { name: "Reload the certificates" }).click();
  await watcher.getByRole("row").nth(3).waitFor();
  assert.equal(await watcher.getByText("TLS", { exact: true }).count(), 1, "the bots are plain");
  await button(watcher, "Reload certificates").click();
  await button(watcher.getByRole("dialog"), "Reload").click();
  await watcher.getByText("Reloaded the certificates.").waitFor();
});
