#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>What has changed in a unit.</summary>
    [Flags]
    public enum Changes
    {
        None = 0,
        Motion = 1 << 0,
        Teleport = 1 << 1,
        /// <summary>Its hp, max hp or shield.</summary>
        Health = 1 << 2,
        State = 1 << 3,
        Phase = 1 << 4,
        Target = 1 << 5,
        Buffs = 1 << 6,
        Cast = 1 << 7,
        Cooldowns = 1 << 8,
        Stats = 1 << 9,
        Fields = 1 << 10,
        /// <summary>It has become the client's own unit, or is that no longer.</summary>
        Own = 1 << 11,
    }

    /// <summary>A unit has been hurt or healed.</summary>
    public readonly struct Blow
    {
        internal Blow(Unit unit, Unit? source, long hpChange, long absorbed, string buff) =>
            (Unit, Source, HpChange, Absorbed, Buff) = (unit, source, hpChange, absorbed, buff);

        public Unit Unit { get; }

        /// <summary>Null if it has none, or that is out of sight.</summary>
        public Unit? Source { get; }

        /// <summary>Above 0 for healing.</summary>
        public long HpChange { get; }

        /// <summary>What shields took.</summary>
        public long Absorbed { get; }

        /// <summary>The buff that did it, or "".</summary>
        public string Buff { get; }
    }

    /// <summary>A unit's skill has landed, or was interrupted.</summary>
    public readonly struct SkillUse
    {
        internal SkillUse(Unit unit, string name, Unit? target, bool isInterrupted) =>
            (Unit, Name, Target, IsInterrupted) = (unit, name, target, isInterrupted);

        public Unit Unit { get; }

        public string Name { get; }

        /// <summary>Null if it has none, or that is out of sight.</summary>
        public Unit? Target { get; }

        public bool IsInterrupted { get; }
    }
}
