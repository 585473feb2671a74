// New certificates for a running server, and warnings of old ones.
import assert from "node:assert/strict";
import { once } from "node:events";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Command, complaintOf, folderWith } from "../support/command.mjs";
import { Op } from "../support/protocol.mjs";
import { issue, servedTo, trusting } from "../support/tls.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";
import { RawClient, tapped } from "./wire.mjs";

const tls = trusting();
const [old, fresh] = [issue(), issue({ key: "rsa:2048" })];

/** A server whose files are links, which `point` swaps as certbot does. */
async function serveLinks(t, pair, keys) {
  const folder = folderWith(t, {});
  const links = { tls_cert: join(folder, "fullchain.pem"), tls_key: join(folder, "privkey.pem") };
  const point = (targets) => {
    for (const [name, target] of Object.entries(targets)) {
      symlinkSync(target, join(folder, "next"));
      renameSync(join(folder, "next"), links[name]);
    }
  };
  point(pair.keys);
  const server = await serve(t, { ...links, ...keys });
  const ctl = ["ctl", "reload-certificates", "--admin", new URL(server.url).host];
  return { server, links, point, ctl };
}

async function secondsLeft(server) {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  return Number(text.match(/^tickyard_tls_certificate_expiry_seconds{.*} (\S+)$/m)[1]);
}

const warningsOf = async (server, wanted = "certificate") =>
  (await server.api("status")).warnings.filter(({ kind }) => kind === wanted);

describe("certificates", { concurrency: 4 }, () => {
  for (const [how, keys, ask] of [
    ["SIGHUP", {}, (_, { server }) => server.child.kill("SIGHUP")],
    ["ctl", {}, (t, { ctl }) => new Command(t, ctl).exits(0)],
    ["--watch", { watch: true }, () => {}],
  ]) {
    test(`${how} brings in a new one, and drops no client or handshake`, async (t) => {
      const site = await serveLinks(t, old, keys);
      const { server } = site;
      const earlier = await server.dial({ tls });
      const [session] = await once(earlier.socket, "session");
      const halfway = tapped(await server.dial({ as: RawClient }), "TLSv1.2");
      halfway.raw.write(await halfway.take());
      const rest = await halfway.take();

      site.point(fresh.keys);
      await ask(t, site);
      await server.logs(/reloaded the TLS certificate \S+fullchain.pem\n/);
      for (const _ of range(cores)) {
        const later = await server.connect({ tls: { ...tls, session } });
        assert.deepEqual([servedTo(later), later.socket.isSessionReused()], [fresh.name, false]);
      }
      halfway.raw.write(rest);
      halfway.isFlowing = true;
      for (const client of [earlier, halfway.client]) {
        await client.call(Op.ping);
        assert.equal(servedTo(client), old.name);
      }
      assert.equal(await server.metric("clients_closed"), 0);
    });
  }

  test("a bad new pair is refused by name, and the old one goes on", async (t) => {
    const { server, links, point, ctl } = await serveLinks(t, old);
    const expired = issue({ from: -10, days: -2 });
    for (const [spoil, complaint] of [
      [() => point({ tls_cert: fresh.keys.tls_cert }), /privkey.pem does not match .*fullchain/],
      [() => rmSync(links.tls_key), /privkey.pem can't be read: No such file/],
      [() => point(expired.keys), /fullchain.pem expired at /],
    ]) {
      spoil();
      assert.match(await complaintOf(t, 1, ctl), complaint);
      await server.logs(RegExp(`the old certificate stays: .*${complaint.source}`));
      assert.equal(servedTo(await server.connect({ tls })), old.name);
      assert.match((await server.api("modules")).last_reloads[0].fault, complaint);
    }
    assert.match((await warningsOf(server, "reload"))[0].message, /certificate .* failed/);
    point(fresh.keys);
    await new Command(t, ctl).exits(0);
    assert.deepEqual(await warningsOf(server, "reload"), []);
  });

  test("one that has not changed keeps its tickets", async (t) => {
    const { server, ctl } = await serveLinks(t, old);
    const [session] = await once((await server.dial({ tls })).socket, "session");
    await new Command(t, ctl).exits(0);
    assert.ok((await server.connect({ tls: { ...tls, session } })).socket.isSessionReused());
  });

  test("reloads may overlap handshakes on every core", async (t) => {
    const { server, point } = await serveLinks(t, old);
    const served = new Set();
    const visit = async () => {
      const client = await server.connect({ tls });
      served.add(servedTo(client));
      client.socket.destroy();
    };
    for (const round of range(20)) {
      point((round % 2 ? old : fresh).keys);
      const reload = server.api("certificates/reload", { method: "POST" });
      await Promise.all([reload, ...range(2 * cores).map(visit)]);
      await visit();
    }
    assert.deepEqual([...served].sort(), [old.name, fresh.name].sort());
  });

  test("an expiry within 14 days is a warning and a metric, until it is renewed", async (t) => {
    const { server, point, ctl } = await serveLinks(t, issue({ days: 13.9 }));
    await server.logs(/the TLS certificate \S+fullchain.pem expires in 13 days, at /);
    const [warning] = await warningsOf(server);
    assert.equal(warning.severity, "warning");
    assert.match(warning.message, /fullchain.pem expires in 13 days/);
    assert.equal(Math.floor((await secondsLeft(server)) / 86_400), 13);

    point(issue({ days: 14.1 }).keys);
    await new Command(t, ctl).exits(0);
    assert.deepEqual(await warningsOf(server), []);
    assert.equal(Math.floor((await secondsLeft(server)) / 86_400), 14);
  });

  test("a server starts with one that has expired, and says so", async (t) => {
    const { server } = await serveLinks(t, issue({ from: -10, days: -2 }));
    await server.logs(/fullchain.pem expired at .*, so clients refuse it/);
    assert.equal((await warningsOf(server))[0].severity, "error");
    assert.ok((await secondsLeft(server)) < 0);
    await server.connect({ tls: { rejectUnauthorized: false } });
  });

  test("a plain server has none to reload", async (t) => {
    const server = await serve(t);
    const { status } = await server.request("certificates/reload", { method: "POST" });
    assert.equal(status, 404);
  });
});
