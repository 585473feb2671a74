// How a server starts, rests and stops.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ANY_PORTS, complaintOf } from "../support/command.mjs";
import { frame, Op, Status, u32 } from "../support/protocol.mjs";
import { Server } from "../support/server.mjs";
import { cores, launcher, refusal, serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";

const REASONS = { EPERM: "Operation not permitted", ENOSYS: "Function not implemented" };

function allowedCpus(server, task) {
  return server.readProc(`task/${task}/status`).match(/Cpus_allowed_list:\s+(\S+)/)[1];
}

/** The CPUs that each core's thread may run on, such as "0-3". */
function cpusOfCores(server) {
  const tasks = readdirSync(`/proc/${server.child.pid}/task`);
  return range(cores).map((core) => {
    const task = tasks.find((id) => server.readProc(`task/${id}/comm`) === `tyd-core-${core}\n`);
    assert.ok(task, `no thread is named tyd-core-${core}`);
    return allowedCpus(server, task);
  });
}

describe("a server's lifetime", { concurrency: 4 }, () => {
  test("an idle server does not wake, even with a client and a distant timer", async (t) => {
    const server = await serve(t);
    const client = await server.connect();
    await client.call(Op.lobbyCount);
    client.send(frame(Op.remind, 1, u32(3_600_000)));
    await server.reaches("requests", 1);

    const activity = async () => [await server.metric("wakeups"), await server.metric("steps")];
    const staysStillFor = async (ms) => {
      const before = await activity();
      await sleep(ms);
      return String(await activity()) === String(before);
    };
    await until("the server to settle", () => staysStillFor(100));
    assert.ok(await staysStillFor(500));

    const [asleep] = await activity();
    await client.call(Op.ping);
    await server.reaches("wakeups", (wakeups) => wakeups > asleep);
  });

  test("cores are pinned only if there is one for each CPU", async (t) => {
    const available = (await Server.start(t, ["run", ...ANY_PORTS])).cores;
    const server = await serve(t);
    const cpus = cpusOfCores(server);
    if (cores <= available && cores === Number(execFileSync("nproc"))) {
      for (const list of cpus) assert.match(list, /^\d+$/);
      assert.equal(new Set(cpus).size, cores);
    } else {
      assert.deepEqual(new Set(cpus), new Set([allowedCpus(server, server.child.pid)]));
      if (cores > available) await server.logs(/warning.*pinned/);
    }
  });

  test("an idle core does not count as waiting for the disk", async (t) => {
    await (await serve(t)).connect();
    await until("a moment with no task in iowait", () =>
      /^procs_blocked 0$/m.test(readFileSync("/proc/stat", "utf8")),
    );
  });

  for (const signal of ["SIGINT", "SIGTERM"]) {
    test(`${signal} answers open requests, exits 0, and frees the ports at once`, async (t) => {
      const server = await serve(t);
      const clients = await server.connectMany(8);
      for (const client of clients) client.send(frame(Op.remind, 9, u32(3_600_000)));
      await server.reaches("requests", clients.length);
      await server.stop(signal);

      const args = ["--listen", `127.0.0.1:${server.port}`, "--admin", new URL(server.url).host];
      const again = await serve(t, { args });
      assert.deepEqual([again.port, again.url], [server.port, server.url]);
      await again.connect();
      for (const client of clients) {
        await client.closed();
        assert.deepEqual(client.inbox, [frame(Op.remind, 9, "", Status.stopped)]);
      }
    });
  }

  test("a port that another server holds is refused, not shared", async (t) => {
    const address = `127.0.0.1:${(await serve(t)).port}`;
    const args = ["run", ...ANY_PORTS, "--listen", address, "--cores", cores];
    const complaint = await complaintOf(t, 1, args, { through: launcher });
    assert.match(complaint, new RegExp(`${address}.*in use`));
  });

  if (refusal) {
    test("when io_uring is refused, auto falls back to epoll and logs why", async (t) => {
      await (await serve(t)).logs(new RegExp(`io_uring.*${REASONS[refusal]}`));
    });

    test("when io_uring is refused, asking for it fails and names the way out", async (t) => {
      const args = ["run", ...ANY_PORTS, "--backend", "io_uring"];
      const complaint = await complaintOf(t, 1, args, { through: launcher });
      assert.match(complaint, new RegExp(`io_uring.*${REASONS[refusal]}.*epoll`));
    });
  }
});
