// Plays a script to the TypeScript client's mirror, in virtual time. csharp/Puppet/Replay.cs is its twin.
import { Follower } from "./library.mjs";
import { watch } from "./watcher.mjs";

/**
 * The steps are time=MS, delay=MS, frame=HEX, resume, sight and pose. Resolves to lines: the events,
 * the answers, and what the last two steps describe.
 */
export async function replay(steps) {
  const lines = [];
  let now = 0;
  const answer = (body) => lines.push(`answer ${Buffer.from(body).toString("hex")}`);
  const follower = new Follower(answer, () => now);
  const watcher = watch(follower.mirror, (line) => lines.push(line));
  for (const [verb, value] of steps.map((step) => step.split("="))) {
    if (verb === "time")
      now = await Number(value); // it reads the clock once in a turn
    else if (verb === "delay") follower.mirror.delayMs = Number(value);
    else if (verb === "frame") follower.take(new Uint8Array(Buffer.from(value, "hex")));
    else if (verb === "resume") follower.answerLast();
    else lines.push(`${verb} ${watcher[verb]()}`);
  }
  return lines;
}
