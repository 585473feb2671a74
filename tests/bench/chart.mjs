// Draws the manual's chart: `./dev bench --json | node tests/bench/chart.mjs > docs/performance.svg`.
import { readFileSync } from "node:fs";

/** @typedef {{workload: string, subject: string, median: number}} Figure */

const PEERS = {
  libev: "libev",
  libuv: "libuv",
  libevent: "libevent",
  erlang: "Erlang",
  caf: "CAF",
};
const [WIDTH, ROW, TOP, EVEN_AT, DOUBLING] = [760, 22, 52, 330, 58];

/** @type {Figure[]} */
const figures = readFileSync(0, "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));

const rows = figures
  .filter(({ subject }) => subject === "tickyard")
  .flatMap(({ workload, median }) => {
    const [best] = figures
      .filter((each) => each.workload === workload && each.subject in PEERS)
      .sort((left, right) => left.median - right.median);
    return best
      ? [
          {
            workload,
            peer: PEERS[/** @type {keyof PEERS} */ (best.subject)],
            ratio: best.median / median,
          },
        ]
      : [];
  });

/** @type {(x: number, y: number, anchor: string, words: string) => string} */
const text = (x, y, anchor, words) =>
  `<text x="${x.toFixed()}" y="${y}" text-anchor="${anchor}">${words}</text>`;

const bars = rows.map(({ workload, peer, ratio }, place) => {
  const [y, length] = [TOP + place * ROW, Math.abs(Math.log2(ratio)) * DOUBLING];
  const [x, colour, times] =
    ratio >= 1 ? [EVEN_AT, "#1f5fd0", ratio] : [EVEN_AT - length, "#c2510a", 1 / ratio];
  const shown = times.toPrecision(times < 2 ? 3 : 2);
  const verdict = ratio >= 1 ? `${shown}× ${peer}` : `${peer} is ${shown}× better`;
  return [
    text(12, y + 12, "start", workload),
    `<rect x="${x.toFixed(1)}" y="${y}" width="${length.toFixed(1)}" height="15" fill="${colour}"/>`,
    text(x + length + 6, y + 12, "start", verdict),
  ].join("");
});

const height = TOP + rows.length * ROW + 8;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13">
<title>Tickyard against the best peer in each workload</title>
<rect width="100%" height="100%" fill="#fff"/>
<g font-weight="bold">${text(12, 22, "start", "Tickyard against the best peer in each workload, on a log scale")}</g>
${text(EVEN_AT - 8, 42, "end", "← peer is better")}${text(EVEN_AT + 8, 42, "start", "Tickyard is better →")}
<path d="M${EVEN_AT} 30V${height - 8}" stroke="#667"/>
${bars.join("\n")}
</svg>`);
