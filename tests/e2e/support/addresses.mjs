// Clients' addresses, as this machine has them and as the console shows them.
import { networkInterfaces } from "node:os";

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");

/** Options for a test. */
export const NEEDS_IPV6 = { skip: !hasIpv6 && "this machine has no ::1" };

/** Such as "websocket [::1]:50112", sorted. */
export async function clientsOf(server) {
  const { clients } = await server.api("clients");
  return clients.map(({ connection, address }) => `${connection} ${address}`).sort();
}
