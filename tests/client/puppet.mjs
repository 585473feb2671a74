// The TypeScript client behind the lines of remote.mjs, in Node or in a page. csharp/Puppet is its twin.

/** Returns a function that obeys one line. It goes to a page as text, so it imports nothing. */
export function makePuppet(library, watch, say, WebSocket) {
  const { Client, Reader, Writer } = library;
  const clients = new Map();
  const watchers = new Map();
  const aborters = new Map();
  const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, 0)).join("");

  const plant = (id) => {
    throw Object.assign(new Error("planted"), { client: id });
  };
  const hearUncaught = (error) => {
    if (!error.client) throw error;
    say(`thrown ${error.client} ${error.message}`);
  };
  globalThis.process?.on("uncaughtException", hearUncaught);
  globalThis.addEventListener?.("error", (event) => {
    hearUncaught(event.error);
    event.preventDefault();
  });

  const verbs = {
    connect({ id }, url, ...settings) {
      const options = { WebSocket };
      for (let i = 0; i < settings.length; i += 2) options[settings[i]] = Number(settings[i + 1]);
      const client = new Client(url, options);
      clients.set(id, client);
      client.onState((state) => say(`state ${id} ${state.name} ${state.detail ?? ""}`));
      client.onState(({ movedTo }) => movedTo && say(`moved ${id} ${movedTo}`));
      return client.connected();
    },
    listen({ id, client }, opcode) {
      client.onPush(Number(opcode), (body) => say(`push ${id} ${opcode} ${toHex(body)}`));
    },
    async request({ call, client }, opcode, body, timeoutMs, mode) {
      const aborter = new AbortController();
      aborters.set(call, aborter);
      if (mode === "cancelled") aborter.abort();
      const options = { timeoutMs: Number(timeoutMs) || undefined, signal: aborter.signal };
      return toHex(await client.request(Number(opcode), fromHex(body), options));
    },
    async spell({ client }, opcode) {
      const body = new Writer().u8(255).u16(513).u32(4_000_000_001).u64(0xffff_ffff_ffff_fffen);
      body.i32(-2).i64(-0x8000_0000_0000_0000n).f32(-1.5).f64(1e300).text("é€😀");
      return new Reader(await client.request(Number(opcode), body)).text();
    },
    watch({ id, client }, deed) {
      if (deed === "throw") client.world.onEntered(() => plant(id));
      watchers.set(
        id,
        watch(client.world, (line) => say(`event ${id} ${line}`)),
      );
    },
    sight: ({ id }) => watchers.get(id).sight(),
    cancel: (_, call) => aborters.get(call).abort(),
    send: ({ client }, opcode, body) => client.send(Number(opcode), fromHex(body)),
    url: ({ client }) => client.url,
    ping: ({ client }) => client.ping(),
    clock: ({ client }) => `${client.serverTime} ${client.roundTripMs}`,
    unanswered: ({ client }) => client.unansweredMs,
    close: ({ client }) => client.close(),
    cause({ client }) {
      const { kind, parting = 0, status = 0 } = client.state.cause;
      return `${kind} ${parting} ${status}`;
    },
  };

  const KINDS = { AbortError: "cancelled", RangeError: "argument" };

  return async (line) => {
    const [call, verb, id, ...args] = line.split(" ");
    try {
      say(
        `ok ${call} ${(await verbs[verb]({ call, id, client: clients.get(id) }, ...args)) ?? ""}`,
      );
    } catch ({ name, status = 0, message }) {
      say(
        `failed ${call} ${KINDS[name] ?? name.replace("Error", "")} ${status} ${message.replaceAll("\n", " ")}`,
      );
    }
  };
}
