// The subjects that are several processes. A script starts those, and they all share two CPUs.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { erlang, hosted, postgresql, program, toArguments } from "./subjects.mjs";

/** @typedef {import("./types.mjs").Subject} Subject */

const SERVERS = { store: "STORE", nats: "NATS" };

// One scheduler, which does not spin while it waits, since that would count. No sender is suspended
// for a full buffer, and TCP may join small writes. The partner has a port and a cookie of its own,
// on loopback, with no epmd.
const ERLANG_NODE = [
  ...["+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none", "+zdbbl", "65536"],
  ...["-start_epmd", "false", "-erl_epmd_port", "PORT", "-setcookie", "SECRET"],
  ...["-kernel", "inet_dist_use_interface", "{127,0,0,1}", "dist_nodelay", "false"],
];
const ERLANG_PARTNER = "partner@127.0.0.1";

function lackOfNats() {
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const { error } = spawnSync("nats-server", ["--version"], { env });
  return error && "NATS is not installed; Debian's package is nats-server";
}

/**
 * One of the scripts in cluster/, which start their servers as the end-to-end tests do.
 * @param {string} build
 * @param {string} name
 * @param {string[]} args
 * @param {string} [lack]
 */
function script(build, name, args, lack) {
  const path = fileURLToPath(new URL(`../cluster/${name}.mjs`, import.meta.url));
  const variables = [`TICKYARD=${build}/bin/tickyard`, `TICKYARD_FIXTURES=${build}/bench`];
  return { command: ["env", ...variables, process.execPath, path, ...args], cores: 2, lack };
}

/**
 * @param {Subject} partner
 * @param {Subject} leader
 * @returns {Subject}
 */
function sides(partner, leader) {
  return (build, settings) => {
    const words = [partner, leader].flatMap((side) => ["--", ...side(build, settings).command]);
    const lack =
      (words.includes("nats=NATS") ? lackOfNats() : undefined) ??
      (words.includes("store=STORE") ? postgresql(build, settings).lack : undefined);
    return script(build, "sides", words, lack);
  };
}

/**
 * One of the modules in modules/, on two nodes of one core.
 * @param {string} name
 */
export function onNodes(name) {
  return sides(hosted(`${name}_partner`, SERVERS), hosted(name, SERVERS));
}

export const erlangNodes = sides(
  erlang("partner", [...ERLANG_NODE, "-name", ERLANG_PARTNER]),
  (build, settings) =>
    erlang("far_pairs", [...ERLANG_NODE, "-name", "leader@127.0.0.1", "-dist_listen", "false"])(
      build,
      { ...settings, partner: ERLANG_PARTNER },
    ),
);

/** @param {string} reader whose thread reads the socket */
export function natsFloor(reader) {
  /** @type {(role: string) => Subject} */
  const side = (role) => (build, settings) =>
    program("nats_floor", role)(build, { ...settings, reader, nats: SERVERS.nats });
  return sides(side("partner"), side("call"));
}

/** @type {Subject} */
export function bankOnNodes(build, { lease_ms, ...settings }) {
  const own = toArguments({ lease_ms, data: join(build, "bench", "data") });
  const client = [join(build, "bench", "bench_bank_client"), ...toArguments(settings)];
  const lack = lackOfNats() ?? postgresql(build, settings).lack;
  return script(build, "bank", [...own, "--", ...client], lack);
}
