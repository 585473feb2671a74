// The flags, keys and variables that make a server a node, and the passwords in them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { PATIENCE_MS } from "./support/wait.mjs";

const NATS = "nats://game:hunter@127.0.0.1:1";
const STORE = "postgresql://game:hunter@127.0.0.1:1/world";

async function refusal(t, args, options) {
  const complaint = await complaintOf(t, 2, ["run", ...ANY_PORTS, ...args], options);
  assert.doesNotMatch(complaint, /hunter/);
  return complaint;
}

describe("a node's options", { concurrency: 4 }, () => {
  test("are refused without what they need", async (t) => {
    assert.match(await refusal(t, ["--nats", NATS]), /--nats needs --store/);
    const keys = ["nats_credentials", "nats_tls_ca", "nats_tls_cert", "node", "advertise"];
    const file = Object.fromEntries(keys.map((key) => [key, key === "advertise" ? "a:1" : "a"]));
    const cwd = folderWith(t, { "game.json": JSON.stringify(file) });
    assert.deepEqual(
      (await refusal(t, ["game.json"], { cwd })).match(/\S+(?= needs --nats;)/g),
      keys.map((key) => `--${key.replaceAll("_", "-")}`),
    );
  });

  test("are refused if they are wrong, and no password is quoted", async (t) => {
    for (const [args, expected] of [
      [["--nats", "game:hunter@127.0.0.1"], /--nats: expected nats:\/\/ or tls:\/\//],
      [[NATS], /path is a URL/],
      [["game.json", NATS], /"nats" is an argument too many/],
      [["--node", "a b"], /--node: found "a b"/],
      [["--nats-tls-key", "a"], /--nats-tls-key needs --nats-tls-cert/],
      ...["a", "a:0", "0.0.0.0:1", "[::]:1", "::1:1", "a/b:1"].map((address) => [
        ["--advertise", address],
        /--advertise: found .* that clients connect to/,
      ]),
    ]) {
      assert.match(await refusal(t, ["--store", STORE, "--nats", NATS, ...args]), expected);
    }
  });

  test("come from the environment too, but for a plain demo", async (t) => {
    const through = ["env", `TICKYARD_NATS=${NATS}`];
    assert.match(await refusal(t, [], { through }), /--nats needs --store/);
    through.push("TICKYARD_STORE=hunter");
    assert.match(await refusal(t, [], { through }), /TICKYARD_STORE: /);
    await Server.start(t, ["demo", ...ANY_PORTS, "--data", ":memory:", "--bots", 0], { through });
  });

  test("that name a database which is away are a failure, which a former node waits out", async (t) => {
    const args = ["run", "--store", STORE, "--nats", NATS, ...ANY_PORTS];
    await new Command(t, args).exits(1);
    const former = new Command(t, args, { through: ["env", "TICKYARD_STARTED_AGAIN=1"] });
    await former.logs(/can't connect to the database.*can't connect to the database/s);
    former.child.kill("SIGTERM");
    await former.exits(1);
  });

  test("leave no password in the command line", { timeout: PATIENCE_MS }, async (t) => {
    const mute = createServer().listen(0, "127.0.0.1");
    t.after(() => mute.close());
    await once(mute, "listening");
    const at = `127.0.0.1:${mute.address().port}`;
    const urls = [`--store=postgresql://${at}/w?password=hunter`, "--nats", `tls://hunter@${at}`];
    const node = new Command(t, ["run", ...urls, ...ANY_PORTS]);
    const [socket] = await once(mute, "connection");
    const words = node.readProc("cmdline");
    socket.destroy();
    assert.match(words, /--nats.tls:/);
    assert.doesNotMatch(words, /hunter/);
  });
});
