// Keeps the token for this tab alone, and never in a URL.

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
