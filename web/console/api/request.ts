// Asks the server, and turns every way that can fail into one kind of error.
import { keepToken, readToken } from "./token";

/** A listing of millions of actors is made in slices, and may take seconds. */
const TIMEOUT_MS = 20_000;

export type Query = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(
    /** The server's own, or "timeout" or "unreachable". */
    readonly code: string,
    message: string,
    readonly refusedToken = false,
  ) {
    super(message);
  }
}

/** With its "?", and without the parameters that are empty. */
export function queryString(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

let run: number | undefined;

/** The `started_unix_ms` of the server that the page is showing. Each run gives out the same ids. */
export const currentRun = () => run;

export function noteRun(started: number) {
  run = started;
}

/** Whether a path, of the page or of a request, is about one thing with an id. */
export const hasId = (path: string) => /^[a-z]+\/\d/.test(path);

/** The server refuses such a request unless it is still that run. */
export const inThisRun = (path: string) =>
  run === undefined ? path : `${path}${path.includes("?") ? "&" : "?"}run=${run}`;

async function refusal(response: Response, token: string | null): Promise<ApiError> {
  const refusedToken = response.status === 401 && token !== null;
  if (refusedToken && token === readToken()) keepToken(null);
  // A proxy in between may answer with something other than JSON.
  const body = await response.json().catch(() => null);
  const message = body?.message ?? `The server answers with error ${response.status}.`;
  return new ApiError(body?.error ?? "unknown", message, refusedToken);
}

async function request<Body>(
  method: string,
  path: string,
  timeoutMs: number,
  body?: string,
): Promise<Body> {
  const token = readToken();
  const headers = token === null ? undefined : { Authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(timeoutMs);
  let response: Response;
  try {
    response = await fetch(`api/v1/${path}`, { method, headers, signal, body });
    if (response.ok) return await response.json();
  } catch {
    if (signal.aborted) throw new ApiError("timeout", "The server is not answering.");
    throw new ApiError("unreachable", "The server can’t be reached.");
  }
  throw await refusal(response, token);
}

export const get = <Body>(path: string, timeoutMs = TIMEOUT_MS) =>
  request<Body>("GET", hasId(path) ? inThisRun(path) : path, timeoutMs);

export const post = (path: string, body?: string) =>
  request<{ message: string; note?: string }>("POST", path, TIMEOUT_MS, body);
