// The manual's recipe for HAProxy, run as it is written but for its addresses and its certificate.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect as connectPlain, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "node:tls";
import { codeBlocks } from "../../package/pages.mjs";
import { clientsOf } from "../support/addresses.mjs";
import { Client } from "../support/client.mjs";
import { folderWith } from "../support/command.mjs";
import { requirePackage } from "../support/packages.mjs";
import { encode, frame, Op } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";

const WebSocket = requirePackage("ws");

/** HAProxy does not outlive this, even if the test hangs. */
const LIFETIME_MS = 60_000;

/** Writes game.pem, with the key, and returns the certificate. */
function makeCertificate(cwd) {
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=game
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem`;
  execFileSync("openssl", args.split(/\s+/), { cwd, stdio: "pipe" });
  const [certificate, key] = ["certificate.pem", "key.pem"].map((name) =>
    readFileSync(join(cwd, name), "utf8"),
  );
  writeFileSync(join(cwd, "game.pem"), certificate + key);
  return certificate;
}

/** HAProxy inherits a socket that already listens, so its port is known and can't be taken. */
async function startHaproxy(t, cwd, gamePort) {
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  let [recipe] = codeBlocks("docs/clients.md", "haproxy");
  for (const [written, here] of [
    [":7443", "fd@3"],
    ["/etc/haproxy/game.pem", "game.pem"],
    ["127.0.0.1:7100", `127.0.0.1:${gamePort}`],
  ]) {
    assert.ok(recipe.includes(written), `the recipe has no ${written}`);
    recipe = recipe.replace(written, here);
  }
  writeFileSync(join(cwd, "haproxy.cfg"), recipe);
  const haproxy = spawn("/usr/sbin/haproxy", ["-db", "-n", "100", "-f", "haproxy.cfg"], {
    cwd,
    stdio: ["ignore", "inherit", "inherit", listener._handle.fd],
    timeout: LIFETIME_MS,
  });
  t.after(() => haproxy.kill("SIGKILL"));
  listener.close();
  return port;
}

test("behind the manual's HAProxy, wss and TLS work and keep the client's address", async (t) => {
  const server = await serve(t, { args: ["--proxy-protocol"] });
  const folder = folderWith(t, {});
  const ca = makeCertificate(folder);
  const port = await startHaproxy(t, folder, server.port);

  const browser = new WebSocket(`wss://127.0.0.1:${port}`, { ca, localAddress: "127.0.0.2" });
  t.after(() => browser.terminate());
  const opened = once(browser, "open");
  const [{ socket }] = await once(browser, "upgrade");
  await opened;
  const echo = encode(frame(Op.echo, 1, Buffer.alloc(60_000, "secret")));
  browser.send(echo);
  assert.deepEqual((await once(browser, "message"))[0], echo);

  const host = "127.0.0.1";
  const plain = connectPlain({ host, port, localAddress: "127.0.0.3" });
  const native = new Client(connect({ host, socket: plain, ca }));
  t.after(() => native.socket.destroy());
  assert.equal(String(await native.call(Op.echo, "secret")), "secret");

  assert.deepEqual(await clientsOf(server), [
    `tcp 127.0.0.3:${native.socket.localPort}`,
    `websocket 127.0.0.2:${socket.localPort}`,
  ]);
  browser.close(1000);
  assert.equal((await once(browser, "close"))[0], 1000);
});
