// One machine's life with the packages. Each test goes on from the one before.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client } from "../e2e/support/client.mjs";
import { until } from "../e2e/support/wait.mjs";
import { cFiles, codeBlocks } from "../package/pages.mjs";
import { ARCHIVE, DEB, DEV_DEB, DEVEL_RPM, RPM, run } from "./artifacts.mjs";
import { Machine, USER } from "./machine.mjs";

const [GAME_PORT, CONSOLE] = [7100, "http://127.0.0.1:7180"];
const [OP_ADD, OP_CHOOSE, OP_SURVEY] = [200, 1000, 1001];
const [NUMBER_FIELD_1, TEXT_FIELD_1] = [0x08, 0x0a]; // tags in Protocol Buffers
const CONFIGURATION = "/etc/tickyard/server.json";
const STORE = "/var/lib/tickyard/tickyard-data/store.db";
const TOKEN = "--admin-token /run/tickyard/token";

const machine = await Machine.boot();
after(() => machine.halt());

const service = (property) => machine.asRoot(`systemctl show --value -p ${property} tickyard`);
const page = async (url) => (await fetch(url, { headers: { connection: "close" } })).text();
const metrics = () => page(`${CONSOLE}/metrics`);

function write(path, text) {
  machine.asUser(`mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND`);
}

async function call(opcode, body) {
  const client = await Client.connect(GAME_PORT);
  const reply = await client.call(opcode, body);
  client.socket.destroy();
  return reply;
}

async function count() {
  return Number((await call(OP_ADD, Buffer.from("visits"))).readBigUInt64BE());
}

async function playDemo(script) {
  const stop = await machine.serve(script);
  try {
    assert.match(await page(`http://127.0.0.1:${GAME_PORT}/`), /Tickyard Arena/);
    assert.match(await page(CONSOLE), /<script/);
    for (const figure of [/^tickyard_clients{.*} [1-9]/m, /calls_total{module="combat".*} [1-9]/])
      await until(`the bots to raise ${figure}`, async () => figure.test(await metrics()));
  } finally {
    await stop();
  }
}

/** Builds the new module with another stamina, and returns what its next survey should leave. */
function rebuildWith(stamina) {
  machine.asUser(`cd quest; sed -i 's/STAMINA_MAX = [0-9]*/STAMINA_MAX = ${stamina}/' quest.c
    cmake --build build`);
  return stamina - 10;
}

let scouts = 0;

/** With a new scout, since the others have their stamina saved. */
async function survey() {
  const client = await Client.connect(GAME_PORT);
  const name = `scout ${++scouts}`;
  await client.call(OP_CHOOSE, Buffer.from([TEXT_FIELD_1, name.length, ...Buffer.from(name)]));
  const [tag, ...stamina] = await client.call(OP_SURVEY);
  client.socket.destroy();
  assert.equal(tag, NUMBER_FIELD_1);
  return stamina.reduceRight((high, byte) => high * 128 + (byte % 128), 0);
}

test("the runtime's deb installs alone, and starts nothing", () => {
  machine.install(`./${DEB}`);
  assert.equal(service("ActiveState"), "inactive");
  assert.equal(service("UnitFileState"), "disabled");
  assert.ok(!machine.has("/usr/bin/gcc"));
  machine.asUser("tickyard check /etc/tickyard/server.json --module bank");
  assert.ok(machine.has("/usr/share/man/man1/tickyard.1.gz"));
  assert.ok(machine.has("/usr/share/bash-completion/completions/tickyard"));
});

test("an ordinary user runs the demo", () => playDemo("exec tickyard demo"));

test("systemd finds no fault in the unit, and rates its exposure under 2 of 10", () => {
  assert.equal(machine.asRoot("systemd-analyze verify --man=no tickyard.service 2>&1"), "");
  machine.asRoot("systemd-analyze security --threshold=20 tickyard.service");
});

