// Typed clients for tests, from `tickyard gen`. It needs TICKYARD and NODE_PATH.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requirePackage } from "./packages.mjs";
import { frame, Status } from "./protocol.mjs";

const { TICKYARD, NODE_PATH, PATH } = process.env;

/** One module, with all that is generated for some .proto files: classes, listeners and enums. */
export async function importGenerated(...protos) {
  const folder = mkdtempSync(join(tmpdir(), "tickyard-generated-"));
  try {
    const env = { ...process.env, PATH: `${NODE_PATH}/.bin:${PATH}` };
    execFileSync(TICKYARD, ["gen", "--typescript", folder, ...protos], { env });
    const contents = readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => `export * from "./${name}";`)
      .join("\n");
    const { outputFiles } = requirePackage("esbuild").buildSync({
      stdin: { contents, resolveDir: folder },
      nodePaths: [NODE_PATH],
      bundle: true,
      format: "esm",
      target: "es2022",
      outfile: join(folder, "all.mjs"),
      write: false,
    });
    return await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Lets generated code use one of the tests' own clients, whose inbox it takes over. A request that
 * is refused rejects, with its `status`, and so does one that is open at the close, with none.
 */
export function connectionOf(client) {
  const [open, listeners] = [new Map(), new Map()];
  let lastId = 0;
  client.inbox = {
    push({ opcode, status, id, body }) {
      if (id === 0) for (const listener of listeners.get(opcode) ?? []) listener(body);
      const request = open.get(id);
      open.delete(id);
      if (status === Status.ok) request?.resolve(body);
      else request?.reject(Object.assign(new Error(`${opcode} got status ${status}`), { status }));
    },
  };
  client.socket.on("close", () => {
    for (const { reject } of open.values()) reject(new Error("the connection has closed"));
  });
  return {
    send: (opcode, body) => client.send(frame(opcode, 0, body)),
    request: (opcode, body) =>
      new Promise((resolve, reject) => {
        open.set(++lastId, { resolve, reject });
        client.send(frame(opcode, lastId, body));
      }),
    onPush(opcode, listener) {
      listeners.set(opcode, (listeners.get(opcode) ?? new Set()).add(listener));
      return () => listeners.get(opcode).delete(listener);
    },
  };
}
