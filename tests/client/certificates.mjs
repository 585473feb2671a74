// Certificates, made by the openssl command for one run of the tests.
import { execFileSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../e2e/support/wait.mjs";

const folder = mkdtempSync(join(tmpdir(), "tickyard-certificates-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

function openssl(...args) {
  return execFileSync("openssl", args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

/** Mono's own check of a chain knows only RSA, whose keys are slow to make. So these are shared. */
const [ROOT_KEY, PRIVATE_KEY, MIDDLE_KEY, SERVER_KEY] = [1, 2, 3, 4].map((number) => {
  openssl("genrsa", "-out", `${number}.key`, "2048");
  return `${number}.key`;
});
openssl("ecparam", "-genkey", "-noout", "-name", "prime256v1", "-out", "good.key");

const AUTHORITY = "basicConstraints=critical,CA:TRUE";
// Mono's TLS looks for an address among the names.
const LOOPBACK = "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1";

let made = 0;

/** It signs itself unless it is given an issuer. */
function issue(name, keyFile, extensions, { issuer, days = 1 } = {}) {
  const file = join(folder, `${++made}.pem`);
  writeFileSync(join(folder, "extensions"), extensions);
  const signer = issuer ? ["-CA", issuer.file, "-CAkey", issuer.keyFile] : ["-key", keyFile];
  const fields = ["-days", String(days), "-extfile", "extensions"];
  openssl("req", "-new", "-subj", `/CN=${name}`, "-key", keyFile, "-out", "request");
  openssl("x509", "-req", "-in", "request", ...fields, ...signer, "-out", file);
  const [cert, key] = [file, join(folder, keyFile)].map((path) => readFileSync(path, "utf8"));
  const chain = issuer?.issuer ? cert + issuer.cert : cert;
  return { file, keyFile, issuer, key, cert: chain };
}

/** What each runtime is made to take for one of the system's authorities. */
export const authority = issue("Trusted", ROOT_KEY, AUTHORITY);
/** One that no runtime knows. */
export const privateAuthority = issue("Private", PRIVATE_KEY, AUTHORITY);

export const good = issue("good", "good.key", LOOPBACK, { issuer: authority });

export function naming(names) {
  return issue("server", SERVER_KEY, `subjectAltName=${names}`);
}

/** Makes the certificates that a server of an authority might present. */
export async function issuedBy(issuer) {
  const serve = (extensions, options) =>
    issue("server", SERVER_KEY, extensions, { issuer, ...options });
  const below = (extensions) => ({ issuer: issue("Middle", MIDDLE_KEY, extensions, { issuer }) });
  const name = new X509Certificate(issuer.cert).subject.slice("CN=".length);
  const unnamed = "authorityKeyIdentifier=none\nsubjectKeyIdentifier=none";
  const expired = serve(LOOPBACK, { days: 0 });
  const certificates = {
    valid: serve(LOOPBACK),
    throughIntermediate: serve(LOOPBACK, below(AUTHORITY)),
    faulty: {
      "for another host": serve("subjectAltName=DNS:other.example,IP:127.0.0.2"),
      expired,
      "signed by itself": serve(LOOPBACK, { issuer: undefined }),
      "signed by a server": serve(LOOPBACK, below("basicConstraints=critical,CA:FALSE")),
      "signed by one with no extensions": serve(LOOPBACK, below(unnamed)),
      "for clients alone": serve(`${LOOPBACK}\nextendedKeyUsage=clientAuth`),
      "signed by a namesake": serve(`${LOOPBACK}\n${unnamed}`, {
        issuer: issue(name, MIDDLE_KEY, AUTHORITY),
      }),
    },
  };
  const end = Date.parse(new X509Certificate(expired.cert).validTo);
  await until("a certificate to expire", () => Date.now() > end + 1000);
  return certificates;
}

/** Makes Node, .NET and Mono trust `authority`, and leaves the machine's own stores alone. */
export function trustingEnvironment() {
  const monoStore = join(folder, ".mono/new-certs/Trust");
  const hash = openssl("x509", "-in", authority.file, "-noout", "-subject_hash").trim();
  mkdirSync(monoStore, { recursive: true });
  writeFileSync(join(monoStore, `${hash}.0`), authority.cert);
  const { file } = authority;
  return { NODE_EXTRA_CA_CERTS: file, SSL_CERT_FILE: file, XDG_CONFIG_HOME: folder };
}

/** Makes Chromium trust this one certificate's key. */
export function trustingFlag({ cert }) {
  const key = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  return `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`;
}
