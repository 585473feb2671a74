// The C# library on .NET, on Mono, and as it is built for WebGL; its sample, and the manual's code.
import assert from "node:assert/strict";
import { execFile, execFileSync, execSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { encode, frame, Op } from "../e2e/support/protocol.mjs";
import { Server } from "../e2e/support/server.mjs";
import { PATIENCE_MS, range, until } from "../e2e/support/wait.mjs";
import { cFiles, codeBlocks, ROOT } from "../package/pages.mjs";
import { defineCases, failsWith } from "./cases.mjs";
import { trustingEnvironment } from "./certificates.mjs";
import { defineBodies, definePolling, defineTrust } from "./csharp/cases.mjs";
import { giveBrowserTo } from "./csharp/webgl.mjs";
import { buildProject, DOTNET_FOLDER } from "./dotnet.mjs";
import * as wire from "./frames.mjs";
import { defineMirrors } from "./mirrors.mjs";
import { Puppet } from "./remote.mjs";
import { defineSmoothness } from "./smoothness.mjs";
import { hasTls, startImpostor, startServer, welcome } from "./stage.mjs";

const SCHEMES = ["tcp", "tls", "ws", "wss"];
const RUNTIMES = { ".NET": "dotnet", Mono: "mono" };

const manual = join(DOTNET_FOLDER, "manual");
rmSync(manual, { recursive: true, force: true });
mkdirSync(manual, { recursive: true });
const examples = ["unity", "replication"].flatMap((page) =>
  codeBlocks(`docs/${page}.md`, "csharp"),
);
for (const [i, code] of examples.entries()) {
  writeFileSync(join(manual, `${i}.cs`), code);
}

const [usual, webgl] = await Promise.all([
  buildProject("tests/client/csharp/Puppet/Puppet.csproj", { Manual: manual }),
  buildProject("tests/client/csharp/WebGL/WebGL.csproj"),
]);
const PROGRAM = join(usual, "Puppet.dll");
copyFileSync(PROGRAM, join(webgl, "Puppet.dll"));

const environment = trustingEnvironment();
const webglPuppet = Puppet.spawn(["mono", join(webgl, "Puppet.dll"), "puppet"], {
  LD_PRELOAD: fixture("libwebgl_bridge.so"),
});
const page = await giveBrowserTo(webglPuppet);

/** Resolves to what it has printed. The promise has the `child`. */
function run(runtime, args, variables) {
  const env = { ...process.env, ...environment, ...variables };
  return promisify(execFile)(runtime, [PROGRAM, ...args], { env, timeout: 3 * PATIENCE_MS });
}

/** In hex. Each part of one unit changes, but for the game's fields. */
function busyFrame(sequence) {
  const time = 50 * sequence;
  const parts = [
    ...(sequence ? [] : [wire.identity(10), wire.field(2, [0x10, 1])]),
    ...[wire.walk(time, [0, 0, 0], 99, [1, 0, 0]), wire.health(sequence), wire.mind("chase", "")],
    ...[wire.buffs(["burn", 1, time]), wire.cast("bolt", time, 9000), wire.stat("mana", sequence)],
    ...[wire.cooldowns(["bolt", time, 9000]), wire.blow(1, -1, 0, "burn"), wire.skill("bolt", 1)],
  ];
  const head = { sequence, time, asks: true, zone: sequence ? undefined : wire.ZONE };
  return wire.frame(head, wire.record(1, ...parts)).split("=")[1];
}

describe("C#", () => {
  after(() => {
    webglPuppet.stop();
    return page.close();
  });

  defineCases("for WebGL", webglPuppet, ["ws", "wss"]);
  definePolling("for WebGL", webglPuppet, "ws");

  test("for WebGL, an address that a browser can't use is named", async (t) => {
    const connect = (url) => webglPuppet.connect(t, url).connected;
    await failsWith(connect("tcp://127.0.0.1:1"), /a browser has only ws:\/\/ and wss:\/\//);
    await failsWith(connect("ws://127.0.0.1:1/#part"), /can't reach the server: .*fragment/);
  });
});

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  describe(`C# on ${name}`, () => {
    const puppet = Puppet.spawn([runtime, PROGRAM, "puppet"], environment);
    after(() => puppet.stop());

    defineCases(`on ${name}`, puppet, SCHEMES);
    definePolling(`on ${name}`, puppet, "tcp");
    defineTrust(`on ${name}`, puppet);
    defineBodies(`on ${name}`, puppet);

    const replay = async (steps) => (await puppet.call("replay", steps.join(" "))).split("|");
    defineMirrors(replay);
    defineSmoothness(replay);

    test("frames of known units, and reading those, allocate nothing", async () => {
      const frames = range(100).map(busyFrame);
      const [events, bytes] = (await puppet.call("garbage", ...frames)).split(" ").map(Number);
      assert.deepEqual({ events, bytes }, { events: 150, bytes: 0 });
    });

    for (const scheme of SCHEMES) {
      test(`over ${scheme}, pushes and sends allocate nothing`, async (t) => {
        const { server, url: relayed } = await startServer(t, scheme);
        const url = hasTls(scheme) ? relayed : `${scheme}://127.0.0.1:${server.port}`;
        // Mono's own TLS makes garbage for each read.
        const threads = runtime === "mono" && hasTls(scheme) ? "own" : "all";
        // On Mono, there must be enough for one small object in each to fill the nursery.
        const rounds = runtime === "mono" && threads === "all" ? 2500 : 200;
        const { stdout } = await run(runtime, ["garbage", url, rounds, threads], {
          ...(threads === "all" && { MONO_GC_PARAMS: "nursery-size=32k" }),
          DOTNET_TieredCompilation: "0",
        });
        const [pushes, gameBytes, allBytes, collections] = stdout.split(" ").map(Number);
        assert.deepEqual({ pushes, gameBytes }, { pushes: 3 * rounds, gameBytes: 0 });
        if (threads === "all") assert.deepEqual([allBytes, collections], [0, 0]);
      });
    }

    test("a console program hears what was pushed before it could listen", async (t) => {
      const sockets = [];
      const url = await startImpostor(t, ({ opcode, id }, socket) => {
        if (opcode === Op.ping) socket.send(encode(frame(opcode, id)));
        // The first's keep-alive shows that it has long had its push.
        if (opcode === Op.acknowledge) sockets.splice(1).forEach(greet);
        if (opcode === Op.hello && sockets.push(socket) === 1) greet(socket);
      });
      const greet = (socket) => {
        socket.send(welcome(1));
        socket.send(encode(frame(1000, 0)));
      };
      assert.equal((await run(runtime, ["listen-late", url])).stdout, "heard\nheard\n");
    });

    test("no change of state is told after a failed request's code has disposed of it", async (t) => {
      const url = await startImpostor(t, ({ opcode }, socket) => {
        if (opcode === Op.hello) socket.send(welcome(1));
        if (opcode === 1000) socket.send(encode(frame(Op.goodbye, 0, Buffer.of(0, 7, 0, 0))));
      });
      assert.equal((await run(runtime, ["dispose-on-failure", url])).stdout, "disposed\n");
    });

    test("its writer ends though the server has stopped reading", async (t) => {
      const url = await startImpostor(t, (_, socket) => {
        socket.send(welcome(1));
        socket.pause();
      });
      const running = run(runtime, ["dispose-unread", url]);
      const tasks = `/proc/${running.child.pid}/task`;
      const names = () =>
        execSync(`cat ${tasks}/*/comm || true`, { encoding: "utf8", stdio: "pipe" });
      await once(running.child.stdout, "data");
      assert.match(names(), /Tickyard writer/);
      await until("the writer to end", () => !/Tickyard writer/.test(names())).finally(() =>
        running.child.stdin.end(),
      );
      await running;
    });

    test("the sample and the manual's programs run, and leave with a goodbye", async (t) => {
      const cwd = folderWith(t, { "tavern.c": cFiles("docs/clients.md")[0] });
      const flags = ["-shared", "-fPIC", "-I", join(ROOT, "core/include")];
      execFileSync("cc", [...flags, "-o", "tavern.so", "tavern.c"], { cwd });
      for (const [script, module, expected] of [
        ["TickyardSamples.EchoSample", "echo", /^The server echoed "Hello" at 20.* ms\.$/m],
        ["Tavern", "./tavern.so", /^Ann: Good evening$/m],
        ["Pinger", "echo", /^(\d+\.\d ms\n){3}The server's clock says 20/],
      ]) {
        const server = await Server.start(t, ["run", ...ANY_PORTS, "--module", module], { cwd });
        const playing = run(runtime, ["play", script, `ws://127.0.0.1:${server.port}`]);
        let printed = "";
        playing.child.stdout.on("data", (text) => {
          printed += text;
        });
        await until(
          () => `${expected} in ${printed}`,
          () => expected.test(printed),
        ).finally(() => playing.child.stdin.end());
        await playing;
        await server.reaches("clients", 0);
        assert.equal(await server.metric("clients_away"), 0);
      }
    });
  });
}

test("the library uses no reflection or made code, and for WebGL no thread, timer or socket", () => {
  const disassemble = (folder) =>
    execFileSync("ikdasm", [join(folder, "Tickyard.Client.dll")], { maxBuffer: 1 << 26 })
      .toString()
      .replace(/\.custom .*/g, ""); // attributes run nothing
  const usesOf = (folder, pattern) => [...new Set(disassemble(folder).match(pattern))];
  const REFLECTION =
    /System\.(Reflection|Type::|Activator|Linq|Dynamic|Runtime\.Serialization|AppDomain)|::GetType\(|Microsoft\.CSharp/g;
  const THREADS = /System\.(Threading\.(Thread|Timer)|Net\.)|Task::(Run|Delay)|ConfigureAwait/g;
  assert.deepEqual(usesOf(usual, REFLECTION), []);
  assert.deepEqual(usesOf(webgl, REFLECTION), []);
  assert.deepEqual(usesOf(webgl, THREADS), []);
  assert.ok(usesOf(usual, THREADS).includes("System.Threading.Thread"));
});
