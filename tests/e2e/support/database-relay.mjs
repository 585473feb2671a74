// Stands between a test's own PostgreSQL and its client, to lose their connection at a chosen point.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { atEndOf } from "./command.mjs";

export class DatabaseRelay {
  /** While this is so, a new connection is closed at once. */
  refuses = false;
  /** While this is so, nothing passes, and nothing is closed. */
  isSilent = false;
  /** How often a client has spoken after the server did. */
  roundTrips = 0;
  #trap;
  #sockets = new Set();

  /** `url` then leads to the same database. */
  static async start(t, url) {
    const self = new DatabaseRelay();
    const target = new URL(url);
    const server = createServer((client) => self.#join(client, target)).listen(0, "127.0.0.1");
    await once(server, "listening");
    self.port = server.address().port;
    self.url = `${Object.assign(new URL(url), { port: self.port })}?sslmode=disable`;
    atEndOf(t, () => {
      server.close();
      for (const socket of self.#sockets) socket.destroy();
    });
    return self;
  }

  /**
   * Cuts the client off once it sends `text`, and refuses it from then on. If that `arrives`, the
   * cut comes as the server answers. Otherwise it is held back, and the result is a function that
   * delivers it late, and the server is not told of the cut.
   */
  cutAt(text, { arrives }) {
    return new Promise((sprung) => {
      this.#trap = { text, arrives, sprung };
    });
  }

  #join(client, target) {
    if (this.refuses) return client.destroy();
    const server = connect(Number(target.port), target.hostname);
    let [trap, hasAnswered] = [undefined, true];
    for (const socket of [client, server]) {
      this.#sockets.add(socket.setNoDelay());
      socket.on("error", () => {});
    }
    client.on("close", () => (trap && !trap.arrives) || server.destroy());
    server.on("close", () => client.end());
    const cut = (result) => {
      this.refuses = true;
      client.destroy();
      trap.sprung(result);
    };
    client.on("data", (bytes) => {
      if (this.isSilent) return;
      if (hasAnswered) this.roundTrips++;
      hasAnswered = false;
      if (this.#trap && bytes.includes(this.#trap.text)) [trap, this.#trap] = [this.#trap];
      if (trap && !trap.arrives) cut(() => server.write(bytes));
      else server.write(bytes);
    });
    server.on("data", (bytes) => {
      hasAnswered = true;
      if (trap && !client.destroyed) cut();
      else if (!trap && !this.isSilent) client.write(bytes);
    });
  }
}
