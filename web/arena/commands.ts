// What the player asks for. The server decides, and a refusal is shown as a notice.
import { type Client, StatusError, Writer } from "../../clients/typescript/index";
import { flashNotice } from "./hud/notice";
import { CHAT_LINE_MAX, Op, Refused, ZONE_HALF_SIZE } from "./protocol";
import { distance, type Point, type Thing, type Unit, type World } from "./world";

const REFUSALS: Record<number, string> = {
  [Refused.noRoom]: "Your bag is full",
  [Refused.tooFast]: "Not so fast",
  [Refused.tooFar]: "Too far away",
  [Refused.notThere]: "Nothing is there",
  [Refused.notReady]: "Not ready yet",
  [Refused.stunned]: "You are stunned",
};

const TOUCHING = 1.8;

export class Commands {
  /** What the player stands on, and so has asked for already. */
  #touched = new Set<string>();

  constructor(
    readonly client: Client,
    readonly world: World,
  ) {}

  walk({ x, y }: Point): void {
    const inside = (value: number) => Math.max(-ZONE_HALF_SIZE, Math.min(value, ZONE_HALF_SIZE));
    this.#ask(Op.move, new Writer().f32(inside(x)).f32(inside(y)));
  }

  attack(monster: Unit | undefined = this.#aim()): void {
    this.world.targetId = monster?.id ?? 0n;
    this.#ask(Op.attack, new Writer().u64(this.world.targetId));
  }

  /** The first skill is the one that an attack repeats. */
  cast(index: number): void {
    const skill = this.world.skills[index];
    if (index === 0) this.attack();
    if (index === 0 || !skill) return;
    if (skill.range > 0) this.world.targetId = this.#aim()?.id ?? 0n;
    this.#ask(Op.cast, new Writer().u8(index).u64(this.world.targetId));
  }

  wear(place: number): void {
    this.#ask(Op.wear, new Writer().u8(place));
  }

  discard(place: number): void {
    this.#ask(Op.discard, new Writer().u8(place));
  }

  /** False if the line is too long. */
  say(line: string): boolean {
    const fits = new TextEncoder().encode(line).length <= CHAT_LINE_MAX;
    if (fits) this.#ask(Op.say, new Writer().text(line.replace(/\p{Cc}/gu, " ")));
    else flashNotice("That line is too long");
    return fits;
  }

  /** Takes the loot and the portals that the player has just stepped on. */
  takeWhatIsTouched(): void {
    const { own, loot, portals } = this.world;
    const touched = new Set<string>();
    const touch = (opcode: number, thing: Thing, write: () => Writer) => {
      if (!own?.hp || distance(own.shown, thing) > TOUCHING) return;
      const key = `${opcode} ${thing.id}`;
      if (!this.#touched.has(key)) this.#ask(opcode, write());
      touched.add(key);
    };
    for (const each of loot) touch(Op.pickUp, each, () => new Writer().u32(each.id));
    for (const each of portals) touch(Op.travel, each, () => new Writer().u8(each.id));
    this.#touched = touched;
  }

  #aim(): Unit | undefined {
    const { own, target } = this.world;
    return target ?? (own && this.world.nearestMonster(own.shown));
  }

  /** Nothing is queued while the connection is down: by the resume it would be stale. */
  #ask(opcode: number, body: Writer): void {
    if (this.client.state.name !== "connected") return;
    this.client.request(opcode, body).catch((error) => {
      const text = error instanceof StatusError && REFUSALS[error.status];
      if (text) flashNotice(text);
    });
  }
}
