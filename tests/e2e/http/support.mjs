// A server with the module `http`, and peers on loopback for it.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ANY_PORTS, atEndOf, folderWith } from "../support/command.mjs";
import { Server } from "../support/server.mjs";

export const TOKEN = "hush-token-0123456789";
export const KEY = "hush-key-0123456789";
export const STAFF = { Authorization: `Bearer ${TOKEN}` };
export const LAB = readFileSync(new URL("lab.lua", import.meta.url), "utf8");

/** So that a busy machine cuts no handler short, and no wait in a shutdown. */
const LIMITS = { lua_timeout_ms: 10_000, request_timeout_ms: 20_000, shutdown_timeout_ms: 200_000 };

export function sign(body, encoding = "hex", key = KEY) {
  return createHmac("sha256", key).update(body).digest(encoding);
}

/** A folder with game.json, which loads `module` after `http`. */
export function project(t, settings = {}, module = "./lab.lua", files = {}) {
  const http = {
    name: "http",
    settings: { listen: "127.0.0.1:0", secrets: "secrets", ...settings },
  };
  return folderWith(t, {
    "game.json": JSON.stringify({
      modules: [http, module],
      data: "data",
      cores: 2,
      limits: LIMITS,
    }),
    "lab.lua": LAB,
    "secrets/staff": `${TOKEN}\n`,
    "secrets/support": TOKEN,
    "secrets/provider": KEY,
    "secrets/payments": KEY,
    ...files,
  });
}

export async function start(t, folder) {
  const server = await Server.start(t, ["run", join(folder, "game.json"), ...ANY_PORTS]);
  const port = Number((await server.logs(/routes are at http:\/\/127\.0\.0\.1:(\d+)/))[1]);

  async function ask(path, { body, method = body ? "POST" : "GET", headers = STAFF } = {}) {
    const options = { host: "127.0.0.1", port, path, method, headers, agent: false };
    const [response] = await once(request(options).end(body), "response");
    const answer = await text(response);
    const isJson = answer && response.headers["content-type"] === "application/json";
    const json = isJson ? JSON.parse(answer) : undefined;
    return { status: response.statusCode, headers: response.headers, body: answer, json };
  }

  async function counter(name) {
    const headers = { Authorization: `Bearer ${await server.token()}` };
    const all = await (await fetch(`${server.url}/metrics`, { headers })).text();
    const lines = all.matchAll(new RegExp(`^\\w*module_${name}(?:_total)?(?:{.*})? (\\d+)$`, "gm"));
    return [...lines].reduce((sum, [, value]) => sum + Number(value), 0);
  }

  const fetchBy = async (given) => (await ask("/fetch", { body: JSON.stringify(given) })).json;
  return Object.assign(server, { folder, routesPort: port, ask, counter, fetch: fetchBy });
}

/** Has a server of Node's listen until the test ends, and gives its port. */
export async function listen(t, server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEndOf(t, () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A peer that answers nothing until the test ends one of its `held` responses. */
export async function holder(t) {
  const held = [];
  const port = await listen(
    t,
    createServer((_, response) => held.push(response)),
  );
  return { held, url: `http://127.0.0.1:${port}/` };
}
