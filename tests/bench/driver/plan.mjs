// Turns the command line into the trials to run.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { TINY, WORKLOADS } from "./workloads.mjs";

/** @typedef {import("./types.mjs").Settings} Settings */
/** @typedef {import("./types.mjs").Trial} Trial */
/** @typedef {import("./types.mjs").Workload} Workload */
/** @typedef {ReturnType<typeof parseOptions>} Options */

/** @param {Workload} workload */
export const groupOf = (workload) => workload.name.split(".")[0];

export const HELP = `Usage: run.mjs --build FOLDER [GROUP|WORKLOAD]... [OPTION]...

Measures Tickyard beside its peers. Lower is better in every unit.

  --build FOLDER  a build made with -DTICKYARD_BENCH=ON (default: build)
  --runs N        measurements of each subject (default: 5)
  --subject NAME  run only this subject; may be repeated
  --thorough      give every run to the slowest measurements too, which takes much longer
  --tiny          run everything once at a tiny size, only to see that it works
  --json          print JSON Lines instead of a table
  --commands      print the commands instead of running them

Groups: ${[...new Set(WORKLOADS.map(groupOf))].join(", ")}

${WORKLOADS.map(({ name, about }) => `  ${name.padEnd(21)}${about}`).join("\n")}`;

/** @param {string[]} args */
export function parseOptions(args) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      build: { type: "string", default: "build" },
      runs: { type: "string" },
      subject: { type: "string", multiple: true },
      thorough: { type: "boolean" },
      tiny: { type: "boolean" },
      json: { type: "boolean" },
      commands: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  const runs = Number(values.runs ?? (values.tiny ? 1 : 5));
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs needs a whole number from 1");
  return { ...values, build: resolve(String(values.build)), runs, names: positionals };
}

/** @param {string} name */
function workloadsCalled(name) {
  const found = WORKLOADS.filter((each) => each.name === name || groupOf(each) === name);
  if (found.length === 0) throw new Error(`there is no group or workload called ${name}`);
  return found;
}

/** @param {Settings} settings */
function shrink(settings) {
  const shrunk = { ...settings };
  for (const [name, most] of Object.entries(TINY)) {
    if (name in shrunk) shrunk[name] = Math.min(Number(shrunk[name]), most);
  }
  return shrunk;
}

/**
 * @param {Workload} workload
 * @param {string} subject
 * @param {Options} options
 * @returns {Trial}
 */
function makeTrial(workload, subject, options) {
  const settings = options.tiny ? shrink(workload.settings) : workload.settings;
  const job = workload.subjects[subject](options.build, settings);
  const isRationed = !(options.thorough || options.tiny || options.subject);
  const runs = isRationed ? (workload.runs?.[subject] ?? options.runs) : options.runs;
  return { workload, subject, job, runs, figures: [] };
}

/**
 * A chosen workload's subjects, or those of another that a chosen one's target needs.
 * @param {Workload} workload
 * @param {Workload[]} chosen
 */
function subjectsWanted(workload, chosen) {
  if (chosen.includes(workload)) return Object.keys(workload.subjects);
  return chosen.find(({ target }) => target?.workload === workload.name)?.target?.against ?? [];
}

/**
 * @param {Options} options
 * @returns {Trial[]}
 */
export function planTrials(options) {
  const chosen = options.names.length > 0 ? options.names.flatMap(workloadsCalled) : WORKLOADS;
  for (const name of options.subject ?? []) {
    if (!chosen.some(({ subjects }) => Object.hasOwn(subjects, name))) {
      throw new Error(`none of those workloads has a subject called ${name}`);
    }
  }
  return WORKLOADS.flatMap((workload) =>
    subjectsWanted(workload, chosen)
      .filter((subject) => options.subject?.includes(subject) ?? true)
      .map((subject) => makeTrial(workload, subject, options))
      .filter((trial) => trial.runs > 0),
  );
}