test("the service runs as installed: confined, on io_uring, with its cores pinned", async () => {
  machine.asRoot("systemctl enable --now tickyard");
  assert.equal(await count(), 1);
  assert.match(await metrics(), /^tickyard_build_info{.*backend="io_uring"/m);

  const proc = `/proc/${service("MainPID")}`;
  assert.equal(machine.asRoot(`stat -c %U ${proc}`), "tickyard");
  const status = machine.asRoot(`cat ${proc}/status`);
  assert.match(status, /^CapBnd:\s0+$/m);
  const filtersIn = (text) => Number(text.match(/^Seccomp_filters:\s(\d+)/m)[1]);
  assert.ok(filtersIn(status) > filtersIn(machine.asRoot("cat /proc/1/status")));
  assert.match(machine.asRoot(`cat ${proc}/task/*/status`), /^Cpus_allowed_list:\s\d+$/m);

  // A container can't go above its host's limit.
  const filesOf = (path) =>
    Number(machine.asRoot(`cat ${path}/limits`).match(/open files +\d+ +(\d+)/)[1]);
  assert.equal(service("LimitNOFILE"), "1048576");
  assert.equal(service("StartLimitIntervalUSec"), "0");
  assert.ok(filesOf(proc) >= Math.min(1048576, filesOf("/proc/1")));
});

test("the token is the administrator's alone, and makes a backup", () => {
  const backup = "tickyard ctl backup /var/lib/tickyard/backup.db";
  assert.match(machine.asUser(`! ${backup} ${TOKEN} 2>&1`), /Permission denied/);
  machine.asRoot(`${backup} ${TOKEN}`);
  assert.ok(machine.has("/var/lib/tickyard/backup.db"));
});

test("the service feeds its watchdog, which restarts it once it hangs", async () => {
  const folder = "/run/systemd/system/tickyard.service.d";
  machine.asRoot(`mkdir ${folder}
    printf '[Service]\nWatchdogSec=2\nWatchdogSignal=SIGKILL\n' > ${folder}/quick.conf
    systemctl daemon-reload; systemctl restart tickyard`);
  const [pid, fed] = [service("MainPID"), Number(service("WatchdogTimestampMonotonic"))];
  await until("notices", () => Number(service("WatchdogTimestampMonotonic")) > fed + 2e6);
  assert.equal(service("MainPID"), pid);

  machine.asRoot(`kill -STOP ${pid}`);
  await until("a restart", () => service("NRestarts") === "1" && service("SubState") === "running");
  machine.asRoot(`rm -r ${folder}; systemctl daemon-reload; systemctl stop tickyard`);
  assert.equal(service("Result"), "success");
});

const withStamina = (stamina, file) =>
  `sed -i 's/NAME_BYTES_MAX = [0-9]*/NAME_BYTES_MAX = ${stamina}/' ${file}`;

test("with that deb alone, an ordinary user makes, tests, runs and reloads a Lua game", async () => {
  for (const path of ["bin/gcc", "include/google"]) assert.ok(!machine.has(`/usr/${path}`), path);
  assert.match(machine.asUser("tickyard new den --lua; cd den; tickyard test"), /4 passed, 0 f/);
  const stop = await machine.serve("cd den; exec tickyard run server.json --watch");
  try {
    assert.equal(await survey(), 90);
    machine.asUser(withStamina(200, "den/den.lua"));
    await until("the new code", async () => (await survey()) === 190);
  } finally {
    await stop();
  }
});

test("the confined service loads and reloads that game, and stops an endless loop", async () => {
  const own = "/opt/game/den.lua";
  machine.asRoot(`install -D -m 644 -t /opt/game /home/${USER}/den/{den.lua,*.proto}
    cp ${CONFIGURATION} /root; sed -i 's|"echo"|"${own}"|' ${CONFIGURATION}
    systemctl start tickyard`);
  assert.equal(await survey(), 190);
  assert.match(machine.asRoot(`cat /proc/${service("MainPID")}/timers`), /^signal: 26\//m);
  machine.asRoot(`${withStamina(300, own)}; tickyard ctl reload den ${TOKEN}`);
  assert.equal(await survey(), 290);

  machine.asRoot(`sed -i 's/^function scout:survey()/& while true do end/' ${own}
    tickyard ctl reload den ${TOKEN}`);
  const lines = `'Choose {"name": "ann"}' Survey`;
  assert.match(machine.asRoot(`printf '%s\\n' ${lines} | tickyard talk ${TOKEN}`), /Survey limit/);
  machine.asRoot(`systemctl stop tickyard; mv /root/server.json ${CONFIGURATION}`);
});

test("an ordinary user makes, builds, tests and runs a module, which --watch reloads", async () => {
  machine.install(`./${DEV_DEB}`, ...run("dpkg-deb", "-f", DEV_DEB, "Recommends").split(", "));
  machine.asUser(`tickyard new quest; cd quest
    cmake -S . -B build; cmake --build build; ctest --test-dir build --no-tests=error`);
  const stop = await machine.serve("cd quest; exec tickyard run server.json --watch");
  try {
    assert.equal(await survey(), 90);
    const left = rebuildWith(200);
    await until("the new code", async () => (await survey()) === left);
  } finally {
    await stop();
  }
});

test("the module builds with pkg-config too", () => {
  const compile = codeBlocks("docs/install.md", "sh").find((block) =>
    block.includes("-o scout.so"),
  );
  machine.asUser(`cd quest; ${compile.replaceAll("scout", "quest")}
    tickyard check server.json --module ./quest.so`);
});

test("the service takes that module, and reloads it by systemctl and by ctl", async () => {
  const deploy = `install -D -m 644 /home/${USER}/quest/build/quest.so /opt/game/quest.so`;
  machine.asRoot(`${deploy}; sed -i 's|"echo"|"/opt/game/quest.so"|' ${CONFIGURATION}
    systemctl start tickyard`);
  const pid = service("MainPID");
  assert.equal(await survey(), 190);

  let left = rebuildWith(300);
  machine.asRoot(`${deploy}; systemctl reload tickyard`);
  await until("the new code", async () => (await survey()) === left);
  left = rebuildWith(400);
  machine.asRoot(`${deploy}; tickyard ctl reload quest ${TOKEN}`);
  assert.equal(await survey(), left);
  assert.equal(service("MainPID"), pid);
});

test("an upgrade restarts the service, and keeps its configuration and data", async () => {
  const [pid, edited] = [service("MainPID"), machine.asRoot(`cat ${CONFIGURATION}`)];
  machine.asRoot(`cd /tmp; dpkg-deb --raw-extract /srv/packages/${DEB} later
    dpkg-deb --raw-extract /srv/packages/${DEV_DEB} later-dev
    sed -i 's/^Version: .*/&+later/; s/tickyard (= [^)]*/&+later/' later*/DEBIAN/control
    echo '// a later default' >> later${CONFIGURATION}
    for package in later later-dev; do dpkg-deb -Znone --build $package; done
    dpkg --force-confdef --install later.deb later-dev.deb`);
  assert.equal(machine.asRoot(`cat ${CONFIGURATION}`), edited);
  assert.notEqual(service("MainPID"), pid);
  assert.equal(service("UnitFileState"), "enabled");
  assert.equal(await count(), 2);
});

test("removal stops it and keeps both; a purge keeps the data", async () => {
  machine.asRoot("apt-get remove --yes tickyard");
  assert.equal(service("ActiveState"), "inactive");
  assert.ok(!machine.has("/usr/bin/tickyard"));
  assert.match(machine.asRoot(`cat ${CONFIGURATION}`), /quest\.so/);

  machine.asRoot("dpkg --purge tickyard");
  assert.ok(!machine.has(CONFIGURATION));
  machine.install(`./${DEB}`);
  machine.asRoot("systemctl start tickyard");
  assert.equal(await count(), 3);
  machine.asRoot("apt-get purge --yes tickyard");
});

test("the rpm's payload, unpacked, runs the demo", async () => {
  const payload = `/proc/${machine.init}/root/opt/payload`;
  run("sh", "-ec", 'mkdir "$1"; rpm2cpio "$0" | (cd "$1"; cpio -id)', RPM, payload);
  await playDemo("LD_LIBRARY_PATH=/opt/payload/usr/lib64 exec /opt/payload/usr/bin/tickyard demo");
});

test("the rpms' service runs, and an upgrade and erasure keep its configuration and data", async () => {
  machine.install("rpm");
  const install = `cd /srv/packages; rpm --upgrade --nodeps --replacepkgs ${RPM} ${DEVEL_RPM}`;
  machine.asRoot(`userdel tickyard; echo /usr/lib64 > /etc/ld.so.conf.d/rpm.conf
    ${install}; systemctl daemon-reload; systemctl start tickyard`);
  assert.equal(await count(), 4);

  machine.asRoot(`echo '// edited' >> ${CONFIGURATION}; ${install}`);
  assert.match(machine.asRoot(`cat ${CONFIGURATION}`), /edited/);
  const flags = run("rpm", "-qp", "--qf", "[%{FILENAMES} %{FILEFLAGS:fflags}\n]", RPM);
  assert.ok(flags.includes(`${CONFIGURATION} cn`), "it is config(noreplace)");

  machine.asRoot("rpm --erase --nodeps tickyard tickyard-devel");
  assert.equal(service("ActiveState"), "inactive");
  assert.match(machine.asRoot(`cat ${CONFIGURATION}.rpmsave`), /edited/);
  assert.ok(machine.has(STORE));
});

/** Builds and runs a page's first program, with Tickyard fetched as the manual says. */
function fetchAndRun(name, page, edit) {
  const fetching = codeBlocks("docs/install.md", "cmake").find((block) => block.includes("URL"));
  const start =
    "cmake_minimum_required(VERSION 3.21)\nproject(game C)\nadd_executable(game main.c)";
  const url = `file:///home/${USER}/source`;
  write(
    `${name}/CMakeLists.txt`,
    `${start}\n${edit(fetching).replace("URL", url).replace("COMMIT", "release")}`,
  );
  write(`${name}/main.c`, cFiles(page)[0]);
  machine.asUser(`cd ${name}; cmake -S . -B build; cmake --build build -j 2; build/game`);
}

test("FetchContent builds the wheel with a compiler alone", () => {
  machine.install("git");
  machine.asUser(`mkdir source; cd source
    tar -xf /srv/packages/${ARCHIVE} --strip-components=1; rm -r web/built
    git init --initial-branch=release; git add .
    git -c user.name=test -c user.email=test@tickyard.invalid commit -m Test`);
  assert.ok(!machine.has("/usr/include/liburing.h"));
  fetchAndRun("wheel", "docs/wheel.md", (text) =>
    `set(TICKYARD_RUNTIME OFF)\n${text}`.replace("tickyard::tickyard", "tickyard::wheel"),
  );
});

test("FetchContent builds the runtime and a module, without Node or the console's libraries", () => {
  machine.install(
    "liburing-dev libwslay-dev libhttp-parser-dev libssl-dev libsqlite3-dev libdw-dev zlib1g-dev",
    "libprotobuf-c-dev libprotobuf-dev protobuf-c-compiler protobuf-compiler pkg-config libpq-dev",
    "libnats-dev",
  );
  for (const path of ["bin/node", "include/civetweb.h", "include/cjson", "include/csv.h"])
    assert.ok(!machine.has(`/usr/${path}`), path);
  const module =
    "tickyard_add_module(quest ../quest/quest.c ../quest/protocol.proto ../quest/saved.proto)";
  fetchAndRun("runtime", "docs/embedding.md", (text) => text + module);
  assert.ok(machine.has(`/home/${USER}/runtime/build/quest.so`));
});

test("the source archive builds with no npm and no network, and its demo runs", async () => {
  machine.install("libcivetweb-dev libcjson-dev libcsv-dev libsystemd-dev liblua5.4-dev");
  machine.install("libzip-dev libexpat1-dev librecast-dev g++");
  machine.install("libsodium-dev libutf8proc-dev libcurl4-openssl-dev");
  assert.ok(!machine.has("/usr/bin/npm"));
  machine.asUser(`mkdir archive; cd archive; tar -xf /srv/packages/${ARCHIVE} --strip-components=1
    cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug; cmake --build build -j 2
    cmake --install build --prefix ~/.local; rm -r build`);
  await playDemo("exec .local/bin/tickyard demo");
});
