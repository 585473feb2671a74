// Times transfers in a PostgreSQL server of its own, which listens only on a socket in its folder.
// It takes WORKLOAD NAME=VALUE..., and prints the nanoseconds for each at the best count of clients.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const given = Object.fromEntries(process.argv.slice(3).map((argument) => argument.split(/=(.*)/)));
const [ACCOUNTS, MOST_CLIENTS] = [Number(given.accounts), Number(given.clients)];
const [FIRST_GOLD, FEWEST_CLIENTS, NOBODY, PATIENCE_MS] = [1000, 4, 65534, 60_000];

// PostgreSQL refuses to run as root. The server must not outlive this process.
const isRoot = process.getuid() === 0;
const AS_OWNER = [
  ...(isRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : []),
  "--pdeathsig=QUIT",
];

// All that makes a commit durable stays on. No checkpoint falls within a run.
const SETTINGS = {
  listen_addresses: "",
  fsync: "on",
  synchronous_commit: "on",
  max_connections: MOST_CLIENTS + 10,
  shared_buffers: "256MB",
  wal_level: "minimal",
  max_wal_senders: 0,
  max_wal_size: "8GB",
  checkpoint_timeout: "1h",
  jit: "off",
};

// Half-empty pages let an update stay in its page. Rows are locked in order, so none deadlock.
const SCHEMA = `
  CREATE TABLE accounts (
    id integer PRIMARY KEY, gold bigint NOT NULL, moves integer NOT NULL
  ) WITH (fillfactor = 50);
  INSERT INTO accounts SELECT id, ${FIRST_GOLD}, 0 FROM generate_series(0, ${ACCOUNTS - 1}) id;
  CREATE FUNCTION transfer(payer integer, payee integer, amount integer) RETURNS void AS $$
  BEGIN
    IF payee < payer THEN
      UPDATE accounts SET gold = gold + amount, moves = moves + 1 WHERE id = payee;
    END IF;
    UPDATE accounts SET gold = gold - amount, moves = moves + 1 WHERE id = payer AND gold >= amount;
    IF NOT FOUND THEN RAISE 'too little gold'; END IF;
    IF payee > payer THEN
      UPDATE accounts SET gold = gold + amount, moves = moves + 1 WHERE id = payee;
    END IF;
  END $$ LANGUAGE plpgsql;
  VACUUM ANALYZE accounts;`;

const TRANSFER = `
\\set payer random(0, ${ACCOUNTS - 1})
\\set payee (:payer + random(1, ${ACCOUNTS - 1})) % ${ACCOUNTS}
SELECT transfer(:payer, :payee, 1);`;

/** On the build's disk, unless the server's user can't reach that. */
function makeFolder() {
  const parent = dirname(given.data);
  const isReachable = spawnSync("setpriv", [...AS_OWNER, "test", "-x", parent]).status === 0;
  const made = mkdtempSync(join(isReachable ? parent : "/var/tmp", "postgresql-"));
  if (isRoot) chownSync(made, NOBODY, NOBODY);
  return made;
}

const folder = makeFolder();
// A socket's path must be short, which the build folder's need not be.
const sockets = mkdtempSync("/tmp/tickyard-postgresql-");
if (isRoot) chownSync(sockets, NOBODY, NOBODY);

// Nothing in the caller's environment may point a client at another server.
const options = {
  cwd: folder,
  env: { PATH: process.env.PATH, PGHOST: sockets, PGUSER: "bench", PGDATABASE: "postgres" },
};

/** @type {(program: string, args: string[], input?: string) => string} */
function run(program, args, input) {
  const command = [...AS_OWNER, join(given.programs, program), ...args];
  return execFileSync("setpriv", command, { ...options, input, encoding: "utf8", stdio: "pipe" });
}

/** @param {string} sql */
const query = (sql) => run("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1"], sql).trim();

/** @param {import("node:child_process").ChildProcess} server */
async function untilReady(server) {
  const deadline = performance.now() + PATIENCE_MS;
  while (spawnSync(join(given.programs, "pg_isready"), options).status !== 0) {
    assert.ok(server.exitCode === null && performance.now() < deadline, "no server has started");
    await sleep(20);
  }
}

/** @type {(clients: number, milliseconds: string) => {count: number, cost: number}} */
function transferWith(clients, milliseconds) {
  const seconds = Math.ceil(Number(milliseconds) / 1000);
  const flags = ["-n", "-M", "prepared", "-f", "transfer.sql", "-c", clients, "-T", seconds];
  const report = run("pgbench", flags.map(String));
  const count = Number(/actually processed: (\d+)/.exec(report)?.[1]);
  const rate = Number(/tps = ([\d.]+) \((?:without|excluding)/.exec(report)?.[1]);
  assert.ok(count > 0 && rate > 0, report);
  return { count, cost: 1e9 / rate };
}

function timeTransfers() {
  query(SCHEMA);
  const warmUp = transferWith(FEWEST_CLIENTS, given.warm_ms);
  const runs = [];
  for (let clients = FEWEST_CLIENTS; clients <= MOST_CLIENTS; clients *= 2) {
    runs.push(transferWith(clients, given.ms));
    console.error(`${clients} clients: ${runs.at(-1).cost.toFixed(0)} ns`);
  }
  const transfers = runs.reduce((sum, { count }) => sum + count, warmUp.count);
  const totals = query("SELECT sum(gold), sum(moves) FROM accounts");
  assert.equal(totals, `${ACCOUNTS * FIRST_GOLD}|${2 * transfers}`);
  return Math.min(...runs.map(({ cost }) => cost));
}

async function serveAndTime() {
  run("initdb", ["-D", "data", "-U", "bench", "--auth=trust", "--no-locale"]);
  writeFileSync(join(folder, "transfer.sql"), TRANSFER, { mode: 0o644 });
  const settings = Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const command = [join(given.programs, "postgres"), "-D", "data", "-k", sockets, ...settings];
  const server = spawn("setpriv", [...AS_OWNER, ...command], {
    ...options,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(server, "exit");
  try {
    await untilReady(server);
    return timeTransfers();
  } finally {
    server.kill("SIGINT");
    await ended;
  }
}

try {
  console.log((await serveAndTime()).toFixed(3));
} finally {
  for (const each of [folder, sockets]) rmSync(each, { recursive: true });
}
