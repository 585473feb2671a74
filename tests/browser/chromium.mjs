// Starts the system's Chromium: the one that CHROMIUM names, or else the one on PATH. Its headless
// shell takes far less of a test's time than the whole browser does.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";

// Unlike import, require finds the build's packages through NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

function findChromium() {
  const candidates = ["chromium-headless-shell", "chromium", "chromium-browser"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("chromium is not on PATH: install it, or set CHROMIUM to its path");
  return found;
}

export function launchChromium(...flags) {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", ...flags],
  });
}
