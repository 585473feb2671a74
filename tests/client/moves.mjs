// How each client library follows a move, against nodes that say what they are told.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encode, frame, Op, Parting, u32, u64 } from "../e2e/support/protocol.mjs";
import { until } from "../e2e/support/wait.mjs";
import { good, naming } from "./certificates.mjs";
import { Relay } from "./relay.mjs";
import { startImpostor, welcome } from "./stage.mjs";

const CLOCK = u64(0);
const NEW_TOKEN = Buffer.alloc(24, 7);
const elsewhere = naming("DNS:other.example");

function move(address, token = NEW_TOKEN) {
  const sizes = [u32(Parting.moved << 16), token, Buffer.of(0, address.length)];
  return encode(frame(Op.goodbye, 0, Buffer.concat([...sizes, Buffer.from(address)])));
}

/** A node behind TLS, which notes each frame but for acknowledgements. */
async function startNode(t, answer) {
  const heard = [];
  const url = await startImpostor(t, (asked, socket) => {
    if (asked.opcode === Op.acknowledge) return;
    heard.push({ ...asked, path: socket.path });
    answer(asked, socket);
  });
  const relay = await Relay.start(t, Number(new URL(url).port));
  relay.present(good);
  return { heard, relay, address: `127.0.0.1:${relay.port}` };
}

/** It answers the hello, and the second request with a push and `goodbye`. */
async function startLeaving(t, puppet, goodbye) {
  const node = await startNode(t, ({ opcode, body }, socket) => {
    if (opcode === Op.hello) socket.send(welcome(body.readUInt16BE(), CLOCK));
    if (node.heard.length < 3) return;
    socket.send(encode(frame(1000, 0)));
    socket.send(goodbye);
    socket.close();
  });
  const client = puppet.connect(t, `wss://${node.address}/play?a=1`);
  await client.connected;
  const replies = Promise.all(["first", "second"].map((body) => client.request(Op.echo, body)));
  replies.catch(() => {});
  return { node, client, replies };
}

export function defineMoves(puppet) {
  test("it follows a move, with its requests and counts, and resumes there later", async (t) => {
    let taken = 1;
    const next = await startNode(t, ({ opcode, id, body }, socket) => {
      if (opcode === Op.resume) {
        socket.send(encode(frame(opcode, id, Buffer.concat([u64(taken), CLOCK]))));
      } else if (taken++ === 1) {
        socket.send(encode(frame(Op.echo, node.heard[1].id, "taken before")));
        socket.send(encode(frame(opcode, id, body)));
      }
    });
    const { node, client, replies } = await startLeaving(t, puppet, move(next.address));
    assert.deepEqual((await replies).map(String), ["taken before", "second"]);
    const url = `wss://${next.address}/play?a=1`;
    assert.deepEqual(client.moves, [url]);
    assert.equal(await client.call("url"), url);

    next.relay.cut();
    await until("a second resume", () => client.states.length === 5);
    assert.deepEqual(client.states, [
      "connected",
      "resuming",
      "connected",
      "resuming",
      "connected",
    ]);
    const resume = (attempt, received) => Buffer.concat([NEW_TOKEN, u32(attempt), u64(received)]);
    assert.deepEqual(
      next.heard.map(({ body, path }) => [Buffer.from(body), path]),
      [resume(1, 1), Buffer.from("second"), resume(2, 3)].map((body) => [body, "/play?a=1"]),
    );
    assert.equal(node.relay.connections, 1);
  });

  test("it gives no token to a new node whose certificate is for another host", async (t) => {
    const next = await startNode(t, () => {});
    next.relay.present(elsewhere);
    const { client } = await startLeaving(t, puppet, move(next.address));
    await until("a second try", () => next.relay.connections >= 2);
    assert.deepEqual(next.heard, []);
    assert.equal(client.states.at(-1), "resuming");
  });

  test("a malformed move ends it", async (t) => {
    const wrong = ["127.0.0.1", "127.0.0.1:0", "127.0.0.1:65536", "a@127.0.0.1:1", "[:::]:1"];
    const cases = wrong.map((address) => [move(address), /moved to ".*", which is not host:port/]);
    cases.push([move("", Buffer.alloc(3)), /can't read 24 bytes/]);
    await Promise.all(
      cases.map(async ([goodbye, expected]) => {
        const { client, replies } = await startLeaving(t, puppet, goodbye);
        await assert.rejects(replies, expected);
        assert.equal((await client.cause()).kind, "badinput");
      }),
    );
  });
}
