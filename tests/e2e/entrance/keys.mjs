// What is said about bad values for the keys and flags that guard the entrance.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ANY_PORTS, complaintOf, folderWith } from "../support/command.mjs";

const NOT_AN_ORIGIN = "must be a scheme and one host, with no path";

/** Each of `lines` is a line of a file, and what must be said about it, if anything. */
async function assertComplaints(t, lines) {
  const cwd = folderWith(t, { "game.json": lines.map(([line]) => line).join("\n") });
  const said = (await complaintOf(t, 2, ["run", "game.json", ...ANY_PORTS], { cwd })).split("\n");
  const expected = lines.flatMap(([, fault], i) => (fault ? `game.json:${i + 1}: ${fault}` : []));
  assert.deepEqual(
    said.filter(Boolean).map((line, i) => line.slice(0, expected[i]?.length)),
    expected,
  );
}

describe("the entrance's keys", { concurrency: 4 }, () => {
  test("each bad value is reported with its line", (t) =>
    assertComplaints(t, [
      ['{"listen": "::1:7100",', 'listen: "::1:7100" is not [IPV6]:PORT'],
      ['"admin": "[::1]:7180",', 'admin: "[::1]:7180" looks like IPv6'],
      ['"proxy_protocol": "yes",', "proxy_protocol: found"],
      ['"origins": ["https://game.example", "http://[::1]:8080",'],
      ["  7,", "origins: found a number; expected text in quotes"],
      ...[
        "game.example",
        "https://game.example/play",
        "http://127.1",
        "http://a:99999",
        "https://*.example",
        "://x",
        "",
      ].map((text) => [`  "${text}",`, `origins: the origin "${text}" ${NOT_AN_ORIGIN}`]),
      [
        '  "https://bücher.example",',
        'origins: the origin "https://bücher.example" must be in ASCII',
      ],
      ['  "wss://game.example",', `origins: the origin "wss://game.example" must be the page's`],
      ['], "limits": {'],
      ['  "client_rate": 0,', "client_rate: found 0; expected a whole number from 1"],
      ['  "client_burst": 1.5,', "client_burst: found 1.5; expected a whole number from 1"],
      ['  "address_clients": -1,', "address_clients: found -1; expected a whole number from 1"],
      ['  "memberships": 0,', "memberships: found 0; expected a whole number from 1"],
      ['  "resume_bytes": 0,', "resume_bytes: found 0; expected a whole number from 1"],
      ['  "resume_timeout_ms": "never",', 'resume_timeout_ms: found the quoted text "never"'],
      ['  "login_timeout_ms": 0,', "login_timeout_ms: found 0; expected a number from 1"],
      ["}}"],
    ]));

  test("one origin must still be in a list", (t) =>
    assertComplaints(t, [['{"origins": "https://game.example"}', "origins: found"]]));

  for (const [keys, expected] of [
    [{ limits: { output_bytes: 200_000, resume_bytes: 100_001 } }, /resume_bytes.*output_bytes/],
    [
      { origins: Array(1025).fill("https://game.example") },
      /game.json:1: origins: there may be 1024 at most/,
    ],
  ]) {
    test(`a file is refused with ${expected}`, async (t) => {
      const cwd = folderWith(t, { "game.json": JSON.stringify(keys) });
      assert.match(await complaintOf(t, 2, ["run", "game.json", ...ANY_PORTS], { cwd }), expected);
    });
  }

  for (const [flags, expected] of [
    [["--origin", "game.example"], new RegExp(`--origin: .*${NOT_AN_ORIGIN}`)],
    [["--listen", "[::1]"], /--listen: "\[::1]" is not \[IPV6]:PORT/],
    [["--listen", "[::g]:0"], /--listen: "\[::g]:0" is not \[IPV6]:PORT/],
    [["--listen", "[::1]:65536"], /--listen: the port .* must be from 0 to 65535/],
  ]) {
    test(`${flags.join(" ")} is refused`, async (t) => {
      assert.match(await complaintOf(t, 2, ["run", ...ANY_PORTS, ...flags]), expected);
    });
  }
});
