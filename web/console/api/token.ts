// Keeps the token for this tab alone.

const KEY = "tickyard-token";

/** Stands in where the browser forbids storage. */
let remembered: string | null = null;

export function readToken(): string | null {
  try {
    return sessionStorage.getItem(KEY);
  } catch {
    return remembered;
  }
}

export function keepToken(token: string | null) {
  try {
    if (token === null) sessionStorage.removeItem(KEY);
    else sessionStorage.setItem(KEY, token);
  } catch {
    remembered = token;
  }
}

/** Takes the token from a link that the server printed, and keeps that out of the address bar. */
export function takeTokenFromLink(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  keepToken(token);
  history.replaceState(null, "", "#/");
  return true;
}
