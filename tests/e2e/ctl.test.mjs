// tickyard ctl, against a real server.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Clinic, startClinic } from "./support/clinic.mjs";
import { Command, complaintOf, folderWith } from "./support/command.mjs";
import { checkResponse } from "./support/openapi.mjs";

function ctl(t, server, ...args) {
  return new Command(t, ["ctl", ...args, "--admin", server.url]).exits(0);
}

describe("tickyard ctl", { concurrency: 2 }, () => {
  test("prints a table for each list", async (t) => {
    const { server, client, doctor } = await startClinic(t);
    await client.ask(Clinic.dawdle);
    await server.shows("slow-steps", ({ steps }) => steps.some((step) => step.duration_ns > 60e6));
    const expected = {
      status: /^ready +yes\n.*^cores +2\n.*^Warnings:\nseverity +message\nwarning /ms,
      cores: /^index +actors +timers .*\n0 .*\n1 .*\n$/,
      actors: new RegExp(
        `^id +type +name +core +state +depth +oldest +busy +display name\n${doctor.id} +doctor +doctor +0 +awaiting +30 `,
      ),
      timers: /^id +due in +every .*\n\d+ +\S+ min +30.0 min +armed +ward round +6005 /,
      opcodes: /^clinic +a "visitor" +6002 +- +- +1 +1 +\S+ m?s$/m,
      modules: /^clinic +1\.2 .*^clinic:\n.*^beds +gauge +-2 +Beds free,\?or/ms,
      clients: /^id +address .*\n\d+ +127\.0\.0\.1:\d+ .* no +-\n$/,
      zones: /^id +name +core +players +monsters +awake\n\d+ +ward +\d +1 +0 +0\n$/,
      "slow-steps": /^time +\d{4}-.*^\S+ m?s +clinic +a "visitor" +6002 /ms,
    };
    for (const [request, pattern] of Object.entries(expected)) {
      assert.match((await ctl(t, server, request)).stdout, pattern);
    }
    assert.match((await ctl(t, server)).stdout, expected.status);
  });

  test("shows an actor, with nothing in it that a terminal would obey", async (t) => {
    const { server, doctor } = await startClinic(t);
    const { stdout } = await ctl(t, server, "actor", doctor.id);
    assert.match(stdout, /^Awaits:\nkind +sleep\n.*^30 +6003 .* patient +Zoë +\d+\n.*ward round/ms);
    assert.ok(stdout.endsWith('mood  <b>"tired"</b>?[2J?\n'), stdout);
  });

  test("passes filters on, says what it left out, and prints JSON", async (t) => {
    const { server } = await startClinic(t);
    const found = await ctl(t, server, "actors", "--json", "--search", "Zoë", "--core=1");
    const body = JSON.parse(found.stdout);
    checkResponse("GET", "actors", 200, body);
    assert.deepEqual(
      body.actors.map((one) => one.type),
      ["patient"],
    );
    const cut = await ctl(t, server, "actors", "--limit", 1, "--sort", "type");
    assert.match(cut.stdout, /^id .*\n\d+ +a "visitor" .*\n$/);
    assert.match(cut.stderr, /1 of \d are shown/);
    assert.match(
      await complaintOf(t, 2, ["ctl", "actors", "--sort", "size", "--admin", server.url]),
      /one of depth, age/,
    );
  });

  test("finds the token of the same user's server, and acts", async (t) => {
    const { server, doctor } = await startClinic(t);
    assert.equal((await ctl(t, server, "token")).stdout, `${await server.token()}\n`);
    assert.equal(
      (await ctl(t, server, "stop", doctor.id)).stdout,
      `Stopped doctor ${doctor.id}.\n`,
    );
    await server.shows("actors?type=doctor", ({ total }) => total === 0);
    assert.match(
      await complaintOf(t, 1, ["ctl", "stop", doctor.id, "--admin", server.url]),
      /Nothing has that id/,
    );
  });

  test("is told of a token in a named file", async (t) => {
    const flags = ["--admin-token", `${folderWith(t, {})}/token`];
    const { server } = await startClinic(t, flags);
    const args = ["log-level", "debug"];
    assert.match(
      await complaintOf(t, 1, ["ctl", ...args, "--admin", server.url]),
      /Give its file with --admin-token/,
    );
    assert.equal((await ctl(t, server, ...args, ...flags)).stdout, "Set the log level to debug.\n");
  });

  test("says why it can't ask", async (t) => {
    const { server } = await startClinic(t);
    await server.stop();
    const admin = ["--admin", server.url];
    assert.match(
      await complaintOf(t, 1, ["ctl", ...admin]),
      /can't ask the console at .*: Connection refused/,
    );
    assert.match(await complaintOf(t, 1, ["ctl", "token", ...admin]), /you have no token for/);
    for (const [args, pattern] of [
      [["actros"], /no request "actros"; did you mean "actors"/],
      [["stop"], /say which: tickyard ctl stop ID/],
      [["stop", "1/../2"], /is not an id/],
      [["status", "1"], /an argument too many/],
      [["zones", "--sort", "age"], /--sort does not apply to zones/],
      [["--json=yes"], /--json takes no value/],
      [["--admin-token", "/nonexistent"], /can't read \/nonexistent/],
    ]) {
      assert.match(await complaintOf(t, 2, ["ctl", ...args, ...admin]), pattern);
    }
  });
});
