// Certificates that the openssl command makes as the tests run, under a root and an intermediate.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSecureContext } from "node:tls";

export const VERSIONS = ["TLSv1.2", "TLSv1.3"];
export const ECDSA = "ec -pkeyopt ec_paramgen_curve:P-256";

const CONFIG = `
[ca]
default_ca = own
[own]
database = index.txt
new_certs_dir = .
rand_serial = yes
default_md = sha256
unique_subject = no
copy_extensions = copy
policy = any
[any]
commonName = supplied
[req]
distinguished_name = any
`;
const AS_AUTHORITY = "-addext basicConstraints=critical,CA:TRUE";
const DAY_MS = 86_400_000;

let folder;
let issued = 0;

/** Runs a line of openssl's in the folder of this process's certificates. */
export function openssl(line, input) {
  return execFileSync("openssl", line.split(/\s+/), { cwd: folder, input, stdio: "pipe" });
}

function dateIn(days) {
  return new Date(Date.now() + days * DAY_MS).toISOString().replace(/[-:T]|\.\d+/g, "");
}

/** Writes NAME.key, and returns its certificate. */
function sign(name, by, { key = ECDSA, extension, from = -1, days = 365 }) {
  openssl(`req -config ca.cnf -newkey ${key} -nodes -subj /CN=${name} ${extension}
    -keyout ${name}.key -out ${name}.csr`);
  const signer = by === name ? "-selfsign" : `-cert ${by}.pem`;
  openssl(`ca -config ca.cnf -batch -notext ${signer} -keyfile ${by}.key -in ${name}.csr
    -startdate ${dateIn(from)} -enddate ${dateIn(days)} -out ${name}.pem`);
  return readFileSync(join(folder, `${name}.pem`), "utf8");
}

let made;

/** What a client must trust: `ca` as text, and `path`. */
export function authority() {
  if (made) return made;
  folder = mkdtempSync(join(tmpdir(), "tickyard-tls-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "ca.cnf"), CONFIG);
  writeFileSync(join(folder, "index.txt"), "");
  const ca = sign("root", "root", { extension: AS_AUTHORITY });
  const intermediate = sign("intermediate", "root", { extension: AS_AUTHORITY });
  made = { ca, intermediate, path: join(folder, "root.pem") };
  return made;
}

/** A pair for loopback, as `leaf`, `chain` and `key`. `keys` name its files for a configuration. */
export function issue({ names = "IP:127.0.0.1,DNS:localhost", days = 90, ...options } = {}) {
  const { intermediate } = authority();
  const name = `game-${++issued}`;
  const extension = `-addext subjectAltName=${names}`;
  const leaf = sign(name, "intermediate", { extension, days, ...options });
  const keys = { tls_cert: join(folder, `${name}.chain`), tls_key: join(folder, `${name}.key`) };
  const chain = leaf + intermediate;
  writeFileSync(keys.tls_cert, chain);
  return { name, leaf, chain, key: readFileSync(keys.tls_key, "utf8"), keys };
}

export function flagsOf({ keys }) {
  return ["--tls-cert", keys.tls_cert, "--tls-key", keys.tls_key];
}

const contexts = {};

/** Options for a client, which checks the server's certificate. */
export function trusting(version) {
  const { ca } = authority();
  contexts[version] ??= createSecureContext({ ca, minVersion: version, maxVersion: version });
  return { secureContext: contexts[version] };
}

/** The name of the pair that a client was served. */
export function servedTo(client) {
  return client.socket.getPeerCertificate().subject.CN;
}
