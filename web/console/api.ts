// The server's JSON routes, as far as the page uses them.

interface Times {
  started_unix_ms: number;
  uptime_ms: number;
}

export interface Status extends Times {
  version: string;
  backend: string;
  game_address: string | null;
  cores: number;
  clients: number;
}

export interface Core {
  index: number;
  actors: number;
  messages: number;
  mailbox_depth: number;
  timers: number;
  clients: number;
}

export interface Cores extends Times {
  cores: Core[];
}

const TIMEOUT_MS = 2500;

/** Fails with a message that completes the sentence "The server ...". */
async function get<Body>(route: string): Promise<Body> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let response: Response;
  try {
    response = await fetch(`api/v1/${route}`, { signal });
    if (response.ok) return await response.json();
  } catch {
    throw new Error(signal.aborted ? "is not answering" : "can’t be reached");
  }
  throw new Error(`answers with error ${response.status}`);
}

export const getStatus = () => get<Status>("status");
export const getCores = () => get<Cores>("cores");
