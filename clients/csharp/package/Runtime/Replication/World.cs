#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>
    /// The mirror of what the client's unit sees. It changes, and raises its events, only in
    /// <see cref="TickyardClient.Poll"/>, so read it on that thread.
    /// </summary>
    public sealed class World
    {
        private const int DelayMsMax = 5000;

        private static readonly Dictionary<ulong, Unit> NoUnits = new();

        private readonly Mirror _mirror;
        private readonly Events _events;
        private readonly Action? _wake;

        internal World(Mirror mirror, Action? wake)
        {
            _mirror = mirror;
            _events = mirror.Events;
            _wake = wake;
        }

        /// <summary>
        /// A new handler is also told, by the next poll, of the units that are there already.
        /// </summary>
        public event Action<Unit>? Entered
        {
            add
            {
                _events.Latecomers.Add(value);
                _wake?.Invoke();
            }
            remove
            {
                bool isLate = Array.IndexOf(_events.Latecomers.Each, value) >= 0;
                (isLate ? _events.Latecomers : _events[EventKind.Entered]).Remove(value);
            }
        }

        public event Action<Unit>? Left
        {
            add => _events[EventKind.Left].Add(value);
            remove => _events[EventKind.Left].Remove(value);
        }

        public event Action<Unit, Changes>? Changed
        {
            add => _events[EventKind.Changed].Add(value);
            remove => _events[EventKind.Changed].Remove(value);
        }

        public event Action<Blow>? Blow
        {
            add => _events[EventKind.Blow].Add(value);
            remove => _events[EventKind.Blow].Remove(value);
        }

        public event Action<SkillUse>? Skill
        {
            add => _events[EventKind.Skill].Add(value);
            remove => _events[EventKind.Skill].Remove(value);
        }

        public event Action<ulong>? ZoneChanged
        {
            add => _events[EventKind.Zone].Add(value);
            remove => _events[EventKind.Zone].Remove(value);
        }

        // Any thread may dispose of the client, so that hides the mirror and does not change it.

        /// <summary>The zone's id, or 0 while the client sees nothing.</summary>
        public ulong Zone => _events.IsSilenced ? 0 : _mirror.Zone;

        public Unit? Own => _events.IsSilenced ? null : _mirror.Own;

        /// <summary>By id, with the own unit.</summary>
        public IReadOnlyDictionary<ulong, Unit> Units =>
            _events.IsSilenced ? NoUnits : _mirror.Units;

        /// <summary>How far in the past positions are, up to 5 s. It starts at 100 ms.</summary>
        public TimeSpan Delay
        {
            get => ZoneClock.Span(_mirror.DelayMs);
            set => _mirror.DelayMs = value.TotalMilliseconds is >= 0 and <= DelayMsMax
                ? value.TotalMilliseconds
                : throw new ArgumentOutOfRangeException(nameof(value),
                    $"Delay must be from 0 to {DelayMsMax} ms, not {value.TotalMilliseconds}");
        }

        /// <summary>
        /// What <c>tickyard gen</c> calls. It hears of a unit that enters with such fields too.
        /// Dispose of the result to stop.
        /// </summary>
        public IDisposable OnFieldsChanged(ushort message, Action<Unit> handler)
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            return new Listening(_events[EventKind.Fields], (unit, changed) =>
            {
                if (changed == message) handler(unit);
            });
        }

        private sealed class Listening : IDisposable
        {
            private readonly Listeners _listeners;
            private readonly Action<Unit, ushort> _handler;

            public Listening(Listeners listeners, Action<Unit, ushort> handler)
            {
                (_listeners, _handler) = (listeners, handler);
                listeners.Add(handler);
            }

            public void Dispose() => _listeners.Remove(_handler);
        }
    }
}
