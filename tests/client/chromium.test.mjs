// The library in Chromium, on a page that the game's port serves, and the manual's code for it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { launchChromium } from "../browser/chromium.mjs";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { Server } from "../e2e/support/server.mjs";
import { until } from "../e2e/support/wait.mjs";
import { cFiles, codeBlocks, ROOT } from "../package/pages.mjs";
import { defineCases } from "./cases.mjs";
import { compile } from "./library.mjs";

const browser = await launchChromium();

async function openPage(t, server) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(() => page.close());
  await page.goto(`http://127.0.0.1:${server.port}/`);
  return { page, errors };
}

describe("in Chromium", { concurrency: 2, timeout: 100_000 }, () => {
  after(() => browser.close());

  defineCases(async (t, server, prepare, given) => {
    const { page, errors } = await openPage(t, server);
    await page.evaluate(`(${prepare})(${JSON.stringify(given)}).then((made) => { kit = made; })`);
    return async (script) => {
      const result = await page.evaluate(`(${script})(kit)`);
      assert.deepEqual(errors, []);
      return result;
    };
  });

  test("the manual's page talks to the manual's tavern, from an allowed origin only", async (t) => {
    const cwd = folderWith(t, { "tavern.c": cFiles("docs/clients.md")[0] });
    const include = join(ROOT, "core/include");
    execFileSync("cc", ["-shared", "-fPIC", "-I", include, "-o", "tavern.so", "tavern.c"], { cwd });
    const run = (...flags) => Server.start(t, ["run", ...ANY_PORTS, ...flags], { cwd });
    const [site, otherSite] = [await run("--module", fixture("porch.so")), await run()];
    const tavern = await run("--module", "tavern.so", "--origin", `http://127.0.0.1:${site.port}`);
    const [code] = codeBlocks("docs/browser.md", "ts");
    const content = compile(code.replace("127.0.0.1:7100", `127.0.0.1:${tavern.port}`));

    for (const [server, expected] of [
      [site, "Ann: Good evening"],
      [otherSite, "can't reach the server: the connection failed"],
    ]) {
      const { page } = await openPage(t, server);
      const logged = [];
      page.on("console", (message) => logged.push(message.text()));
      await page.addScriptTag({ content, type: "module" });
      await until(
        () => `"${expected}" in ${logged}`,
        () => logged.includes(expected),
      );
    }
    await tavern.reaches("openings_refused", 1);
  });
});
