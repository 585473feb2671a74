// The library in Chromium, and the manual's code for it.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { Server } from "../e2e/support/server.mjs";
import { until } from "../e2e/support/wait.mjs";
import { cFiles, codeBlocks, ROOT } from "../package/pages.mjs";
import { defineCases } from "./cases.mjs";
import { compile, LIBRARY_URL } from "./library.mjs";
import { openPage } from "./page.mjs";
import { makePuppet } from "./puppet.mjs";
import { Puppet } from "./remote.mjs";
import { watch } from "./watcher.mjs";

const puppet = new Puppet((line) => lines.write(line));
const lines = await openPage(
  `(${makePuppet})(await import(${JSON.stringify(LIBRARY_URL)}), ${watch}, say)`,
  (line) => puppet.hear(line),
  (error) => puppet.fail(error),
);

describe("TypeScript", () => {
  after(() => lines.close());

  defineCases("in Chromium", puppet, ["ws", "wss"]);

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
      const page = await lines.browser.newPage();
      await page.goto(`http://127.0.0.1:${server.port}/`);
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
