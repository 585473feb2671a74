#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>
    /// One unit, as of the last poll. The same object stands for it from when it enters until it
    /// leaves.
    /// </summary>
    public sealed class Unit
    {
        private const int StatsMax = 256;

        private readonly Events _events;
        private readonly ZoneClock _clock;
        private readonly Track _track;
        private readonly List<Buff> _buffs = new();
        private readonly List<Cooldown> _cooldowns = new();
        private readonly Fields _fields = new();
        private Dictionary<string, double> _stats = new();
        private (long Hp, long MaxHp, long Shield) _health;
        private Motion _motion;
        private double _teleportedAt;

        internal Unit(in Record first, ZoneClock clock, Events events)
        {
            Id = first.Id;
            _motion = first.Motion;
            _track = new Track(first.Motion);
            _clock = clock;
            _events = events;
        }

        public ulong Id { get; }

        /// <summary>False once it has left. It then keeps what it last had.</summary>
        public bool IsPresent => IsKept && !_events.IsSilenced;

        public bool IsOwn { get; private set; }

        /// <summary>Its row of the table <c>monsters</c>, or "".</summary>
        public string Monster { get; private set; } = "";

        public string State { get; private set; } = "";

        public string Phase { get; private set; } = "";

        public long Hp => _health.Hp;

        public long MaxHp => _health.MaxHp;

        public long Shield => _health.Shield;

        /// <summary>An id, or 0. That unit may be out of sight.</summary>
        public ulong Target { get; private set; }

        public IReadOnlyList<Buff> Buffs => _buffs;

        public Cast? Cast { get; private set; }

        /// <summary>Where to draw it: smooth, and <see cref="World.Delay"/> in the past.</summary>
        public Point Position => _track.PositionAt(_clock.Drawn).ToPoint();

        /// <summary>
        /// Where the server has it by now, for aiming and steering. It is not smooth.
        /// </summary>
        public Point LatestPosition => _motion.At(_clock.Now).ToPoint();

        /// <summary>For each second, at the moment of <see cref="Position"/>.</summary>
        public Point Velocity => _track.VelocityAt(_clock.Drawn).ToPoint();

        /// <summary>
        /// The way that it last walked, in radians from the x axis toward the y axis.
        /// </summary>
        public float Facing => (float)_track.FacingAt(_clock.Drawn);

        /// <summary>Those that are running. Only the own unit has any.</summary>
        public IEnumerable<Cooldown> Cooldowns =>
            _cooldowns.FindAll(static each => each.TimeLeft > TimeSpan.Zero);

        /// <summary>Only the own unit has any. One that is 0 may be missing.</summary>
        public IReadOnlyDictionary<string, double> Stats => _stats;

        internal ulong Handle { get; set; }

        internal bool IsKept { get; set; }

        /// <summary>0 if it has none, as on the server.</summary>
        public double Stat(string name) => _stats.TryGetValue(name, out double value) ? value : 0;

        /// <summary>Null if it is not running.</summary>
        public Cooldown? Cooldown(string name)
        {
            foreach (Cooldown each in _cooldowns)
            {
                if (each.Name == name && each.TimeLeft > TimeSpan.Zero) return each;
            }
            return null;
        }

        /// <summary>
        /// What <c>tickyard gen</c> calls. It is parsed again only when one of its fields has
        /// changed.
        /// </summary>
        public T Fields<T>(ushort message, BodyParser<T> parse) where T : class =>
            _fields.Read(message, parse ?? throw new ArgumentNullException(nameof(parse)));

        /// <summary>A record that is whole leaves blank all that it lacks.</summary>
        internal Changes TakeState(in Record record, Frame frame, bool isWhole, bool isOwn)
        {
            Changes changes = Differences(record, frame) & (isWhole ? ~Changes.None : record.Given);
            bool Has(Changes kind) => (changes & kind) != 0;
            Monster = record.Monster ?? Monster;
            if (Has(Changes.Teleport)) _teleportedAt = record.TeleportedAt;
            if (Has(Changes.Motion))
                _track.Add(_motion = record.Motion, Has(Changes.Teleport), _clock.Drawn);
            if (Has(Changes.Health)) _health = record.Health;
            if (Has(Changes.State)) State = record.State ?? "";
            if (Has(Changes.Phase)) Phase = record.Phase ?? "";
            if (Has(Changes.Target)) Target = record.Target;
            if (Has(Changes.Cast)) Cast = record.Cast;
            if (Has(Changes.Buffs)) Copy(frame.Buffs, record.Buffs, _buffs);
            if (Has(Changes.Cooldowns)) Copy(frame.Cooldowns, record.Cooldowns, _cooldowns);
            if (IsOwn != isOwn) changes |= Changes.Own;
            IsOwn = isOwn;
            return changes;
        }

        /// <summary>False if one was left out for lack of room.</summary>
        internal bool TakeStats(in Record record, Frame frame, bool isWhole, ref Changes changes)
        {
            Dictionary<string, double> former = _stats;
            if (isWhole && former.Count > 0) _stats = new();
            for (int i = record.Stats.Start; i < record.Stats.End; i++)
            {
                (string name, double value) = frame.Stats[i];
                if (_stats.Count == StatsMax && !_stats.ContainsKey(name)) return false;
                if (!former.TryGetValue(name, out double was) || was != value)
                    changes |= Changes.Stats;
                _stats[name] = value;
            }
            if (_stats.Count != former.Count) changes |= Changes.Stats;
            return true;
        }

        internal bool TakeFields(
            in Record record, Frame frame, bool isWhole, List<ushort> changed) =>
            _fields.Take(frame.Fields, record.Fields, isWhole, changed);

        private static void Copy<T>(List<T> from, Stretch own, List<T> into)
        {
            into.Clear();
            for (int i = own.Start; i < own.End; i++) into.Add(from[i]);
        }

        private static bool AreSame<T>(List<T> given, Stretch own, List<T> kept,
            Func<T, T, bool> isSame)
        {
            for (int i = 0; i < own.Count && i < kept.Count; i++)
            {
                if (!isSame(given[own.Start + i], kept[i])) return false;
            }
            return own.Count == kept.Count;
        }

        private Changes Differences(in Record record, Frame frame)
        {
            static Changes Unless(bool isSame, Changes kind) => isSame ? Changes.None : kind;
            return Unless(record.Motion.Is(_motion), Changes.Motion) |
                Unless(record.TeleportedAt <= _teleportedAt, Changes.Teleport) |
                Unless(record.Health == _health, Changes.Health) |
                Unless((record.State ?? "") == State, Changes.State) |
                Unless((record.Phase ?? "") == Phase, Changes.Phase) |
                Unless(record.Target == Target, Changes.Target) |
                Unless(record.Cast.GetValueOrDefault().Is(Cast.GetValueOrDefault()), Changes.Cast) |
                Unless(AreSame(frame.Buffs, record.Buffs, _buffs, static (a, b) => a.Is(b)),
                    Changes.Buffs) |
                Unless(AreSame(frame.Cooldowns, record.Cooldowns, _cooldowns,
                    static (a, b) => a.Is(b)), Changes.Cooldowns);
        }
    }
}
