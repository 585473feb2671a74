// The store in PostgreSQL. The tests share one server, and each has a database of its own there.
import { describe } from "node:test";
import { testCopy } from "./postgresql/copy.mjs";
import { testPart } from "./postgresql/part.mjs";
import { testRestarts, testServer } from "./postgresql/server.mjs";
import { testKills } from "./store/kills.mjs";
import { testPromises } from "./store/promises.mjs";
import { Postgresql } from "./support/postgresql.mjs";

const postgresql = await Postgresql.start();

describe("the store in PostgreSQL", { concurrency: 4 }, () => {
  testRestarts();
  testPart(postgresql);
  testServer(postgresql);
  testCopy(postgresql);
  testPromises(() => postgresql.database());
  testKills(() => postgresql.database());
});
