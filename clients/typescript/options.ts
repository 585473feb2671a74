// A client's settings, with their defaults and ranges.
import type { SocketClass } from "./link";
import { isStreamUrl, StreamSocket } from "./stream";

export interface Options {
  /** The global WebSocket by default. Node before 22 has none, so pass that of npm's `ws`. */
  WebSocket?: SocketClass;
  /** For a request without its own. Time spent resuming counts. */
  timeoutMs?: number;
  /** How long received frames wait to be acknowledged. */
  acknowledgeMs?: number;
  /** How often a quiet connection is tested, or a third of the server's idle timeout if less. */
  keepAliveMs?: number;
  /** A connection that leaves such a test, a hello or a resume unanswered this long is dead. */
  silenceMs?: number;
  /** Requests that await their replies. */
  maxRequests?: number;
  /** Frames that the server is not yet known to have taken. */
  maxQueuedBytes?: number;
}

export interface RequestOptions {
  /** In place of the client's own. */
  timeoutMs?: number;
  /** Rejects the request with its reason. The server may have handled it, or may yet. */
  signal?: AbortSignal;
}

export type Settings = Required<Options>;

const DEFAULTS = {
  timeoutMs: 30_000,
  acknowledgeMs: 1_000,
  keepAliveMs: 5_000,
  silenceMs: 10_000,
  // Below the server's `client_requests`, at which it would stop reading acknowledgements too.
  maxRequests: 1_000,
  maxQueuedBytes: 1024 * 1024,
};

/** Beyond this, setTimeout fires at once. */
const NUMBER_MAX = 2 ** 31 - 1;

export function checkRange(name: string, value: number): number {
  if (typeof value === "number" && value >= 1 && value <= NUMBER_MAX) return value;
  throw new RangeError(`${name} must be from 1 to ${NUMBER_MAX}, not ${value}`);
}

export function settle(url: string, options: Options): Settings {
  const WebSocket = isStreamUrl(url) ? StreamSocket : (options.WebSocket ?? globalThis.WebSocket);
  const settings = { ...DEFAULTS, WebSocket };
  if (!settings.WebSocket) {
    throw new TypeError("there is no global WebSocket: pass one, such as npm's ws, in the options");
  }
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(settings, name));
  if (unknown) throw new TypeError(`there is no option ${unknown}`);
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    settings[name] = checkRange(name, options[name] ?? DEFAULTS[name]);
  }
  return settings;
}
