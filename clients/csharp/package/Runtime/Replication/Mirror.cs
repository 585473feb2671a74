#nullable enable
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>
    /// Keeps the units that a view's frames tell of, and says what has happened to them.
    /// </summary>
    internal sealed class Mirror
    {
        private const int UnitsMax = 65536;

        private readonly Dictionary<ulong, Unit> _byHandle = new();
        private readonly List<Unit> _leaving = new();
        private readonly List<ushort> _messages = new();
        // These wait for those that enter, so that each is of units that the game has.
        private readonly List<Event> _later = new();
        // Each zone has its own, which the units that were in it keep.
        private ZoneClock? _clock;
        private ulong _ownHandle;
        private double _localTime;

        public Mirror(Handlers handlers) => Events = new Events(handlers);

        public Events Events { get; }

        public Dictionary<ulong, Unit> Units { get; } = new();

        public ulong Zone { get; private set; }

        public Unit? Own => Find(_ownHandle);

        public double DelayMs { get; set; } = 100;

        /// <summary>Time stands still between calls, so a camera can't shake.</summary>
        public void Advance(double localTime)
        {
            _localTime = localTime;
            _clock?.Advance(localTime, DelayMs);
        }

        /// <summary>Tells the handlers what has happened since the last call.</summary>
        public void Raise() => Events.Raise(Units);

        /// <summary>The clock that a frame's times are on.</summary>
        public ZoneClock ClockFor(in Head head) =>
            _clock != null && (!head.IsFresh || head.Zone == Zone)
                ? _clock
                : new ZoneClock(head.Time, _localTime);

        /// <summary>False if something was left out for lack of room.</summary>
        public bool Apply(in Head head, Frame frame, ZoneClock clock)
        {
            if (head.IsFresh && head.Zone != Zone) Enter(head.Zone);
            _clock = clock;
            clock.Sample(head.Time);
            Advance(_localTime);
            if (head.IsFresh)
            {
                ForgetAll();
                _ownHandle = head.OwnHandle;
            }

            bool fits = true;
            foreach (Record record in frame.Records) fits &= Take(record, frame, clock);
            foreach (Event waiting in _later)
            {
                Event next = waiting;
                next.Other = Find(next.News.OtherHandle);
                Events.Add(next);
            }
            _later.Clear();
            DropLeaving();
            return fits;
        }

        /// <summary>All units leave. With 0, it then sees nothing.</summary>
        public void Enter(ulong zone)
        {
            ForgetAll();
            DropLeaving();
            if (zone != Zone) Events.Add(new Event { Kind = EventKind.Zone, Zone = zone });
            Zone = zone;
            _clock = null;
        }

        private Unit? Find(ulong handle) =>
            _byHandle.TryGetValue(handle, out Unit? unit) ? unit : null;

        private bool Take(in Record record, Frame frame, ZoneClock clock)
        {
            Unit? unit = Find(record.Handle);
            if (record.Id == 0)
                return unit is not { IsKept: true } || Update(unit, record, frame, false);
            if (unit != null && unit.Id != record.Id) Depart(unit);
            if (Units.TryGetValue(record.Id, out unit)) return Update(unit, record, frame, false);
            if (Units.Count == UnitsMax) return false;
            unit = Units[record.Id] = new Unit(record, clock, Events);
            Events.Add(new Event { Kind = EventKind.Entered, Unit = unit });
            return Update(unit, record, frame, true);
        }

        private bool Update(Unit unit, in Record record, Frame frame, bool isNew)
        {
            bool isWhole = !unit.IsKept;
            if (unit.Handle != record.Handle) DropHandle(unit);
            unit.Handle = record.Handle;
            unit.IsKept = true;
            _byHandle[unit.Handle] = unit;
            _messages.Clear();
            Changes changes = unit.TakeState(record, frame, isWhole, unit.Handle == _ownHandle);
            bool fits = unit.TakeStats(record, frame, isWhole, ref changes) &
                unit.TakeFields(record, frame, isWhole, _messages);
            if (_messages.Count > 0) changes |= Changes.Fields;

            if (!isNew && changes != Changes.None)
                _later.Add(new Event { Kind = EventKind.Changed, Unit = unit, Changes = changes });
            foreach (ushort message in _messages)
                _later.Add(new Event { Kind = EventKind.Fields, Unit = unit, Message = message });
            for (int i = record.News.Start; i < record.News.End; i++)
            {
                EventKind kind = frame.News[i].IsBlow ? EventKind.Blow : EventKind.Skill;
                _later.Add(new Event { Kind = kind, Unit = unit, News = frame.News[i] });
            }
            if (record.IsGone) Depart(unit);
            return fits;
        }

        private void Depart(Unit unit)
        {
            unit.IsKept = false;
            _leaving.Add(unit);
        }

        private void ForgetAll()
        {
            _byHandle.Clear();
            foreach (Unit unit in Units.Values) Depart(unit);
        }

        /// <summary>One that has come again in the same frame stays.</summary>
        private void DropLeaving()
        {
            foreach (Unit unit in _leaving)
            {
                if (unit.IsKept || !Units.Remove(unit.Id)) continue;
                DropHandle(unit);
                Events.Add(new Event { Kind = EventKind.Left, Unit = unit });
            }
            _leaving.Clear();
        }

        private void DropHandle(Unit unit)
        {
            if (Find(unit.Handle) == unit) _byHandle.Remove(unit.Handle);
        }
    }
}
