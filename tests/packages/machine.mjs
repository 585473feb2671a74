// The clean root, booted under its own systemd. It shares the tests' network, which has only
// loopback, and what it writes is kept in memory.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../e2e/support/wait.mjs";
import { BUILD, FOLDER, run } from "./artifacts.mjs";

export const USER = "ann";

const LIFETIME_MS = 1_200_000;
const PATH = "PATH=/usr/sbin:/usr/bin:/sbin:/bin";

function childrenOf(pid) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
}

export class Machine {
  static async boot() {
    const machine = new Machine();
    const options = ["--quiet", "--boot", "--register=no", "--volatile=overlay", "--console=pipe"];
    if (!existsSync("/run/systemd/system")) options.push("--keep-unit");
    const places = [
      `--directory=${join(BUILD, "clean-root")}`,
      `--bind-ro=${FOLDER}:/srv/packages`,
    ];
    machine.nspawn = spawn("systemd-nspawn", [...options, ...places], {
      stdio: ["ignore", "ignore", "inherit"],
      timeout: LIFETIME_MS,
    });
    machine.exit = once(machine.nspawn, "exit");
    machine.init = await until("systemd to start", () => {
      assert.equal(machine.nspawn.exitCode, null, "systemd-nspawn has ended");
      const [pid] = childrenOf(machine.nspawn.pid);
      const hasBooted = pid && existsSync(`/proc/${pid}/root/run/systemd/private`);
      return hasBooted && readFileSync(`/proc/${pid}/comm`, "utf8") === "systemd\n" && pid;
    });
    machine.asRoot("systemctl is-system-running --wait || true");
    machine.asRoot(`useradd --create-home ${USER}`);
    return machine;
  }

  #enter(...command) {
    return ["--target", this.init, "--all", "env", "-i", PATH, ...command];
  }

  #enterAsUser(script) {
    const ids = [`--reuid=${USER}`, `--regid=${USER}`, "--init-groups", "--reset-env"];
    return this.#enter("setpriv", ...ids, "bash", "-ec", `cd; ${script}`);
  }

  asRoot(script) {
    return run("nsenter", ...this.#enter("DEBIAN_FRONTEND=noninteractive", "bash", "-ec", script));
  }

  asUser(script) {
    return run("nsenter", ...this.#enterAsUser(script));
  }

  /** Runs a script that ends by exec'ing a server. Resolves, once that is ready, to its `stop`. */
  async serve(script) {
    const child = spawn("nsenter", this.#enterAsUser(script), {
      stdio: ["ignore", "pipe", "pipe"],
    });
    const exit = once(child, "exit");
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (output += text));
    await until(
      () => `the ready line, after: ${output}`,
      () => output.includes("ready game="),
    );
    return async () => {
      process.kill(Number(childrenOf(child.pid)[0]), "SIGTERM");
      assert.deepEqual(await exit, [0, null], output);
    };
  }

  install(...packages) {
    return this.asRoot(`cd /srv/packages
      apt-get install --yes --no-install-recommends ${packages.join(" ")}`);
  }

  has(path) {
    return existsSync(`/proc/${this.init}/root${path}`);
  }

  async halt() {
    this.nspawn.kill("SIGTERM");
    await this.exit;
  }
}
