// A server with fixtures/clinic.c, once its doctor has a backlog.
import { ANY_PORTS, fixture, folderWith } from "./command.mjs";
import { Server } from "./server.mjs";

export const Clinic = {
  admit: 6000,
  weigh: 6001,
  dawdle: 6002,
  nag: 6003,
  doze: 6004,
  round: 6005,
};

export async function startClinic(t, flags = []) {
  const folder = folderWith(t, {
    "clinic.json": JSON.stringify({
      modules: [
        "game",
        fixture("clinic.so"),
        { name: fixture("trouble.so"), settings: { gate: "" } },
      ],
    }),
  });
  const server = await Server.start(t, [
    "run",
    `${folder}/clinic.json`,
    ...ANY_PORTS,
    "--cores",
    2,
    ...flags,
  ]);
  const client = await server.connect();
  await client.call(Clinic.admit);
  await server.shows("actors?type=doctor", ({ actors }) => actors[0]?.state === "awaiting");
  await client.call(Clinic.nag);
  const doctor = await server.shows("actors", ({ actors }) =>
    actors.find((one) => one.depth === 30),
  );
  await server.shows("zones", ({ zones }) => zones[0]?.players === 1);
  return { server, client, doctor };
}
