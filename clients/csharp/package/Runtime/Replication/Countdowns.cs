#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>A name, and a stretch of a zone's clock whose end may be infinite.</summary>
    internal readonly struct Countdown
    {
        private readonly ZoneClock? _clock;
        private readonly string? _name;
        private readonly double _began, _ends;

        public Countdown(ZoneClock clock, string name, double began, double ends) =>
            (_clock, _name, _began, _ends) = (clock, name, began, ends);

        public string Name => _name ?? "";

        public TimeSpan Duration => ZoneClock.Span(_ends - _began);

        public TimeSpan TimeLeft => ZoneClock.Span(_ends - Now);

        public float Progress => Now < _ends ? (float)((Now - _began) / (_ends - _began)) : 1;

        private double Now => Math.Max(_clock?.Now ?? 0, _began);

        public bool Is(in Countdown other) =>
            Name == other.Name && _began == other._began && _ends == other._ends;
    }

    /// <summary>A buff that is on a unit.</summary>
    public readonly struct Buff
    {
        private readonly Countdown _countdown;

        internal Buff(in Countdown countdown, int stacks) =>
            (_countdown, Stacks) = (countdown, stacks);

        public string Name => _countdown.Name;

        public int Stacks { get; }

        /// <summary><see cref="TimeSpan.MaxValue"/> if it has no end.</summary>
        public TimeSpan TimeLeft => _countdown.TimeLeft;

        internal bool Is(in Buff other) =>
            _countdown.Is(other._countdown) && Stacks == other.Stacks;
    }

    /// <summary>The wait until a skill can be used again.</summary>
    public readonly struct Cooldown
    {
        private readonly Countdown _countdown;

        internal Cooldown(in Countdown countdown) => _countdown = countdown;

        public string Name => _countdown.Name;

        public TimeSpan Duration => _countdown.Duration;

        public TimeSpan TimeLeft => _countdown.TimeLeft;

        /// <summary>From 0 to 1.</summary>
        public float Progress => _countdown.Progress;

        internal bool Is(in Cooldown other) => _countdown.Is(other._countdown);
    }

    /// <summary>A skill that is being cast.</summary>
    public readonly struct Cast
    {
        private readonly Countdown _countdown;

        internal Cast(in Countdown countdown, ulong target, Point at) =>
            (_countdown, Target, At) = (countdown, target, at);

        public string Name => _countdown.Name;

        /// <summary>An id, or 0.</summary>
        public ulong Target { get; }

        /// <summary>Where it is aimed, with no height.</summary>
        public Point At { get; }

        public TimeSpan Duration => _countdown.Duration;

        public TimeSpan TimeLeft => _countdown.TimeLeft;

        /// <summary>From 0 to 1.</summary>
        public float Progress => _countdown.Progress;

        internal bool Is(in Cast other) => _countdown.Is(other._countdown) &&
            Target == other.Target && At.X == other.At.X && At.Y == other.At.Y;
    }
}
