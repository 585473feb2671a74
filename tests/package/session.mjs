// Plays a tutorial's project, as its reader would in two terminals.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { startServer } from "../console/server.mjs";
import { until } from "../e2e/support/wait.mjs";

/** Runs the project's server, and `tickyard talk`, whose transcript has both sides. */
export async function play(t, den) {
  const flags = [join(den, "server.json"), "--watch", "--data", join(den, "tickyard-data")];
  const server = await startServer("run", { flags });
  const talk = spawn(process.env.TICKYARD, [
    "talk",
    "--connect",
    server.game,
    "--admin",
    server.admin,
  ]);
  t.after(() => talk.kill("SIGKILL") && server.stop());
  const session = { server, transcript: "$ tickyard talk\n" };
  talk.stdout.on("data", (text) => {
    session.transcript += text;
  });
  session.type = (line) => {
    session.transcript += line;
    talk.stdin.write(line);
  };
  session.shows = (text) =>
    until(
      () => `${text} in ${session.transcript}`,
      () => session.transcript.includes(text),
    );
  session.awaitsReloads = (count) =>
    until("the reload", async () => {
      const headers = { Authorization: `Bearer ${server.link.split("=")[1]}` };
      const { modules } = await (await fetch(`${server.admin}/api/v1/modules`, { headers })).json();
      return modules[0].reloads >= count;
    });
  return session;
}

export async function survey(session, transcript) {
  session.type('Choose {"name": "ann"}\n');
  await session.shows("Camp.Choose ok\n");
  session.type("Survey\n");
  await session.shows(transcript);
}
