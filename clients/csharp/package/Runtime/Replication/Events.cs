#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>An event's handlers, which can be called one by one with no garbage.</summary>
    internal sealed class Listeners
    {
        private readonly object _gate = new();
        private Delegate? _all;

        /// <summary>It is replaced, not changed, so a handler may add or remove others.</summary>
        public Delegate[] Each { get; private set; } = Array.Empty<Delegate>();

        public void Add(Delegate? handler)
        {
            lock (_gate) Keep(Delegate.Combine(_all, handler));
        }

        public void Remove(Delegate? handler)
        {
            lock (_gate) Keep(Delegate.Remove(_all, handler));
        }

        private void Keep(Delegate? all)
        {
            _all = all;
            Each = all?.GetInvocationList() ?? Array.Empty<Delegate>();
        }
    }

    internal enum EventKind { Entered, Left, Changed, Fields, Blow, Skill, Zone }

    internal struct Event
    {
        public EventKind Kind;
        public Unit Unit;
        public Unit? Other;
        public Changes Changes;
        public ushort Message;
        public ulong Zone;
        public News News;
    }

    /// <summary>
    /// The world's handlers, and the events that wait until a whole frame has been applied.
    /// </summary>
    internal sealed class Events
    {
        private readonly Listeners[] _byKind = new Listeners[(int)EventKind.Zone + 1];
        private readonly Queue<Event> _waiting = new();
        private readonly Handlers _handlers;

        public Events(Handlers handlers)
        {
            _handlers = handlers;
            for (int i = 0; i < _byKind.Length; i++) _byKind[i] = new Listeners();
        }

        /// <summary>Handlers of Entered that are yet to hear of the units that are there.</summary>
        public Listeners Latecomers { get; } = new();

        public bool IsSilenced => _handlers.IsSilenced;

        public Listeners this[EventKind kind] => _byKind[(int)kind];

        public void Add(in Event next) => _waiting.Enqueue(next);

        public void Raise(Dictionary<ulong, Unit> units)
        {
            while (_waiting.TryDequeue(out Event next))
            {
                foreach (Delegate handler in this[next.Kind].Each) Call(handler, next);
            }
            while (Latecomers.Each.Length > 0) CatchUp(Latecomers.Each[0], units);
        }

        private static void Invoke(Delegate handler, in Event told)
        {
            (Unit unit, Unit? other, News news) = (told.Unit, told.Other, told.News);
            switch (told.Kind)
            {
                case EventKind.Changed: ((Action<Unit, Changes>)handler)(unit, told.Changes); break;
                case EventKind.Fields: ((Action<Unit, ushort>)handler)(unit, told.Message); break;
                case EventKind.Zone: ((Action<ulong>)handler)(told.Zone); break;
                case EventKind.Blow:
                    ((Action<Blow>)handler)(
                        new(unit, other, news.HpChange, news.Absorbed, news.Name));
                    break;
                case EventKind.Skill:
                    ((Action<SkillUse>)handler)(new(unit, news.Name, other, news.IsInterrupted));
                    break;
                default: ((Action<Unit>)handler)(unit); break;
            }
        }

        private void CatchUp(Delegate handler, Dictionary<ulong, Unit> units)
        {
            Listeners entered = this[EventKind.Entered];
            Latecomers.Remove(handler);
            entered.Add(handler);
            foreach (Unit unit in units.Values)
            {
                if (Array.IndexOf(entered.Each, handler) < 0) return;
                Call(handler, new Event { Kind = EventKind.Entered, Unit = unit });
            }
        }

        private void Call(Delegate handler, in Event told)
        {
            try
            {
                if (!IsSilenced) Invoke(handler, told);
            }
            catch (Exception error)
            {
                _handlers.Report(error);
            }
        }
    }
}
