// The world's listeners, and the events that wait until a whole frame has been applied.
import { Listeners } from "../listeners";
import type { Change, Unit } from "./unit";
import type { Blow, SkillUse } from "./world";

interface Values {
  entered: Unit;
  left: Unit;
  changed: [Unit, ReadonlySet<Change>];
  fields: [Unit, number];
  blow: Blow;
  skill: SkillUse;
  zone: bigint;
}

export class Events {
  readonly listeners: { [Kind in keyof Values]: Listeners<Values[Kind]> } = {
    entered: new Listeners(),
    left: new Listeners(),
    changed: new Listeners(),
    fields: new Listeners(),
    blow: new Listeners(),
    skill: new Listeners(),
    zone: new Listeners(),
  };
  readonly #waiting: (() => void)[] = [];
  #isRaising = false;

  add<Kind extends keyof Values>(kind: Kind, value: Values[Kind]): void {
    this.#waiting.push(() => this.listeners[kind].tell(value));
  }

  /**
   * The listener hears of the units that are there already, and then of each that enters. That
   * begins once its caller has returned, or at the next `raise` if that is sooner.
   */
  listenFromStart(units: Unit[], listener: (unit: Unit) => void): () => void {
    const own = new Listeners<Unit>();
    const stopHearing = own.add(listener);
    let stopPassingOn: (() => void) | undefined;
    let isStopped = false;
    this.#waiting.push(() => {
      if (!isStopped) stopPassingOn = this.listeners.entered.add((unit) => own.tell(unit));
      for (const unit of units) own.tell(unit);
    });
    queueMicrotask(() => this.raise());
    return () => {
      isStopped = true;
      stopHearing();
      stopPassingOn?.();
    };
  }

  /** If a listener causes events, as by closing the client, the older ones come first. */
  raise(): void {
    if (this.#isRaising) return;
    this.#isRaising = true;
    for (const tell of this.#waiting) tell();
    this.#waiting.length = 0;
    this.#isRaising = false;
  }
}
