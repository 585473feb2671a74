// Certificates and keys as people get and save them, the keys and flags that name them, and the
// commands that are TLS's clients.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { authority, flagsOf, issue, openssl, servedTo, trusting } from "./support/tls.mjs";

const { name, leaf, chain, key, keys } = issue();
const { intermediate, ca } = authority();
const rsa = issue({ key: "rsa:2048" });
const FLAGS = ["--tls-cert", "game.crt", "--tls-key", "game.key"];

const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const filesOf = (t, cert, secret) => folderWith(t, { "game.crt": cert, "game.key": secret });

describe("files that work", { concurrency: 4 }, () => {
  for (const [what, cert, secret, expected = name] of [
    ["CRLF and a byte-order mark", windows(chain), windows(key)],
    ["two such files joined", windows(leaf) + windows(intermediate), key],
    ["no last newline", chain.trimEnd(), key.trimEnd()],
    ["a chain that begins with the root", ca + intermediate + leaf, key],
    ["text around the blocks", `Bag Attributes\n${leaf}\n\nsubject=x\n${intermediate}`, key],
    ["a key after its parameters", chain, openssl("ecparam -name prime256v1") + key],
    ["a key in DER", chain, openssl("pkey -outform DER", key)],
    ["RSA's older form", rsa.chain, openssl("pkey -traditional", rsa.key), rsa.name],
  ]) {
    test(what, async (t) => {
      const cwd = filesOf(t, cert, secret);
      const server = await Server.start(t, ["run", ...ANY_PORTS, ...FLAGS], { cwd });
      assert.equal(servedTo(await server.connect({ tls: trusting() })), expected);
    });
  }

  test("a certificate in DER", async (t) => {
    const cwd = filesOf(t, openssl("x509 -outform DER", leaf), key);
    const server = await Server.start(t, ["run", ...ANY_PORTS, ...FLAGS], { cwd });
    assert.equal(servedTo(await server.connect({ tls: { ca: ca + intermediate } })), name);
  });

  test("both in one file, which is found from the configuration's folder", async (t) => {
    const config = JSON.stringify({ tls_cert: "tls/both.pem" });
    const folder = folderWith(t, { "game.json": config, "tls/both.pem": key + chain });
    const server = await Server.start(t, ["run", join(folder, "game.json"), ...ANY_PORTS]);
    assert.equal(servedTo(await server.connect({ tls: trusting() })), name);
  });
});

