// Times the shipped bank on two nodes, kills them, and has a third give every balance. It takes
// NAME=VALUE... for itself, and then `--` and the client with its own, but for the workload.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Nodes } from "../../e2e/cluster/nodes.mjs";
import { atEndOf } from "../../e2e/support/command.mjs";
import { startNats } from "../../e2e/support/nats.mjs";
import { Postgresql } from "../../e2e/support/postgresql.mjs";
import { SETTINGS } from "../store/postgresql-settings.mjs";
import { given, outputOf, printFigureOf } from "./stage.mjs";

const [client, ...own] = process.argv.slice(process.argv.indexOf("--") + 1);

await printFigureOf(async (t) => {
  mkdirSync(given.data, { recursive: true });
  const postgresql = await Postgresql.start({ settings: SETTINGS, parent: dirname(given.data) });
  atEndOf(t, () => postgresql.stop());
  const store = postgresql.socketUrlOf("postgres");
  const nats = (await startNats(t)).url;
  const nodes = new Nodes(t, { store, nats, lease: Number(given.lease_ms) });

  async function serve(count, workload) {
    while (nodes.running.length < count) nodes.add();
    await nodes.settle();
    const addresses = nodes.running.map(({ host, port }) => `${host}:${port}`);
    const facts = [`address=${addresses}`, `ledger=${join(given.data, "ledger")}`];
    const figure = await outputOf(t, [client, workload, ...own, ...facts]);
    await Promise.all(nodes.running.map((node) => nodes.kill(node)));
    return figure;
  }

  const figure = await serve(2, "transfer");
  await serve(1, "audit");
  return figure;
});
