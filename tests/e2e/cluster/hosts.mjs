// Hosts on a private network. Each is a network namespace that has no name, and so ends with its
// processes. Their bridge is in one too, which has no way out.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { atEndOf } from "../support/command.mjs";

const SKIPPED = 77;
const DYING_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"];
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

function run([program, ...args], input) {
  const running = promisify(execFile)(program, args, { env });
  running.child.stdin.on("error", () => {}).end(input);
  return running;
}

/** Runs this script again in a network namespace of its own, and returns only there. */
export function enterOwnNetwork() {
  if (process.env.TICKYARD_HAS_OWN_NETWORK) return;
  const asUser = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const flags = ["--net", ...asUser];
  const trial = spawnSync("unshare", [...flags, "true"], { encoding: "utf8" });
  if (trial.status !== 0) {
    console.error(`this needs network namespaces, so run it as root: ${trial.stderr}`);
    process.exit(SKIPPED);
  }
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = spawnSync("unshare", [...flags, ...DYING_WITH_PARENT, ...again], {
    stdio: "inherit",
    env: { ...process.env, TICKYARD_HAS_OWN_NETWORK: "1" },
  });
  process.exit(status ?? 1);
}

class Host {
  #pid;

  constructor(address, pid) {
    this.host = address;
    this.through = ["nsenter", `--net=/proc/${pid}/ns/net`];
    this.#pid = pid;
  }

  /** From now on it loses what those hosts send it, or only the packets `longerThan` that. */
  loseFrom(senders, { longerThan = 0 } = {}) {
    const rule = `ip saddr { ${senders.map(({ host }) => host)} } ip length > ${longerThan} drop`;
    const table = `table ip faults { chain input { type filter hook input priority 0; ${rule}; }; }`;
    return run([...this.through, "nft", "-f", "-"], table);
  }

  loseNothing() {
    return run([...this.through, "nft", "delete table ip faults"]);
  }

  /** Whether it has sent anything to that port that has not been confirmed. */
  isSendingTo(port) {
    const sockets = readFileSync(`/proc/${this.#pid}/net/tcp`, "utf8").trim().split("\n").slice(1);
    return sockets.some((line) => {
      const [, , remote, , queues] = line.trim().split(/\s+/);
      return Number.parseInt(remote.split(":")[1], 16) === port && Number.parseInt(queues, 16) > 0;
    });
  }
}

async function makeHost(t, number) {
  // TCP would otherwise wait ever longer to send again, and each partition would last twice as long.
  const script = "echo 1 >/proc/sys/net/ipv4/tcp_thin_linear_timeouts && echo && exec cat";
  const holder = spawn("unshare", ["--net", "sh", "-c", script], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  atEndOf(t, () => holder.kill("SIGKILL"));
  await once(holder.stdout, "readable");
  assert.ok(holder.stdout.read(), "can't make a network namespace");
  const made = new Host(`192.0.2.${number}`, holder.pid);
  await run(
    ["ip", "-batch", "-"],
    `link add port${number} type veth peer name wire netns ${holder.pid}
     link set port${number} master switch up\n`,
  );
  await run(
    [...made.through, "ip", "-batch", "-"],
    `link set lo up\naddress add ${made.host}/24 dev wire\nlink set wire up\n`,
  );
  return made;
}

/** Each has an address, `host`, and a launcher, `through`. This process can reach them all. */
export async function makeHosts(t, count) {
  assert.ok(process.env.TICKYARD_HAS_OWN_NETWORK, "call enterOwnNetwork first");
  await run(
    ["ip", "-batch", "-"],
    `link set lo up\nlink add switch type bridge
     address add 192.0.2.254/24 dev switch\nlink set switch up\n`,
  );
  return Promise.all(Array.from({ length: count }, (_, index) => makeHost(t, index + 1)));
}
