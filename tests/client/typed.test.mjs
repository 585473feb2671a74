// The generated C# client on .NET and on Mono, straight to the server's own TLS.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { Server } from "../e2e/support/server.mjs";
import { PATIENCE_MS } from "../e2e/support/wait.mjs";
import { naming } from "./certificates.mjs";
import { buildProject } from "./dotnet.mjs";

const PROGRAM = join(await buildProject("tests/client/csharp/Typed/Typed.csproj"), "Typed.dll");
const [own, other] = [1, 2].map(() => naming("IP:127.0.0.1"));

async function play(t, runtime, scheme, module, trusted) {
  const cwd = folderWith(t, { "own.pem": own.cert + own.key, "trusted.pem": trusted.cert });
  const flags = ["--module", "game", "--module", fixture(module), "--tls-cert", "own.pem"];
  const { port } = await Server.start(t, ["run", ...ANY_PORTS, ...flags], { cwd });
  const args = [PROGRAM, `${scheme}://127.0.0.1:${port}`, "trusted.pem", module];
  return (await promisify(execFile)(runtime, args, { cwd, timeout: PATIENCE_MS })).stdout;
}

for (const runtime of ["dotnet", "mono"]) {
  test(`on ${runtime}, requests, sends, pushes and refusals are typed`, async (t) => {
    assert.equal(
      await play(t, runtime, "tls", "forge.so", own),
      "spark bob\nedge 18446744073709551615 True 1\nstatus 1000\n",
    );
  });

  test(`on ${runtime}, a unit's fields are typed, and the same object until one changes`, async (t) => {
    assert.equal(await play(t, runtime, "tls", "fair.so", own), "'' True\nAnn 7 3 True\n");
  });

  test(`on ${runtime}, it works with a server whose schema is newer`, async (t) => {
    assert.equal(
      await play(t, runtime, "wss", "forge_next.so", own),
      "spark bob\nedge 0 False 0\nstatus 1000\n",
    );
  });

  test(`on ${runtime}, tables are read, and a file that does not suit them is refused`, async () => {
    const args = [PROGRAM, join(PROGRAM, "../tables.bytes")];
    const { stdout } = await promisify(execFile)(runtime, args, { timeout: PATIENCE_MS });
    assert.deepEqual(stdout.trim().split("\n"), [
      "9007199254740993|True|0.0004|1500|True|VeryRare|3|a b -5 7|0.25",
      "2|False|0||False|Common|||0",
      "True True",
      "The file of tables is damaged, or cut short.",
      "These tables have other columns than this code; take both from one run of tickyard gen.",
    ]);
  });

  test(`on ${runtime}, a server with another certificate is refused`, async (t) => {
    const refusal = { stdout: "", stderr: /its certificate is not trusted/ };
    await assert.rejects(play(t, runtime, "tls", "forge.so", other), refusal);
  });
}
