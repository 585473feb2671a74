// The login that the browser keeps, so that a reload needs no password. It is all that a guest has.

export interface Kept {
  name: string;
  token: string;
  isGuest: boolean;
}

const KEY = `tickyard-arena ${location.pathname}`;

/** For a browser that refuses storage. */
let inMemory: Kept | undefined;

export function kept(): Kept | undefined {
  try {
    const { name, token, isGuest } = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    const isSound = typeof name === "string" && typeof token === "string";
    return isSound ? { name, token, isGuest: isGuest === true } : inMemory;
  } catch {
    return inMemory;
  }
}

export function keep({ name, token, isGuest }: Kept): void {
  try {
    localStorage.setItem(KEY, JSON.stringify({ name, token, isGuest }));
    inMemory = undefined;
  } catch {
    inMemory = { name, token, isGuest };
  }
}

/** Another tab may have kept a newer one, which stays. */
export function forget({ token }: Kept): void {
  if (kept()?.token !== token) return;
  if (!inMemory) localStorage.removeItem(KEY);
  inMemory = undefined;
}
