// The shapes that the driver's files pass to each other.

/**
 * A program and its arguments.
 * @typedef {string[]} Command
 */

/**
 * How to take one measurement. The figure is what `command` prints, or `client` if there is one.
 * @typedef {object} Job
 * @property {Command} command
 * @property {number} [cores] how many CPUs `command` may use; default 1
 * @property {Command} [client] makes `command` a server, and is given `address=`, `admin=` and
 *   `server=`
 * @property {() => void} [prepare] runs first
 * @property {string} [backend] what the server's ready line should say
 * @property {Command} [audit] a second client. After the first, the server is killed and started
 *   again for this one, which must succeed
 * @property {string} [lack] why it can't run on this machine, and is skipped
 */

/**
 * Sizes and choices, which a program receives as NAME=VALUE.
 * @typedef {Record<string, string | number>} Settings
 */

/**
 * Makes a subject's job from the build folder and a workload's settings.
 * @typedef {(build: string, settings: Settings) => Job} Subject
 */

/**
 * What Tickyard's median must reach. With `against`, the limit is on its ratio to the lowest median
 * of those subjects; without, on the figure itself.
 * @typedef {object} Target
 * @property {number} [faster] theirs over ours is at least this
 * @property {number} [atMost] ours over theirs, or ours alone, is at most this
 * @property {string[]} [against]
 * @property {string} [workload] where those subjects are measured; default: in the same workload
 */

/**
 * @typedef {object} Workload
 * @property {string} name begins with its group
 * @property {string} about
 * @property {string} unit
 * @property {Settings} settings
 * @property {Record<string, Subject>} subjects
 * @property {Target} [target]
 * @property {Record<string, number>} [runs] fewer runs for subjects that would take too long
 * @property {boolean} [isRehearsed] each run follows one like it, which is not counted
 */

/**
 * One subject on one workload, and its figures so far.
 * @typedef {object} Trial
 * @property {Workload} workload
 * @property {string} subject
 * @property {Job} job
 * @property {number} runs
 * @property {number[]} figures
 */

export {};
