// Colours for the names in the tables. A name that is not here gets one of its own.

const COLOURS: Record<string, string> = {
  strike: "#e8edf5",
  fireball: "#ff9447",
  burn: "#ff9447",
  frost: "#8fdcff",
  chill: "#8fdcff",
  bash: "#ffe066",
  daze: "#ffe066",
  mend: "#7be495",
  vigour: "#b7d9b0",
  ward: "#9db4ff",
  grace: "#fff3c4",
  dawn: "#ffd28a",
  rage: "#ff7373",
  frenzy: "#ff7373",
  poison: "#bde64a",
  curse: "#d397ff",
  web: "#e6e6e6",
  reap: "#c9f5dc",
  "bone spear": "#f2efe4",
  "grave rain": "#7dffc0",
  shroud: "#9db4ff",
  wrath: "#ff7373",
  weapon: "#f5c451",
  armour: "#9db4ff",
  boots: "#7be495",
};

export function hashOf(text: string): number {
  let hash = 7;
  for (const letter of text)
    hash = Math.imul(hash + (letter.codePointAt(0) ?? 0), 2654435761) >>> 0;
  return hash;
}

export function tintOf(name: string, lightness = 72): string {
  return `hsl(${(hashOf(name) >>> 8) % 360} 62% ${lightness}%)`;
}

export function colourOf(name: string): string {
  return COLOURS[name] ?? tintOf(name);
}
