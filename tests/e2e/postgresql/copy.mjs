// tickyard store copy.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Command, complaintOf, folderWith } from "../support/command.mjs";
import { DatabaseRelay } from "../support/database-relay.mjs";
import { Op } from "../support/protocol.mjs";
import {
  countIn,
  crashedStoreOf,
  entriesIn,
  grownStore,
  kill,
  Load,
  query,
  runFlags,
  serveStore,
  storeIn,
} from "../support/store.mjs";
import { until } from "../support/wait.mjs";

const copy = (t, from, to) => new Command(t, ["store", "copy", from, to]).exits(0);
const refusal = (t, from, to, status = 1) => complaintOf(t, status, ["store", "copy", from, to]);
const lastVersionIn = (data) => query(storeIn(data), "SELECT * FROM counters")[0].last_version;

export function testCopy(postgresql) {
  test("a killed server's world goes to a database and back, with its versions", async (t) => {
    const [data, back, url] = [folderWith(t, {}), folderWith(t, {}), await postgresql.database()];
    const { server, client } = await serveStore(t, data);
    await client.call(Op.hoard, "h");
    await client.call(Op.promise, "ann");
    const load = new Load();
    await load.start(server);
    await until("some trades", () => load.acknowledged.trades > 50);
    await kill(server);

    const { stdout } = await copy(t, data, url);
    const entries = entriesIn(storeIn(data));
    const inSpace = (space) => entries.filter((each) => each.space === space).length;
    assert.match(stdout, new RegExp(`actors ${inSpace(1)}, keys ${inSpace(0)}, other entries 3,`));
    await copy(t, url, back);
    assert.deepEqual(entriesIn(storeIn(back)), entries);
    assert.equal(lastVersionIn(back), lastVersionIn(data));

    await postgresql.sql(url, "UPDATE tickyard.view SET version = 1e12");
    const later = folderWith(t, {});
    await copy(t, url, later);
    assert.equal(lastVersionIn(later), 1e12);
    await load.verify((await serveStore(t, url)).client);
  });

  test("a copy refuses what is missing, damaged or not empty", async (t) => {
    const [data, url] = [crashedStoreOf(t, "0.1"), await postgresql.database()];
    const absent = join(folderWith(t, {}), "absent");
    assert.match(await refusal(t, absent, url), /there is no store in .*absent/);
    assert.match(await refusal(t, url, absent), /has no store/);
    assert.ok(!existsSync(absent));
    assert.match(await refusal(t, data, data, 2), /the source is the target/);
    assert.match(await refusal(t, data, "mysql://ann:sesame@db", 2), /^[^@]*or a postgresql:/);
    assert.match(await complaintOf(t, 2, ["store", "copy", data]), /store copy FROM TO/);

    assert.match((await copy(t, data, url)).stdout, /actors [1-9]/);
    assert.match(await refusal(t, data, url), /the target has entries already/);
    assert.match(await refusal(t, url, data), /the target has entries already/);
    await postgresql.sql(url, "UPDATE tickyard.entries SET checksum = ~checksum WHERE space = 1");
    assert.match(await refusal(t, url, absent), /of space 1 is damaged/);
    assert.match(await complaintOf(t, 1, runFlags(absent)), /a copy into it was cut short/);
  });

  test("a copy refuses a source or a target that a server is using", async (t) => {
    const [data, url] = [folderWith(t, {}), await postgresql.database()];
    const servers = await Promise.all([data, url].map((each) => serveStore(t, each)));
    const pairs = [data, url].flatMap((used) => [
      [used, folderWith(t, {})],
      [crashedStoreOf(t, "0.1"), used],
    ]);
    for (const complaint of await Promise.all(pairs.map(([from, to]) => refusal(t, from, to))))
      assert.match(complaint, /another server/);
    for (const { client } of servers) assert.equal(countIn(await client.call(Op.add, "ann")), 1);
  });

  test("a copy that is cut short, or differs, is never served, and can be made again", async (t) => {
    const [data, url] = [grownStore(t, "0.1", 9000), await postgresql.database()];
    const relay = await DatabaseRelay.start(t, url);
    const stored = async () =>
      Number(await postgresql.sql(url, "SELECT count(*) FROM tickyard.entries"));
    relay.cutAt("filler 999", { arrives: true });
    assert.match(await refusal(t, data, relay.url), /can't use the database/);
    assert.ok((await stored()) > 4000);
    assert.match(await complaintOf(t, 1, runFlags(url)), /a copy into it was cut short/);
    assert.match(await refusal(t, url, folderWith(t, {})), /a copy into it was cut short/);

    await postgresql.sql(
      url,
      `CREATE FUNCTION lose() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql;
       CREATE TRIGGER lose BEFORE INSERT ON tickyard.entries FOR EACH ROW
       WHEN (NEW.key = 'filler 77') EXECUTE FUNCTION lose()`,
    );
    assert.match(await refusal(t, data, url), /the copy differs from its source/);
    assert.match(await complaintOf(t, 1, runFlags(url)), /a copy into it was cut short/);
    await postgresql.sql(url, "DROP FUNCTION lose CASCADE");
    await copy(t, data, url);
    assert.equal(await stored(), entriesIn(storeIn(data)).length);
  });
}
