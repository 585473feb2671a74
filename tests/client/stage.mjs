// Sets up what a case needs: the real server behind a relay, or a server that says what it is told.
import { once } from "node:events";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { requirePackage } from "../e2e/support/packages.mjs";
import { decoder, encode, frame, Op, u32 } from "../e2e/support/protocol.mjs";
import { Server } from "../e2e/support/server.mjs";
import { good } from "./certificates.mjs";
import { Relay } from "./relay.mjs";

const INN = ["echo", fixture("inn.so"), fixture("porch.so")];

export const hasTls = (scheme) => scheme === "tls" || scheme === "wss";

/** `before` may set up the relay. */
export async function startServer(t, scheme, { limits = {}, modules = INN, before } = {}) {
  const cwd = folderWith(t, { "game.json": JSON.stringify({ cores: 2, modules, limits }) });
  const server = await Server.start(t, ["run", "game.json", ...ANY_PORTS], { cwd });
  const relay = await Relay.start(t, server.port);
  if (hasTls(scheme)) relay.present(good);
  before?.(relay);
  return { server, relay, url: `${scheme}://127.0.0.1:${relay.port}` };
}

/** The same, with a client that has connected. */
export async function startGame(t, puppet, scheme, { options, ...rest } = {}) {
  const stage = await startServer(t, scheme, rest);
  const client = puppet.connect(t, stage.url, options);
  await client.connected;
  return { ...stage, client };
}

/** Resolves to the URL of a WebSocket server that gives each frame, and its socket, to `answer`. */
export async function startImpostor(t, answer) {
  const impostor = new (requirePackage("ws").Server)({ host: "127.0.0.1", port: 0 });
  impostor.on("connection", (socket, request) => {
    socket.path = request.url;
    socket.on("error", () => {});
    socket.on(
      "message",
      decoder((asked) => answer(asked, socket)),
    );
  });
  await once(impostor, "listening");
  t.after(() => {
    for (const socket of impostor.clients) socket.terminate();
    impostor.close();
  });
  return `ws://127.0.0.1:${impostor.address().port}`;
}

/** The reply to a hello. */
export function welcome(version, clock = Buffer.alloc(0), id = 1) {
  const terms = [Buffer.of(0, version), u32(30_000), u32(60_000), Buffer.alloc(24), clock];
  return encode(frame(Op.hello, id, Buffer.concat(terms)));
}
