// A client of the bank, whose requests may be answered in any order, or never.
import { Client } from "../support/client.mjs";
import { decoder, frame, u32 } from "../support/protocol.mjs";

export const BankOp = { balance: 210, transfer: 211, give: 212, pay: 213 };

/** The status of a request whose connection has closed. */
export const NO_ANSWER = -1;

export class Teller extends Client {
  #waiting = new Map();
  #lastId = 0;

  constructor(socket) {
    super(socket);
    socket.on("close", () => {
      for (const resolve of this.#waiting.values()) resolve({ status: NO_ANSWER });
    });
  }

  reader() {
    return decoder((reply) => {
      this.#waiting.get(reply.id)?.(reply);
      this.#waiting.delete(reply.id);
    });
  }

  /** The body is these numbers. */
  request(opcode, numbers) {
    if (this.isClosed) return Promise.resolve({ status: NO_ANSWER });
    const id = ++this.#lastId;
    this.send(frame(opcode, id, Buffer.concat(numbers.map(u32))));
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}
