// Runs the module in town.lua, and joins it as players.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../console/server.mjs";
import { Client } from "../e2e/support/client.mjs";
import { Op } from "../e2e/support/protocol.mjs";

export const [JOIN, WIND, BELL, MEDDLE] = [5100, 5101, 5102, 5103];
export const PHONE = { viewport: { width: 375, height: 740 } };

const TOWN = fileURLToPath(new URL("town.lua", import.meta.url));

/** Its `restart` gives another run, with the same console's port and token. */
export async function serveTown(t) {
  const folder = mkdtempSync(join(tmpdir(), "tickyard-browser-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const tokenFile = join(folder, "token");
  const modules = ["game", process.env.TICKYARD_YARD, TOWN].flatMap((each) => ["--module", each]);

  async function start(port) {
    const flags = [...modules, "--admin-token", tokenFile];
    const server = await startServer("run", { cores: 1, port, flags });
    t.after(server.stop);
    const token = readFileSync(tokenFile, "utf8").split("\n")[0];
    const headers = { Authorization: `Bearer ${token}` };
    return {
      ...server,
      token,
      api: async (route) => (await fetch(`${server.admin}/api/v1/${route}`, { headers })).json(),
      restart: () => server.stop().then(() => start(server.port)),
    };
  }
  return start(0);
}

/** It has said hello, so it can resume after a drop. */
export async function enter(t, server, account, name) {
  const client = await Client.connect(Number(server.game.split(":")[1]));
  t.after(() => client.socket.destroy());
  await client.call(Op.hello, Buffer.of(0, 1));
  await client.call(JOIN, `${account} ${name}`);
  return client;
}