describe("files that are refused", { concurrency: 4 }, () => {
  const encrypt = (line) => openssl(`${line} -passout pass:hunter2`, key);
  const weak = issue({ key: "rsa:1024" });
  const odd = issue({ key: "ec -pkeyopt ec_paramgen_curve:secp256k1" });
  const archive = encrypt(`pkcs12 -export -in ${keys.tls_cert} -inkey ${keys.tls_key}`);
  for (const [what, cert, secret, complaint] of [
    ["another key", chain, issue().key, "key game.key does not match the certificate game.crt"],
    ["another kind of key", chain, rsa.key, "key game.key does not match"],
    ["swapped", key, chain, "certificate game.crt holds a key, and no certificate; .* swapped"],
    ["the certificate twice", chain, chain, "key game.key holds a certificate, and no key"],
    ["a passphrase", chain, encrypt("pkey -aes128"), "key game.key is encrypted"],
    ["the same, older", chain, encrypt("pkey -aes128 -traditional"), "key game.key is encrypted"],
    ["the same, in DER", chain, encrypt("pkcs8 -topk8 -outform DER"), "key game.key is encrypted"],
    ["PKCS #12", archive, key, "certificate game.crt is PKCS #12; make PEM of it"],
    ["UTF-16", Buffer.from(windows(chain), "utf16le"), key, "certificate game.crt is in UTF-16"],
    ["a request", openssl(`req -in ${name}.csr`), key, "certificate game.crt is only a request"],
    ["a public key", chain, openssl("pkey -pubout", key), "key game.key holds only a public key"],
    ["empty", "", key, "certificate game.crt is empty"],
    ["a cut chain", chain.slice(0, -100), key, "certificate game.crt is damaged .* 1 of its 2"],
    ["a cut key", chain, key.slice(0, -60), "key game.key is damaged or cut short"],
    ["too large", Buffer.alloc(2 << 20), key, "certificate game.crt is over 1048576 bytes"],
    ["a weak key", weak.chain, weak.key, "key game.key is RSA of 1024 bits"],
    ["a curve that TLS lacks", odd.chain, odd.key, "key game.key is EC of 256 bits, of a kind"],
  ]) {
    test(what, async (t) => {
      const cwd = filesOf(t, cert, secret);
      for (const command of [["run", ...ANY_PORTS], ["check"]]) {
        const said = await complaintOf(t, 2, [...command, ...FLAGS], { cwd });
        assert.match(said, RegExp(`the TLS ${complaint}`));
        assert.doesNotMatch(said, /[\w+/]{40}/, "it quotes the file");
      }
    });
  }

  for (const [flags, complaint] of [
    [["--tls-cert", "absent.pem"], /certificate absent.pem can't be read: No such file/],
    [["--tls-cert", "/"], /certificate \/ can't be read: Is a directory/],
    [["--tls-key", "game.key"], /key game.key has no certificate; give .* --tls-cert/],
    [
      [`--tls-key=${key}`],
      /^tickyard: tls_cert and tls_key are files' paths, not their content\n$/,
    ],
  ]) {
    test(complaint.source, async (t) => {
      assert.match(await complaintOf(t, 2, ["run", ...ANY_PORTS, ...flags]), complaint);
    });
  }
});

describe("check", { concurrency: 4 }, () => {
  const check = (t, config) => {
    const cwd = folderWith(t, { "game.json": JSON.stringify(config) });
    return new Command(t, ["check", "game.json"], { cwd });
  };
  const listen = "127.0.0.1:7101";

  test("reads each listener's files, and warns of an expiry", async (t) => {
    const soon = issue({ days: 1.9 });
    const config = { ...keys, also_listen: [{ listen, ...soon.keys }] };
    const { stdout, stderr } = await check(t, config).exits(0);
    assert.match(stdout, RegExp(`${name}.chain: ok, .* 89 days left\ngame.json: ok`));
    assert.match(stderr, RegExp(`^game.json: warning: .*${soon.name}.chain expires in 45 hours`));
  });

  for (const [config, complaint] of [
    [issue({ from: -10, days: -2 }).keys, /chain expired at /],
    [{ also_listen: [{ listen, tls_cert: "absent.pem" }] }, /absent.pem can't be read/],
    [{ also_listen: [{ tls_cert: "a" }] }, /:1: also_listen: this entry needs a "listen"/],
    [{ also_listen: [{ listen, tls_crt: "a" }] }, /"tls_crt" in a listener; .* "tls_cert"/],
    [{ also_listen: [{ listen, cores: 1 }] }, /unknown key "cores" in a listener/],
    [{ also_listen: [7101] }, /also_listen: found .*; expected an address or an object/],
    [{ also_listen: listen }, /also_listen: found .*; expected a list/],
    [{ also_listen: Array(16).fill(listen) }, /also_listen: there may be 15 at most/],
  ]) {
    test(`refuses with ${complaint.source}`, async (t) => {
      assert.match((await check(t, config).exits(2)).stderr, complaint);
    });
  }
});

describe("the commands that are clients", { concurrency: 4 }, () => {
  const serve = (t, pair = { keys }) =>
    Server.start(t, ["run", "--module", "echo", ...ANY_PORTS, ...flagsOf(pair)]);
  const trust = ["--tls-ca", authority().path];
  const bots = (host, { port }, ...flags) => [
    ...["bots", "--connect", `tls://${host}:${port}`, "--clients", 5, "--seconds", 0.1, ...flags],
  ];

  for (const [host, transport] of [
    ["127.0.0.1", "tcp"],
    ["localhost", "websocket"],
  ]) {
    test(`bots reach ${host} over ${transport}`, async (t) => {
      const server = await serve(t);
      const args = bots(host, server, "--transport", transport, ...trust);
      assert.match((await new Command(t, args).exits(0)).stdout, /errors +0\n/);
      assert.equal(await server.metric("tls_handshakes"), 5);
    });
  }

  test("talk does too", async (t) => {
    const { port } = await serve(t);
    const through = ["sh", "-c", 'echo 100 hello | "$@"', "sh"];
    const talk = new Command(t, ["talk", "--connect", `tls://127.0.0.1:${port}`, ...trust], {
      through,
    });
    assert.equal((await talk.exits(0)).stdout, "100 ok hello\n");
  });

  for (const [pair, host, flags, complaint] of [
    [{ keys }, "127.0.0.1", [], /unable to get local issuer certificate; .*--tls-ca/],
    [issue({ names: "DNS:other.example" }), "127.0.0.1", trust, /IP address mismatch/],
    [issue({ names: "DNS:other.example" }), "localhost", trust, /hostname mismatch/i],
    [issue({ from: -10, days: -2 }), "127.0.0.1", trust, /certificate has expired/],
    [{ keys }, "127.0.0.1", ["--tls-ca", "absent.pem"], /absent.pem/],
  ]) {
    test(`they refuse with ${complaint.source}`, async (t) => {
      const server = await serve(t, pair);
      assert.match(await complaintOf(t, 1, bots(host, server, ...flags)), complaint);
      assert.equal(await server.metric("frames_received"), 0);
    });
  }

  test("--tls-ca without tls:// is refused, rather than send in the clear", async (t) => {
    assert.match(await complaintOf(t, 2, ["talk", ...trust]), /--tls-ca needs .*tls:\/\//);
  });
});
