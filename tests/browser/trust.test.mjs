// The page owns up to a backlog and to a reload that failed, however that was asked for.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startServer } from "../console/server.mjs";
import { folderWith } from "../e2e/support/command.mjs";
import { button, card, describeInBrowser, figure, link, open, says } from "./reader.mjs";
import { MARKUP, serve } from "./yard.mjs";

const SLUGGARD = `
  tickyard.module { opcodes = { 7000, 7099 } }
  local sluggard = tickyard.type("sluggard", { route = "service" })
  function sluggard:on_start()
    for place = 1, 868 do tickyard.send(self.id, place == 1 and 7001 or 7000, "") end
  end
  sluggard[7001] = function() error("oops") end
  sluggard[7000] = function() tickyard.sleep(600) end`;

const run = (args) => promisify(execFile)(process.env.TICKYARD, args);
const warning = (page, hasText) =>
  page.getByRole("list", { name: "Warnings" }).getByRole("listitem").filter({ hasText });

describeInBrowser("the overview and the modules", () => {
  test("a mailbox that is behind but not full is a warning, and figures are plainly named", async (t) => {
    const path = join(folderWith(t, { "sluggard.lua": SLUGGARD }), "sluggard.lua");
    const page = await open(t, await serve(t, "run", { flags: ["--module", path] }));
    const behind = warning(page, /holds 866 of 1,000 messages, and the oldest has waited \d+ s\./);
    await behind.waitFor();
    await warning(page, "In the last minute, 1 error was raised in Lua and not caught.").waitFor();
    await figure(page, "Process memory", /iB$/);
    await card(page, "Runtime memory").waitFor();
    assert.equal(await page.getByText("Memory", { exact: true }).count(), 0);

    await link(behind, "See the actor").click();
    await page.getByRole("button", { name: /^Stop/ }).click();
    await page.getByRole("dialog").getByRole("button", { name: /^Stop/ }).click();
    await page.getByText(/^Stopped/).waitFor();
    await page.goBack();
    await card(page, "Busy").waitFor();
    await behind.waitFor({ state: "detached" });
  });

  test("a failed reload is shown until one succeeds, whoever asks for each", async (t) => {
    const path = join(folderWith(t, { "crier.lua": "" }), "crier.lua");
    const server = await serve(t, "run", { flags: ["--module", path] });
    const access = ["--admin", server.admin, "--admin-token", server.tokenFile];
    const reload = () => run(["ctl", "reload", "crier", ...access]);
    writeFileSync(path, `error("${MARKUP}")`);
    await assert.rejects(reload());
    const page = await open(t, server);
    await link(warning(page, "A reload of the module crier failed"), "See why").click();
    await card(page, "Last reloads").getByText(MARKUP).waitFor();

    await button(page, "Reload crier").click();
    await button(page.getByRole("dialog"), "Reload").click();
    await button(page, "Close").waitFor();
    writeFileSync(path, "");
    await reload();
    await card(page, "Last reloads").getByText("reloaded", { exact: true }).waitFor();
    await page.getByText(MARKUP).first().waitFor({ state: "detached" });
    await link(page, /^Overview/).click();
    await card(page, "Busy").waitFor();
    assert.equal(await warning(page, "reload").count(), 0);
  });

  test("the command that is offered for the token gives it, on any port", async (t) => {
    const server = await startServer("run", { flags: ["--module", "echo"] });
    t.after(server.stop);
    const page = await open(t, { ...server, token: "none" }, "", { isLocked: true });
    const command = await page.getByText(/^tickyard ctl token/).textContent();
    const { stdout } = await run(command.split(" ").slice(1));
    await page.getByLabel("Token", { exact: true }).fill(stdout.trim());
    await button(page, "Use token").click();
    await says(page, "status", "Live");
  });
});
