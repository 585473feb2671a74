// Runs the two sides of a workload: `sides.mjs -- PARTNER... -- LEADER...`. The first says that it
// is ready, and the second prints the figure. In their words, NATS and STORE stand for servers that
// are started for them, PORT for a free one, and SECRET for a new one.
import { randomUUID } from "node:crypto";
import { atEndOf } from "../../e2e/support/command.mjs";
import { startNats } from "../../e2e/support/nats.mjs";
import { freePort, Postgresql } from "../../e2e/support/postgresql.mjs";
import { until } from "../../e2e/support/wait.mjs";
import { launch, outputOf, printFigureOf } from "./stage.mjs";

const MAKERS = {
  NATS: async (t) => (await startNats(t)).url,
  STORE: async (t) => {
    const server = await Postgresql.start();
    atEndOf(t, () => server.stop());
    return server.socketUrlOf("postgres");
  },
  PORT: freePort,
  SECRET: () => randomUUID(),
};

await printFigureOf(async (t) => {
  let words = process.argv.slice(3);
  for (const [name, make] of Object.entries(MAKERS)) {
    const pattern = new RegExp(`(?<=^|=)${name}$`);
    if (!words.some((word) => pattern.test(word))) continue;
    const value = await make(t);
    words = words.map((word) => word.replace(pattern, value));
  }
  const middle = words.indexOf("--");
  const partner = launch(t, words.slice(0, middle));
  await until(
    () => `the partner to be ready:\n${partner.stdout}${partner.stderr}`,
    () => partner.stdout === "ready\n",
  );
  return outputOf(t, words.slice(middle + 1));
});
