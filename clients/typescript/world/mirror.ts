// Keeps the units that a view's frames tell of, and says what has happened to them.
import { ZoneClock } from "./clock";
import { Events } from "./events";
import type { Head, News, UnitRecord } from "./records";
import { type Change, MirroredUnit, type Unit } from "./unit";
import type { Blow, SkillUse, World } from "./world";

const UNITS_MAX = 65_536;
const DELAY_MS_MAX = 5_000;

export class Mirror implements World {
  zone = 0n;
  readonly units = new Map<bigint, MirroredUnit>();
  readonly #byHandle = new Map<number, MirroredUnit>();
  readonly #events = new Events();
  readonly #readLocalTime: () => number;
  #ownHandle = 0;
  #delayMs = 100;
  /** Each zone has its own, which the units that were in it keep. */
  #clock: (() => ZoneClock) | undefined;
  #localTime: number | undefined;

  constructor(readLocalTime: () => number) {
    this.#readLocalTime = readLocalTime;
  }

  get own(): Unit | undefined {
    return this.#byHandle.get(this.#ownHandle);
  }

  get delayMs(): number {
    return this.#delayMs;
  }

  set delayMs(value: number) {
    if (!(typeof value === "number" && value >= 0 && value <= DELAY_MS_MAX)) {
      throw new RangeError(`delayMs must be from 0 to ${DELAY_MS_MAX}, not ${value}`);
    }
    this.#delayMs = value;
  }

  onEntered(listener: (unit: Unit) => void): () => void {
    return this.#events.listenFromStart([...this.units.values()], listener);
  }

  onLeft(listener: (unit: Unit) => void): () => void {
    return this.#events.listeners.left.add(listener);
  }

  onChanged(listener: (unit: Unit, changes: ReadonlySet<Change>) => void): () => void {
    return this.#events.listeners.changed.add((both) => listener(...both));
  }

  onBlow(listener: (blow: Blow) => void): () => void {
    return this.#events.listeners.blow.add(listener);
  }

  onSkill(listener: (use: SkillUse) => void): () => void {
    return this.#events.listeners.skill.add(listener);
  }

  onZoneChanged(listener: (zone: bigint) => void): () => void {
    return this.#events.listeners.zone.add(listener);
  }

  onFieldsChanged(message: number, listener: (unit: Unit) => void): () => void {
    return this.#events.listeners.fields.add(([unit, own]) => own === message && listener(unit));
  }

  /** Tells the listeners what has happened since the last call. */
  raise(): void {
    this.#events.raise();
  }

  /** The clock that a frame's times are on. */
  clockFor({ isFresh, zone, time }: Head): () => ZoneClock {
    this.#localTime = undefined;
    if (this.#clock && (!isFresh || zone === this.zone)) return this.#clock;
    const clock = new ZoneClock(time, this.#now());
    return () => {
      clock.advance(this.#now(), this.#delayMs);
      return clock;
    };
  }

  /** False if something was left out for lack of room. */
  apply(head: Head, records: UnitRecord[], clock: () => ZoneClock): boolean {
    if (head.isFresh && head.zone !== this.zone) this.enter(head.zone);
    this.#clock = clock;
    clock().sample(head.time);
    const leaving = head.isFresh ? this.#forgetAll() : [];
    if (head.isFresh) this.#ownHandle = head.ownHandle;

    let fits = true;
    const later: (() => void)[] = [];
    for (const record of records) {
      const known = this.#byHandle.get(record.handle);
      if (record.id && known?.isPresent && known.id !== record.id) leaving.push(depart(known));
      const isNew = record.id !== 0n && !this.units.has(record.id);
      if (isNew && this.units.size === UNITS_MAX) {
        fits = false;
        continue;
      }
      if (isNew) this.units.set(record.id, new MirroredUnit(record.id, clock));
      const unit = record.id ? this.units.get(record.id) : known;
      if (!unit || !(record.id || unit.isPresent)) continue;
      fits = this.#take(unit, record, isNew, later) && fits;
      if (record.isGone) leaving.push(depart(unit));
    }
    for (const add of later) add();
    this.#drop(leaving);
    return fits;
  }

  /** All units leave. With 0n, it then sees nothing. */
  enter(zone: bigint): void {
    this.#drop(this.#forgetAll());
    if (zone !== this.zone) this.#events.add("zone", zone);
    this.zone = zone;
    this.#clock = undefined;
  }

  /** All that is read in one turn of the event loop is of one moment, so a camera can't shake. */
  #now(): number {
    if (this.#localTime !== undefined) return this.#localTime;
    queueMicrotask(() => {
      this.#localTime = undefined;
    });
    this.#localTime = this.#readLocalTime();
    return this.#localTime;
  }

  /** Other events wait for those that enter, so that each is of units that the game has. */
  #take(unit: MirroredUnit, record: UnitRecord, isNew: boolean, later: (() => void)[]): boolean {
    const isWhole = !unit.isPresent;
    this.#dropHandle(unit);
    unit.handle = record.handle;
    unit.isPresent = true;
    this.#byHandle.set(unit.handle, unit);
    const { changes, messages, fits } = unit.take(record, isWhole, unit.handle === this.#ownHandle);
    if (isNew) this.#events.add("entered", unit);
    later.push(() => {
      if (!isNew && changes.size > 0) this.#events.add("changed", [unit, changes]);
      for (const message of messages) this.#events.add("fields", [unit, message]);
      for (const news of record.news) this.#addNews(unit, news);
    });
    return fits;
  }

  #addNews(unit: Unit, news: News): void {
    const { name } = news;
    const other = this.#byHandle.get(news.other);
    if (news.kind === "skill") {
      this.#events.add("skill", { unit, name, target: other, isInterrupted: news.isInterrupted });
      return;
    }
    const { hpChange, absorbed } = news;
    this.#events.add("blow", { unit, source: other, hpChange, absorbed, buff: name });
  }

  #forgetAll(): MirroredUnit[] {
    this.#byHandle.clear();
    return [...this.units.values()].map(depart);
  }

  /** One that has come again in the same frame stays. */
  #drop(leaving: MirroredUnit[]): void {
    for (const unit of leaving) {
      if (unit.isPresent || !this.units.delete(unit.id)) continue;
      this.#dropHandle(unit);
      this.#events.add("left", unit);
    }
  }

  #dropHandle(unit: MirroredUnit): void {
    if (this.#byHandle.get(unit.handle) === unit) this.#byHandle.delete(unit.handle);
  }
}

function depart(unit: MirroredUnit): MirroredUnit {
  unit.isPresent = false;
  return unit;
}
