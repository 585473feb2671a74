// tickyard talk, against the echo module.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, folderWith } from "./support/command.mjs";
import { decoder, encode, frame, Op } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";

const serve = (t) => Server.start(t, ["run", ...ANY_PORTS, "--module", "echo"]);

function talk(t, port, input) {
  const path = join(folderWith(t, { input }), "input");
  const through = ["sh", "-c", 'exec "$@" <"$0"', path];
  return new Command(t, ["talk", "--connect", `127.0.0.1:${port}`], { through });
}

describe("tickyard talk", { concurrency: 2 }, () => {
  test("sends each line in turn, and shows a body as text only if it is that", async (t) => {
    const input = "101 0x00000014\r\n\n 100  Zoë, hi\n100 0x1b 5B00\n100 a\rb\n100 0xff\n999\n100";
    const { stdout } = await talk(t, (await serve(t)).port, input).exits(0);
    assert.equal(
      stdout,
      "101 ok\n100 ok Zoë, hi\n100 ok 0x1b5b00\n100 ok 0x610d62\n100 ok 0xff\n999 unknown_opcode\n100 ok\n",
    );
  });

  test("names a bad line, and goes on", async (t) => {
    const { port } = await serve(t);
    const { stdout, stderr } = await talk(t, port, "hello\n65536\n100x\n100 0xabc\n1\n").exits(2);
    assert.equal(stdout, "1 ok\n");
    assert.deepEqual(stderr.match(/line \d/g), ["line 1", "line 2", "line 3", "line 4"]);
    assert.match((await talk(t, port, "1".repeat(1 << 19)).exits(2)).stderr, /line 1 is over/);
  });

  test("pings a server that keeps pushing, which would close a silent client", async (t) => {
    const server = createServer((socket) => {
      const send = (opcode, id) => socket.write(encode(frame(opcode, id)));
      const pushing = setInterval(() => send(1100, 0), 50);
      const answerOncePinged = ({ opcode }) => opcode === Op.ping && send(100, 1);
      socket.on("data", decoder(answerOncePinged));
      socket.on("error", () => socket.destroy()).on("close", () => clearInterval(pushing));
    }).listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const { stdout } = await talk(t, server.address().port, "100\n").exits(0);
    assert.match(stdout, /^(1100 push\n)+100 ok\n/);
  });

  test("fails if the server closes, or is not there", async (t) => {
    const server = await serve(t);
    await talk(t, server.port, `100 ${"a".repeat(70_000)}\n1\n`).exits(1);
    await server.stop();
    assert.match((await talk(t, server.port, "1\n").exits(1)).stderr, /Connection refused/);
  });
});
