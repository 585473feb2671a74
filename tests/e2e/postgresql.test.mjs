// The store in PostgreSQL. The tests share one server, and each has a database of its own there.
import { describe } from "node:test";
import { testPart } from "./postgresql/part.mjs";
import { testKills } from "./store/kills.mjs";
import { Postgresql } from "./support/postgresql.mjs";

const postgresql = await Postgresql.start();

describe("the store in PostgreSQL", { concurrency: 4 }, () => {
  testPart(postgresql);
  testKills(() => postgresql.database());
});
