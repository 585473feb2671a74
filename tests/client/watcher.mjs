// Reports on the TypeScript client's mirror. csharp/Puppet/Watcher.cs is its twin.

/**
 * Gives each event of a world to `log` as a line, and returns functions that describe it. It goes
 * to a page as text, so it imports nothing.
 */
export function watch(world, log) {
  const LOOKS = 3000;
  const known = new Map();
  const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, 0)).join("");
  // An event may only be of the very object that has entered, and has not left.
  const idOf = (unit) => (!unit ? 0 : known.get(unit.id) === unit ? unit.id : "stranger");
  world.onEntered((unit) => {
    log(`entered ${known.has(unit.id) ? "stranger" : unit.id}`);
    known.set(unit.id, unit);
  });
  world.onLeft((unit) => {
    log(`left ${unit.isPresent ? "stranger" : idOf(unit)}`);
    known.delete(unit.id);
  });
  world.onChanged((unit, changes) => log(`changed ${idOf(unit)} ${[...changes].sort()}`));
  world.onFieldsChanged(LOOKS, (unit) => log(`looks ${idOf(unit)}`));
  world.onZoneChanged((zone) => log(`zone ${zone}`));
  world.onBlow(({ unit, source, hpChange, absorbed, buff }) =>
    log(`blow ${idOf(unit)} ${idOf(source)} ${hpChange} ${absorbed} ${buff}`),
  );
  world.onSkill(({ unit, name, target, isInterrupted }) =>
    log(`skill ${idOf(unit)} ${name} ${idOf(target)} ${isInterrupted ? "interrupted" : "landed"}`),
  );

  const timed = ({ name, leftMs }) => ({ name, leftMs: leftMs < Infinity ? leftMs : -1 });
  const describe = (unit) => {
    const { monster, state, phase, hp, maxHp, shield, cast } = unit;
    return {
      ...{ monster, state, phase, hp, maxHp, shield, target: `${unit.target}`, ...unit.position },
      buffs: unit.buffs.map((buff) => ({ ...timed(buff), stacks: buff.stacks })),
      cast: cast && { ...timed(cast), target: `${cast.target}`, ...cast.at },
      cooldowns: unit.cooldowns.map(timed),
      stats: Object.fromEntries([...unit.stats].filter(([name]) => unit.stat(name) !== 0)),
      looks: unit.fields(LOOKS, toHex),
    };
  };
  return {
    /** As tests/support/sight.c has it. */
    sight() {
      const units = Object.fromEntries([...world.units].map(([id, unit]) => [id, describe(unit)]));
      return JSON.stringify({ zone: `${world.zone}`, own: `${world.own?.id ?? 0}`, units });
    },
    /** What goes by the clock, of the own unit. */
    pose() {
      const { position, latestPosition, velocity, facing, cast } = world.own;
      const points = [position, latestPosition, velocity].map(({ x, y, height }) => [x, y, height]);
      return JSON.stringify([...points, facing, cast?.progress ?? -1]);
    },
  };
}
