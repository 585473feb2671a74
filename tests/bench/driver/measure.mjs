// Takes one measurement, in processes of its own that are pinned to CPUs.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** @typedef {import("./types.mjs").Command} Command */
/** @typedef {import("./types.mjs").Job} Job */

const TIME_LIMIT_MS = 600_000;

/** The CPUs that this process may use. */
export const CPUS = allowedCpus();

function allowedCpus() {
  const status = readFileSync("/proc/self/status", "utf8");
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1] ?? "0";
  return ranges.split(",").flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/**
 * The job's command and its client's, pinned. The first CPU takes most interrupts, so subjects run
 * on the last ones.
 * @param {Job} job
 * @returns {Command[]}
 */
export function pinnedCommands(job) {
  const subject = ["taskset", "-c", CPUS.slice(-(job.cores ?? 1)).join(), ...job.command];
  return job.client ? [subject, ["taskset", "-c", String(CPUS[0]), ...job.client]] : [subject];
}

/**
 * Starts a process. `ended` gives its output, or an error with its log if it failed.
 * @param {Command} command
 * @param {NodeJS.Signals} [endingSignal] which is no failure
 */
function start(command, endingSignal = "SIGTERM") {
  const child = spawn(command[0], command.slice(1), {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  let output = "";
  let log = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  child.stderr.on("data", (text) => {
    log += text;
  });
  /** @type {Promise<string>} */
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (status, signal) => {
      if (status === 0 || (child.killed && signal === endingSignal)) return resolve(output);
      const how = signal ?? `status ${status}`;
      reject(new Error(`ended with ${how}: ${command.join(" ")}\n${output}${log}`.trimEnd()));
    });
  });
  return { child, ended };
}

/** @param {Command} command */
async function readFigure(command) {
  const output = await start(command).ended;
  if (!/^\d+\.\d+\n$/.test(output)) {
    throw new Error(`printed ${JSON.stringify(output)}, not a figure: ${command.join(" ")}`);
  }
  return Number(output);
}

/**
 * The fields of a server's ready line.
 * @param {ReturnType<typeof start>} server
 * @returns {Promise<Record<string, string>>}
 */
async function untilReady(server) {
  for await (const line of createInterface({ input: server.child.stdout })) {
    const [word, ...fields] = line.split(" ");
    if (word === "ready") return Object.fromEntries(fields.map((field) => field.split("=")));
  }
  throw new Error("the server ended before it was ready");
}

/**
 * Runs a server for as long as its client takes, and then ends it with a signal.
 * @param {Job} job
 * @param {Command} command
 * @param {Command} client
 * @param {NodeJS.Signals} signal
 */
async function serve(job, command, client, signal) {
  const server = start(command, signal);
  const load = async () => {
    const { game, admin, backend } = await untilReady(server);
    if (backend !== job.backend) console.error(`warning: ${backend} stood in for ${job.backend}`);
    const facts = [`address=${game}`, `admin=${admin}`, `server=${server.child.pid}`];
    return readFigure([...client, ...facts]);
  };
  const figure = load().finally(() => server.child.kill(signal));
  await Promise.allSettled([figure, server.ended]);
  await server.ended; // its failure explains the client's
  return figure;
}

/**
 * @param {Job} job
 * @returns {Promise<number>}
 */
export async function measure(job) {
  job.prepare?.();
  const [command, client] = pinnedCommands(job);
  if (!client) return readFigure(command);

  const figure = await serve(job, command, client, job.audit ? "SIGKILL" : "SIGTERM");
  if (job.audit) await serve(job, command, job.audit, "SIGTERM");
  return figure;
}
