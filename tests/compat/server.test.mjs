// Holds today's server to each release's frames, names, modules and stores.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, fixture, folderWith } from "../e2e/support/command.mjs";
import { openapi } from "../e2e/support/openapi.mjs";
import { Op, u64 } from "../e2e/support/protocol.mjs";
import { Server } from "../e2e/support/server.mjs";
import { until } from "../e2e/support/wait.mjs";
import { ROOT } from "../package/pages.mjs";
import { arrivalOf } from "./player.mjs";
import { linesOf, pathIn, RELEASES, textOf } from "./releases.mjs";

const [TOUR, STORED] = [7000, 7001];

function serve(t, release, data = ":memory:") {
  const modules = ["echo", "counter", "game", fixture(`${release}/module.so`)];
  const flags = modules.flatMap((module) => ["--module", module]);
  return Server.start(t, ["run", ...ANY_PORTS, "--data", data, ...flags]);
}

function rebuildStore(t, release) {
  const data = folderWith(t, {});
  execFileSync(process.env.SQLITE, ["-bail", join(data, "store.db")], {
    input: textOf(release, "store.sql"),
  });
  return data;
}

/** Each route, parameter, field, type and choice, as a path. */
function promisesIn(value, path = "") {
  if (Array.isArray(value))
    return value.flatMap((item) => promisesIn(item, `${path}/${item?.name ?? ""}`));
  if (typeof value !== "object" || value === null) return [`${path}=${value}`];
  return Object.entries(value)
    .filter(
      ([key, each]) => !(["description", "summary"].includes(key) && typeof each === "string"),
    )
    .flatMap(([key, each]) => promisesIn(each, `${path}/${key}`));
}

const lacking = (promised, present) => promised.filter((each) => !present.includes(each));

for (const release of RELEASES) {
  describe(`as in ${release}`, { concurrency: 2 }, () => {
    test("frames get the same answers", async (t) => {
      const { port } = await serve(t, release);
      let socket;
      let heard = "";
      for (const line of linesOf(release, "frames.txt")) {
        const bytes = line.slice(1).replaceAll(" ", "");
        if (line === "connect") {
          socket?.destroy();
          socket = connect(port, "127.0.0.1").on("data", (chunk) => {
            heard += chunk.toString("hex");
          });
          await once(socket, "connect");
        } else if (line.startsWith(">")) {
          socket.write(bytes, "hex");
        } else {
          await until(
            () => `${line}, after ${heard}`,
            () => heard.length >= bytes.length,
          );
          assert.match(heard, new RegExp(`^${bytes}$`));
          heard = "";
        }
      }
      socket.destroy();
    });

    test("the routes have their fields", () => {
      const { paths, components } = JSON.parse(textOf(release, "openapi.json"));
      assert.deepEqual(lacking(promisesIn({ paths, components }), promisesIn(openapi)), []);
    });

    test("the metrics have their names, kinds and labels", async (t) => {
      const server = await serve(t, release);
      await (await server.connect()).call(TOUR);
      const text = await (await fetch(`${server.url}/metrics`)).text();
      const present = text.replace(/="(\\.|[^"])*"/g, "").match(/(?<=^# TYPE ).*|^tickyard_\S+/gm);
      assert.deepEqual(lacking(linesOf(release, "metrics.txt"), present), []);
    });

    test("the command has its flags, and takes every key", async (t) => {
      for (const line of linesOf(release, "flags.txt")) {
        const [name, ...flags] = line.split(" ");
        const { stdout } = await new Command(t, [name, "--help"]).exits(0);
        assert.deepEqual(lacking(flags, stdout.match(/(?<=^ {2})\S+/gm)), []);
      }
      const { stderr } = await new Command(t, ["check", pathIn(release, "config.json")]).exits(0);
      assert.equal(stderr, "");
    });

    test("its module finds all that it had stored", async (t) => {
      const client = await (await serve(t, release, rebuildStore(t, release))).connect();
      assert.deepEqual(await client.call(Op.add, "ann"), u64(4));
      const stored = async () => String(await client.call(STORED));
      await until("the durable timer", async () => !(await stored()).includes("gold 5,"));
      assert.equal(
        await stored(),
        "for ever 7; gold 105, payday 4102459200; hp 70, attack 45000, rage 1",
      );
    });

    test("the arena has its player", async (t) => {
      const arena = join(ROOT, "modules/examples/arena/arena.json");
      const server = await Server.start(t, [
        "run",
        arena,
        ...ANY_PORTS,
        "--data",
        rebuildStore(t, release),
      ]);
      const { kills, worn, bag } = await arrivalOf(server, "ann");
      assert.equal(kills, 12);
      assert.deepEqual(
        [worn, bag].map((names) => names.filter(Boolean)),
        [["sword"], ["dagger"]],
      );
    });
  });
}
