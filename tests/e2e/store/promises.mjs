// What a store does wherever it is kept.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Command, folderWith } from "../support/command.mjs";
import { frame, Op } from "../support/protocol.mjs";
import { kill, Load, serveStore } from "../support/store.mjs";
import { range, until } from "../support/wait.mjs";

/** `makeStore` gives a new data folder, or an empty database's URL. */
export function testPromises(makeStore) {
  test("has every lazy change once SIGTERM has ended the server", async (t) => {
    const limits = { save_interval_ms: 3_600_000, store_requests: 16 };
    const rare = join(folderWith(t, { a: JSON.stringify({ limits, cores: 3 }) }), "a");
    const data = await makeStore(t);
    for (const total of [1, 2]) {
      const { server, client } = await serveStore(t, data, { flags: [rare] });
      client.send(range(500).map((key) => frame(Op.stroll, 1, `purse ${key}`)));
      for (const { body } of await client.take(500)) assert.deepEqual([...body], [total]);
      assert.equal(await server.metric("saves"), 0);
      await server.stop();
    }
  });

  test("fires a durable timer after kill -9, which the console can't cancel", async (t) => {
    const data = await makeStore(t);
    const first = await serveStore(t, data);
    await first.client.call(Op.promise, "ann");
    await kill(first.server);
    const { server, client } = await serveStore(t, data);
    const alarm = await server.shows("timers/upcoming?q=durable", ({ timers }) =>
      timers.find((timer) => timer.due_in_ns > 3600e9),
    );
    const action = { method: "POST", token: await server.token() };
    assert.equal((await server.request(`timers/${alarm.id}/cancel`, action)).status, 409);
    assert.deepEqual([...(await client.call(Op.earn, "ann"))], [2]);
  });

  test("is backed up while it is busy, whole, to a path from ctl's own folder", async (t) => {
    const { server } = await serveStore(t, await makeStore(t));
    const load = new Load();
    await load.start(server);
    await until("some trades", () => load.acknowledged.trades > 50);
    const before = { counts: [...load.counts], trades: [...load.trades] };
    const cwd = join(folderWith(t, { 'a "b" &+%/c': "" }), 'a "b" &+%');
    const { stdout } = await new Command(t, ["ctl", "backup", "store.db", "--admin", server.url], {
      cwd,
    }).exits(0);
    assert.equal(stdout, `Backed up the store to ${fs.realpathSync(cwd)}/store.db.\n`);
    assert.deepEqual(fs.readdirSync(cwd), ["c", "store.db"]);
    await load.verify((await serveStore(t, cwd)).client, before);
  });
}
