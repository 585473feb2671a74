// A page in Chromium that trades lines of text with the test.
import { once } from "node:events";
import { createServer } from "node:http";
import { launchChromium } from "../browser/chromium.mjs";
import { requirePackage } from "../e2e/support/packages.mjs";
import { good, trustingFlag } from "./certificates.mjs";

/**
 * `script` is the text of an expression, which may await. It has `say`, and gives the function that
 * takes lines. What the page says goes to `hear`, and what it throws to `fail`.
 */
export async function openPage(script, hear, fail) {
  const site = createServer((_, response) => response.end());
  const lines = new (requirePackage("ws").Server)({ server: site });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium(trustingFlag(good));
  const page = await browser.newPage();
  page.on("pageerror", fail);
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const [[socket]] = await Promise.all([
    once(lines, "connection"),
    page.evaluate(`(async () => {
      const say = (line) => socket.send(line);
      const obey = ${script};
      const socket = new WebSocket("ws://" + location.host);
      socket.onmessage = ({ data }) => obey(data);
    })()`),
  ]);
  socket.on("message", (line) => hear(String(line)));
  return {
    browser,
    write: (line) => socket.send(line),
    async close() {
      await browser.close();
      site.close();
    },
  };
}
