// Runs the real command, which CTest names in TICKYARD, with both of its ports on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** By default no server outlives this, even if its test hangs. */
const LIFETIME_MS = 60_000;

async function readyLine(child) {
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith("ready ")) return line;
  }
  assert.fail("the server ended before it was ready");
}

/** Resolves to the fields of the `ready` line, with `port` (the console's), `child` and `stop`. */
export async function startServer(
  command,
  { cores = 2, port = 0, flags = [], lifetimeMs = LIFETIME_MS } = {},
) {
  const addresses = ["--listen", "127.0.0.1:0", "--admin", `127.0.0.1:${port}`];
  const child = spawn(
    process.env.TICKYARD,
    [command, ...addresses, "--cores", String(cores), "--data", ":memory:", ...flags],
    { stdio: ["ignore", "pipe", "inherit"], timeout: lifetimeMs, killSignal: "SIGKILL" },
  );
  const exit = once(child, "exit");
  const words = (await readyLine(child)).split(" ").slice(1);
  const ready = Object.fromEntries(words.map((word) => word.split(/=(.*)/)));

  let stopping;
  async function stop() {
    child.kill("SIGCONT");
    child.kill("SIGTERM");
    assert.deepEqual(await exit, [0, null], "the server's exit status and signal");
  }
  return {
    ...ready,
    port: Number(new URL(ready.admin).port),
    child,
    stop: () => {
      stopping ??= stop();
      return stopping;
    },
  };
}
