// Runs servers for a test, and talks to the module in yard.c.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../console/server.mjs";

export const [OP_FLOOD, OP_STALL, OP_REFUSE, OP_DIG] = [5000, 5001, 5002, 5006];

/** The pest's name and motto, and the label of one of the yard's timers. */
export const MARKUP = "<img src=x onerror=alert(1)>";

/** Resolves to what `startServer` does, with the server's `token`. */
export async function serve(t, command, { flags = [], ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tickyard-browser-"));
  const tokenFile = join(folder, "token");
  t.after(() => rmSync(folder, { recursive: true }));
  const server = await startServer(command, {
    ...options,
    flags: [...flags, "--admin-token", tokenFile],
  });
  t.after(server.stop);
  return { ...server, tokenFile, token: readFileSync(tokenFile, "utf8").split("\n")[0] };
}

export const serveYard = (t) =>
  serve(t, "run", { flags: ["--module", "game", "--module", process.env.TICKYARD_YARD] });

/** Sends one frame, which wants no reply, from a new client. Resolves to its socket. */
export async function send(t, server, opcode, body = []) {
  const [host, port] = server.game.split(":");
  const socket = connect(Number(port), host).resume();
  t.after(() => socket.destroy());
  await once(socket, "connect");
  // A server that stops or disconnects it may reset the connection.
  socket.on("error", () => {});
  const header = Buffer.alloc(12);
  header.writeUInt32BE(body.length, 0);
  header.writeUInt16BE(opcode, 4);
  socket.write(Buffer.concat([header, Buffer.from(body)]));
  return socket;
}
