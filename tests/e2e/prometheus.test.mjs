// /metrics, as Prometheus's own tools read it.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Clinic, startClinic } from "./support/clinic.mjs";
import { folderWith } from "./support/command.mjs";
import { until } from "./support/wait.mjs";

async function freePort() {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address();
  await once(holder.close(), "close");
  return port;
}

test("promtool finds nothing wrong", async (t) => {
  const { server } = await startClinic(t);
  const input = await (await fetch(`${server.url}/metrics`)).text();
  const { status, stdout, stderr } = spawnSync("promtool", ["check", "metrics"], {
    input,
    encoding: "utf8",
  });
  assert.deepEqual([status, stdout + stderr], [0, ""]);
});

test("a real Prometheus scrapes every kind of metric", async (t) => {
  const { server, client } = await startClinic(t);
  for (const weight of [5, 50, 60]) await client.call(Clinic.weigh, [weight]);
  const job = {
    job_name: "game",
    scrape_interval: "200ms",
    static_configs: [{ targets: [new URL(server.url).host] }],
  };
  const folder = folderWith(t, { "config.yml": JSON.stringify({ scrape_configs: [job] }) });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--config.file=${folder}/config.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  const prometheus = spawn("prometheus", flags, { stdio: "ignore", timeout: 60_000 });
  const exit = once(prometheus, "exit");

  async function query(expression) {
    const url = `http://${address}/api/v1/query?query=${encodeURIComponent(expression)}`;
    const body = await fetch(url)
      .then((response) => response.json())
      .catch(() => undefined);
    return body?.data?.result.map(({ value }) => Number(value[1])) ?? [];
  }

  try {
    await until("a scrape", async () => (await query("up"))[0] === 1);
    const expected = {
      "sum(tickyard_clients)": [1],
      "sum(tickyard_clients_accepted_total)": [1],
      'tickyard_mailbox_depth{core="0"}': [30],
      "count(tickyard_step_seconds_count > 0)": [2],
      "tickyard_opcode_calls_total{actor_type='a \"visitor\"',opcode='6001'}": [3],
      tickyard_module_admissions_total: [1],
      tickyard_module_beds: [-2],
      'tickyard_module_weight_bucket{le="100"}': [3],
      'tickyard_module_weight_bucket{le="10"}': [1],
      tickyard_module_weight_sum: [115],
    };
    for (const [expression, values] of Object.entries(expected)) {
      assert.deepEqual(await query(expression), values, expression);
    }
  } finally {
    prometheus.kill("SIGKILL");
    await exit;
  }
});
