// Runs the benchmarks, and prints their figures. See README.md, or --help.
import { CPUS, measure, pinnedCommands } from "./driver/measure.mjs";
import { groupOf, HELP, parseOptions, planTrials } from "./driver/plan.mjs";
import { jsonLines, table } from "./driver/report.mjs";

/** @typedef {import("./driver/types.mjs").Trial} Trial */

/** @param {string} text */
function showProgress(text) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

/** @param {Trial} trial */
async function takeFigure({ workload, job }) {
  if (workload.isRehearsed) await measure(job);
  return measure(job);
}

/**
 * Adds a figure to the trial. One that fails is dropped, and fails the whole run at its end.
 * @param {Trial} trial
 */
async function runOnce(trial) {
  const label = `${trial.workload.name} ${trial.subject}`;
  showProgress(`${label}, run ${trial.figures.length + 1} of ${trial.runs}`);
  const outcome = await takeFigure(trial).catch((/** @type {Error} */ error) => error);
  showProgress("");
  if (typeof outcome === "number") {
    trial.figures.push(outcome);
  } else {
    console.error(`${label} failed: ${outcome.message}`);
    Object.assign(trial, { runs: 0, figures: [] });
    process.exitCode = 1;
  }
}

/**
 * Takes turns, so that a slow spell of the machine falls on every subject alike.
 * @param {Trial[]} trials
 */
async function runInterleaved(trials) {
  const isUnfinished = (/** @type {Trial} */ trial) => trial.figures.length < trial.runs;
  while (trials.some(isUnfinished)) {
    for (const trial of trials.filter(isUnfinished)) await runOnce(trial);
  }
  return trials.filter((trial) => trial.figures.length > 0);
}

/**
 * Fresh trials of what a group's targets name in other groups, to take turns with it.
 * @param {Trial[]} group
 * @param {Trial[]} trials
 * @returns {Trial[]}
 */
function rivalsOutside(group, trials) {
  const isRival = (/** @type {Trial} */ { workload, subject }) =>
    group.some(
      ({ workload: { target } }) =>
        target?.workload === workload.name && target.against?.includes(subject),
    );
  return trials
    .filter((trial) => !group.includes(trial) && isRival(trial))
    .map((trial) => ({ ...trial, figures: [] }));
}

/**
 * @param {Trial[]} trials
 * @param {(trials: Trial[], rivals: Trial[]) => string} format
 */
async function runGroups(trials, format) {
  if (CPUS.length < 2) console.error("warning: with one CPU, two-core figures mean nothing");
  for (const trial of trials.filter(({ job }) => job.lack)) {
    console.error(`${trial.workload.name} ${trial.subject} is skipped: ${trial.job.lack}`);
    trial.runs = 0;
  }
  for (const group of new Set(trials.map(({ workload }) => groupOf(workload)))) {
    const own = trials.filter(({ workload }) => groupOf(workload) === group);
    const guests = rivalsOutside(own, trials);
    const done = await runInterleaved([...own, ...guests]);
    const shown = done.filter((trial) => own.includes(trial));
    if (shown.length > 0) console.log(format(shown, done));
  }
}

/** @param {Trial[]} trials */
function printCommands(trials) {
  for (const { workload, subject, job } of trials) {
    const [command, client] = pinnedCommands(job);
    console.log(`# ${workload.name} ${subject}\n${command.join(" ")}`);
    if (client) console.log(`${client.join(" ")} address=HOST:PORT server=PID`);
  }
}

function readCommandLine() {
  try {
    const options = parseOptions(process.argv.slice(2));
    return { options, trials: planTrials(options) };
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}; see --help`);
    process.exit(2);
  }
}

const { options, trials } = readCommandLine();
if (options.tiny) console.error("note: at this size, figures and verdicts mean nothing");
if (options.help) console.log(HELP);
else if (options.commands) printCommands(trials);
else await runGroups(trials, options.json ? jsonLines : table);
