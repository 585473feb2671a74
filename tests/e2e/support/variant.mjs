// The back end, number of cores, seccomp filter and TLS that this run of a suite is for.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ANY_PORTS, fixture, folderWith } from "./command.mjs";
import { Server } from "./server.mjs";
import { issue, trusting } from "./tls.mjs";

const SKIPPED = 77;

export const backend = process.env.TICKYARD_BACKEND;
export const cores = Number(process.env.TICKYARD_CORES);
export const refusal = process.env.TICKYARD_REFUSAL;
export const tlsVersion = process.env.TICKYARD_TLS;
export const launcher = refusal ? [fixture("refuse_io_uring"), refusal] : [];

if (backend === "io_uring") {
  const probe = spawnSync(fixture("probe_io_uring"), { encoding: "utf8" });
  if (probe.status === 1 && probe.stderr.startsWith("io_uring_setup:")) {
    console.log(`Skipped, as this machine refuses io_uring: ${probe.stderr}`);
    process.exit(SKIPPED);
  }
}

const tlsKeys = tlsVersion ? issue().keys : {};

/** Starts a server of this variant, with the echo and inn modules. `keys` go into its file. */
export async function serve(
  t,
  { args = [], through = [], fixtures = [], transport, ...keys } = {},
) {
  const modules = ["echo", ...["inn.so", ...fixtures].map(fixture)];
  const config = { backend, cores, modules, ...tlsKeys, ...keys };
  const file = join(folderWith(t, { "game.json": JSON.stringify(config) }), "game.json");
  const server = await Server.start(t, ["run", file, ...ANY_PORTS, ...args], {
    through: [...through, ...launcher],
  });
  assert.equal(server.backend, refusal ? "epoll" : backend);
  assert.equal(server.cores, config.cores);
  if (transport) server.transport = transport;
  if (tlsVersion) server.tls = trusting(tlsVersion);
  return server;
}
