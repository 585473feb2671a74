// Times transfers in a PostgreSQL server of its own, whose clients come by a Unix socket.
// It takes WORKLOAD NAME=VALUE..., and prints the nanoseconds for each at the best count of clients.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { Postgresql } from "../../e2e/support/postgresql.mjs";
import { SETTINGS } from "./postgresql-settings.mjs";

const given = Object.fromEntries(process.argv.slice(3).map((argument) => argument.split(/=(.*)/)));
const [ACCOUNTS, MOST_CLIENTS] = [Number(given.accounts), Number(given.clients)];
const [FIRST_GOLD, FEWEST_CLIENTS] = [1000, 4];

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

const settings = { ...SETTINGS, max_connections: MOST_CLIENTS + 10 };
const server = await Postgresql.start({ settings, parent: dirname(given.data) });
const url = server.socketUrlOf("postgres");

/** @type {(clients: number, milliseconds: string) => Promise<{count: number, cost: number}>} */
async function transferWith(clients, milliseconds) {
  const seconds = Math.ceil(Number(milliseconds) / 1000);
  const flags = ["-n", "-M", "prepared", "-f", "-", "-c", clients, "-T", seconds, url];
  const report = await server.run("pgbench", flags.map(String), TRANSFER);
  const count = Number(/actually processed: (\d+)/.exec(report)?.[1]);
  const rate = Number(/tps = ([\d.]+) \((?:without|excluding)/.exec(report)?.[1]);
  assert.ok(count > 0 && rate > 0, report);
  return { count, cost: 1e9 / rate };
}

async function timeTransfers() {
  await server.sql(url, SCHEMA);
  const warmUp = await transferWith(FEWEST_CLIENTS, given.warm_ms);
  const runs = [];
  for (let clients = FEWEST_CLIENTS; clients <= MOST_CLIENTS; clients *= 2) {
    runs.push(await transferWith(clients, given.ms));
    console.error(`${clients} clients: ${runs.at(-1).cost.toFixed(0)} ns`);
  }
  const transfers = runs.reduce((sum, { count }) => sum + count, warmUp.count);
  const totals = await server.sql(url, "SELECT sum(gold), sum(moves) FROM accounts");
  assert.equal(totals, `${ACCOUNTS * FIRST_GOLD}|${2 * transfers}`);
  return Math.min(...runs.map(({ cost }) => cost));
}

try {
  console.log((await timeTransfers()).toFixed(3));
} finally {
  await server.stop();
}
