// Steady load for a bank, through all its nodes, and the audit of what they have answered.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { atEndOf } from "../support/command.mjs";
import { Status } from "../support/protocol.mjs";
import { PATIENCE_MS, range, until } from "../support/wait.mjs";
import { ACCOUNTS, FIRST_GOLD, Group, PAIRS } from "./group.mjs";
import { BankOp, Teller } from "./teller.mjs";

const [GROUPS, TICK_MS] = [16, 12];

const nameOf = (status) => Object.keys(Status).find((name) => Status[name] === status);
const totalOf = (balances) => balances.reduce((sum, gold) => sum + gold);

export class Traffic {
  /** Moves that have been acknowledged. */
  moves = 0;
  /** How many requests have ended in each way, but for success and too little gold. */
  failures = {};
  /** Moves whose outcome only an audit has told. */
  unsure = { kept: 0, dropped: 0 };
  #groups;
  #busyGroups = [];
  #sparePairs = 0;
  #tellers = new Map();
  #open = 0;
  #entrances;
  #draw;

  /** `entrances` gives the nodes that take requests now, and `draw` a number below its argument. */
  constructor(t, entrances, draw) {
    this.#entrances = entrances;
    this.#draw = draw;
    this.#groups = range(GROUPS).map((index) => new Group(index, draw));
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    atEndOf(t, () => {
      clearInterval(ticker);
      for (const teller of this.#tellers.values()) teller?.socket.destroy();
    });
  }

  /** It goes on until the audit. Half of the pairs are spare, since a fault uses up the others. */
  start() {
    this.#busyGroups = this.#groups;
    this.#sparePairs = PAIRS / 2;
  }

  useSparePairs() {
    this.#sparePairs = 0;
  }

  /** A wrong row in the store stays to be found only if nothing writes over it. */
  restHalf() {
    this.#busyGroups = this.#groups.slice(GROUPS / 2);
  }

  /** Waits for so many more moves to be acknowledged. */
  flows(count = 100) {
    const wanted = this.moves + count;
    return until(
      () => `${wanted - this.moves} more moves, after ${JSON.stringify(this.failures)}`,
      () => this.moves >= wanted,
    );
  }

  /** The node's open connection. If it has none, one is begun. */
  #tellerAt(node) {
    const teller = this.#tellers.get(node);
    if (teller && !teller.isClosed) return teller;
    if (teller !== null && node.port) {
      this.#tellers.set(node, null);
      Teller.connect(node.port, { host: node.host, as: Teller }).then(
        (made) => this.#tellers.set(node, made),
        () => this.#tellers.delete(node),
      );
    }
    return undefined;
  }

  #tick() {
    const tellers = this.#entrances().flatMap((node) => this.#tellerAt(node) ?? []);
    for (const group of tellers.length > 0 ? this.#busyGroups : []) {
      const operation = group.begin(this.#sparePairs);
      if (operation) this.#perform(tellers[this.#draw(tellers.length)], group, operation);
    }
  }

  async #perform(teller, group, operation) {
    this.#open++;
    const reply = await teller.request(operation.opcode, operation.body);
    this.#open--;
    group.end(operation, reply);
    if (reply.status === Status.ok) {
      if (operation.opcode !== BankOp.balance) this.moves++;
    } else if (reply.status !== Status.refused) {
      const name = nameOf(reply.status) ?? (reply.body ? reply.status : "closed");
      this.failures[name] = (this.failures[name] ?? 0) + 1;
    }
  }

  /** Waits until a node gives every balance, and returns them by group. */
  balancesAt(node) {
    const read = async (account) => {
      const reply = await this.#tellerAt(node)?.request(BankOp.balance, [account]);
      return reply?.status === Status.ok ? Number(reply.body.readBigInt64BE()) : Number.NaN;
    };
    let [balances, isReading] = [undefined, false];
    const readAll = async () => {
      isReading = true;
      const all = await Promise.all(
        this.#groups.map((each) => Promise.all(each.accounts.map(read))),
      );
      if (!all.flat().includes(Number.NaN)) balances = all;
      isReading = false;
    };
    // The reads are not awaited here, so that one that is never answered is a failure too.
    return until(`${node.name} to give every balance`, () => {
      if (!balances && !isReading) readAll();
      return balances;
    });
  }

  /**
   * Reading through every node follows all that it has sent. Then only gifts are on their way, and
   * the balances are final once the total is whole. Gold that is lost uses up the patience.
   */
  async #finalBalances() {
    const isShort = (balances) => totalOf(balances) < ACCOUNTS * FIRST_GOLD;
    const readEverywhere = () => Promise.all(this.#entrances().map((at) => this.balancesAt(at)));
    await readEverywhere();
    for (const deadline = performance.now() + PATIENCE_MS; ; ) {
      const [first, ...others] = await readEverywhere();
      const agree = others.every((other) => String(other) === String(first));
      if (agree && !first.some(isShort)) return first;
      if (performance.now() < deadline) continue;
      assert.ok(agree, "the nodes give different balances");
      return first;
    }
  }

  /** Ends the load, and requires each total to be whole and each history to be serialisable. */
  async audit() {
    this.#busyGroups = [];
    await until(
      () => `answers to ${this.#open} requests`,
      () => this.#open === 0,
    );
    const last = await this.#finalBalances();
    const numbers = this.#groups.flatMap((group, index) => group.close(last[index]));
    const judging = promisify(execFile)(process.env.TICKYARD_BANK_JUDGE, { timeout: PATIENCE_MS });
    judging.child.stdin
      .on("error", () => {})
      .end(Buffer.from(BigInt64Array.from(numbers, BigInt).buffer));
    const { stdout } = await judging.catch(({ stderr, signal }) =>
      assert.fail(stderr || `the judge ended with ${signal}`),
    );
    const [kept, dropped] = stdout.split(" ").map(Number);
    this.unsure.kept += kept;
    this.unsure.dropped += dropped;
  }
}
