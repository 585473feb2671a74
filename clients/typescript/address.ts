// Where a client goes when its server tells it to move.
import { BodyError } from "./body";

const HOST_AND_PORT = /^(?:[\w.-]{1,253}|\[[\da-f:.]{2,45}\]):(\d{1,5})$/i;

/** `url` with another host and port. Throws a BodyError. */
export function movedUrl(url: string, address: string): string {
  const moved = new URL(url, globalThis.location?.href);
  const port = Number(HOST_AND_PORT.exec(address)?.[1]);
  const hostname = port >= 1 ? hostnameOf(address) : undefined;
  if (!hostname)
    throw new BodyError(`it moved to "${address.slice(0, 80)}", which is not HOST:PORT`);
  moved.hostname = hostname;
  moved.port = String(port);
  return moved.href;
}

/** A URL's setters pass over what is wrong, but its constructor throws. */
function hostnameOf(address: string): string | undefined {
  try {
    return new URL(`ws://${address}`).hostname;
  } catch {
    return undefined;
  }
}
