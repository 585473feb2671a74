// Kills a server under load, again and again. TICKYARD_ROUNDS says how often.
import { test } from "node:test";
import { Load, serveStore } from "../support/store.mjs";
import { range, until } from "../support/wait.mjs";

const ROUNDS = Number(process.env.TICKYARD_ROUNDS);

/** `makeStore` gives a new data folder, or an empty database's URL. */
export function testKills(makeStore) {
  test(`${ROUNDS} rounds of kill -9 lose no acknowledged write, and tear no batch`, async (t) => {
    const data = await makeStore(t);
    const load = new Load();
    for (const round of range(ROUNDS)) {
      const { server, client } = await serveStore(t, data, { flags: ["--cores", 1 + (round % 3)] });
      await load.verify(client);
      const { adds, trades } = load.acknowledged;
      // Some rounds are long enough to reach a checkpoint of the log.
      const more = 1 + Math.floor(Math.random() ** 3 * 400);
      await load.start(server);
      await until(
        "the load to be acknowledged",
        () => load.acknowledged.adds > adds && load.acknowledged.trades >= trades + more,
      );
      server.child.kill("SIGKILL");
      await server.exits("SIGKILL");
    }
    await load.verify((await serveStore(t, data)).client);
    t.diagnostic(
      `acknowledged: ${load.acknowledged.adds} adds, ${load.acknowledged.trades} trades`,
    );
  });

  test(`${ROUNDS} starts straight after kill -9 get the same ports and store`, async (t) => {
    const data = await makeStore(t);
    let { server } = await serveStore(t, data);
    const flags = ["--listen", `127.0.0.1:${server.port}`, "--admin", new URL(server.url).host];
    for (const _ of range(ROUNDS)) {
      const killed = server;
      killed.child.kill("SIGKILL");
      const death = killed.exits("SIGKILL");
      ({ server } = await serveStore(t, data, { flags }));
      await death;
    }
  });
}
