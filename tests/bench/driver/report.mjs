// Turns measurements into JSON Lines, or into a table with ratios and verdicts.

/** @typedef {import("./types.mjs").Target} Target */
/** @typedef {import("./types.mjs").Trial} Trial */

const COLUMNS = [
  { title: "workload", width: 20 },
  { title: "subject", width: 14 },
  { title: "median", width: 8, isNumber: true },
  { title: "min", width: 8, isNumber: true },
  { title: "max", width: 8, isNumber: true },
  { title: "unit", width: 5 },
  { title: "runs", width: 4, isNumber: true },
  { title: "ratio", width: 30 },
  { title: "must reach", width: 10 },
  { title: "", width: 0 },
];

/** @param {Trial} trial */
function summarize(trial) {
  const sorted = trial.figures.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return { median: Number(median.toFixed(3)), min: sorted[0], max: sorted[sorted.length - 1] };
}

/** @param {Trial} trial */
const median = (trial) => summarize(trial).median;

/** @param {number} figure */
const rounded = (figure) => (figure >= 100 ? figure.toFixed(0) : figure.toPrecision(3));

/**
 * The trials of these subjects in one workload, lowest median first.
 * @param {Trial[]} trials
 * @param {string} workload
 * @param {string[]} subjects
 */
function ranked(trials, workload, subjects) {
  return trials
    .filter((trial) => trial.workload.name === workload && subjects.includes(trial.subject))
    .sort((left, right) => median(left) - median(right));
}

/**
 * The cells that compare one of Tickyard's trials with its target.
 * @param {Trial} trial
 * @param {Target} target
 * @param {Trial[]} trials
 */
function judge(trial, { faster, atMost = Number.POSITIVE_INFINITY, against, workload }, trials) {
  const verdict = (/** @type {boolean} */ met) => (met ? "met" : "MISSED");
  if (!against) return ["", `<= ${atMost}`, verdict(median(trial) <= atMost)];

  const limit = faster ? `>= ${faster}x` : `<= ${atMost}x`;
  const rivals = ranked(trials, workload ?? trial.workload.name, against);
  if (rivals.length < against.length) return ["", limit];

  const rival = workload ?? rivals[0].subject;
  const cost = median(trial) / median(rivals[0]);
  if (!faster) return [`${rounded(cost)}x ${rival}`, limit, verdict(cost <= atMost)];
  return [`${rounded(1 / cost)}x as fast as ${rival}`, limit, verdict(1 / cost >= faster)];
}

/**
 * @param {Trial} trial
 * @param {Trial[]} trials
 */
function comparison(trial, trials) {
  const { name, target } = trial.workload;
  if (trial.subject.startsWith("tickyard")) return target ? judge(trial, target, trials) : [];
  const [ours] = ranked(trials, name, ["tickyard"]);
  return ours ? [`${rounded(median(trial) / median(ours))}x tickyard`] : [];
}

/** @param {string[]} cells */
function tableLine(cells) {
  const padded = COLUMNS.map(({ width, isNumber }, index) => {
    const cell = cells[index] ?? "";
    return isNumber ? cell.padStart(width) : cell.padEnd(width);
  });
  return padded.join("  ").trimEnd();
}

/**
 * @param {Trial[]} trials
 * @param {Trial[]} rivals those, and any others that they are compared with
 */
export function table(trials, rivals) {
  const rows = trials.map((trial, index) => [
    trials[index - 1]?.workload === trial.workload ? "" : trial.workload.name,
    trial.subject,
    ...Object.values(summarize(trial)).map(rounded),
    trial.workload.unit,
    String(trial.figures.length),
    ...comparison(trial, rivals),
  ]);
  return `${[COLUMNS.map(({ title }) => title), ...rows].map(tableLine).join("\n")}\n`;
}

/** @param {Trial[]} trials */
export function jsonLines(trials) {
  const lines = trials.map((trial) => {
    const { name, unit } = trial.workload;
    return JSON.stringify({ workload: name, subject: trial.subject, unit, ...summarize(trial) });
  });
  return lines.join("\n");
}
