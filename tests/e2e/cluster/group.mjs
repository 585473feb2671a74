// Five accounts and their history, for the checker in tests/bank.
//
// As there, each of their ten pairs has its own power of two, and at most one move whose outcome is
// not known. So the last balances tell which of those have happened.
import { Status } from "../support/protocol.mjs";
import { range } from "../support/wait.mjs";
import { BankOp, NO_ANSWER } from "./teller.mjs";

export const [ACCOUNTS, PAIRS, FIRST_GOLD] = [5, 10, 1000];
const [OPERATIONS_MAX, READERS] = [512, 2];
const UNSURE = [NO_ANSWER, Status.timeout, Status.stopped];

export class Group {
  #first = range(ACCOUNTS).map(() => FIRST_GOLD);
  #operations = [];
  #freePairs = range(PAIRS);
  #freeReaders = READERS;
  #shift = 0;
  #now = 0;
  #draw;

  constructor(index, draw) {
    this.accounts = range(ACCOUNTS).map((account) => index * ACCOUNTS + account);
    this.#draw = draw;
  }

  /** An operation to send, if it has room for one while it keeps `spare` pairs back. */
  begin(spare) {
    if (this.#operations.length === OPERATIONS_MAX) return undefined;
    const next = this.#draw(4) === 0 ? this.#drawRead() : this.#drawMove(spare);
    if (next) this.#operations.push(Object.assign(next, { sentAt: ++this.#now, endedAt: 0 }));
    return next;
  }

  #drawRead() {
    if (this.#freeReaders === 0) return undefined;
    this.#freeReaders--;
    const from = this.#draw(ACCOUNTS);
    return { opcode: BankOp.balance, from, to: 0, gold: 0, body: [this.accounts[from]] };
  }

  #drawMove(spare) {
    if (this.#freePairs.length <= spare) return undefined;
    const [pair] = this.#freePairs.splice(this.#draw(this.#freePairs.length), 1);
    const ends = [pair % ACCOUNTS, (pair + 1 + Math.floor(pair / ACCOUNTS)) % ACCOUNTS];
    const [from, to] = this.#draw(2) ? ends : ends.reverse();
    const gold = 1 << ((pair + this.#shift) % PAIRS);
    const body = [this.accounts[from], this.accounts[to], gold];
    return { opcode: BankOp.transfer + this.#draw(3), from, to, gold, pair, body };
  }

  end(operation, { status, body }) {
    const isRead = operation.opcode === BankOp.balance;
    if (!isRead && UNSURE.includes(status)) return;
    if (isRead) this.#freeReaders++;
    else this.#freePairs.push(operation.pair);
    if (isRead && status === Status.ok) operation.gold = Number(body.readBigInt64BE());
    Object.assign(operation, { status, endedAt: ++this.#now });
    // What has failed must leave no trace in the balances, and need not fill the history.
    if (status !== Status.ok && (isRead || status !== Status.refused))
      this.#operations.splice(this.#operations.lastIndexOf(operation), 1);
  }

  /** Returns the history as tests/bank/judge.c reads it, and begins the next. */
  close(last) {
    const numbers = [...this.#first, ...last, this.#operations.length];
    for (const { opcode, from, to, gold, sentAt, endedAt, status = Status.ok } of this.#operations)
      numbers.push(opcode, from, to, gold, sentAt, endedAt, status);
    this.#first = last;
    this.#operations = [];
    this.#freePairs = range(PAIRS);
    this.#shift = this.#draw(PAIRS);
    return numbers;
  }
}
