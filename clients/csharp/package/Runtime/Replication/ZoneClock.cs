#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>
    /// Estimates a zone's clock, in milliseconds, from the times of its frames. A frame can only be
    /// late, so the one that shows the most lead over our own clock is believed, and jitter and
    /// bursts do no harm.
    /// </summary>
    internal sealed class ZoneClock
    {
        // The belief fades by this share of the time, so that it follows drift and a slower route.
        private const double Fading = 0.02;
        // A silence says nothing of the clocks, and the frame that ends it may be a stale one.
        private const double FadingMsMax = 1000;
        // The estimate eases toward the belief, by running this much faster or slower at most.
        private const double Slew = 0.1;
        private const double EasingMs = 1000;
        // Further behind than this, as after the device has slept, it steps forward.
        private const double LagMsMax = 1000;
        // It starts, or steps, by the last of the frames that come together.
        private const double BurstMs = 10;

        private double _believedLead;
        private double _lead;
        private double _sampledAt;
        private double _advancedAt;
        private double _steppedAt;

        public ZoneClock(double zoneTime, double localTime)
        {
            Now = zoneTime;
            _believedLead = _lead = zoneTime - localTime;
            _sampledAt = _advancedAt = _steppedAt = localTime;
        }

        public double Now { get; private set; }

        /// <summary>The moment that positions are given for.</summary>
        public double Drawn { get; private set; } = double.NegativeInfinity;

        /// <summary>Takes the time of a frame that came at the last advance.</summary>
        public void Sample(double zoneTime)
        {
            double faded = Fading * Math.Min(_advancedAt - _sampledAt, FadingMsMax);
            _believedLead = Math.Max(_believedLead - faded, zoneTime - _advancedAt);
            _sampledAt = _advancedAt;
            if (_believedLead - _lead > LagMsMax) _steppedAt = _advancedAt;
            if (_advancedAt - _steppedAt < BurstMs) _lead = Math.Max(_lead, _believedLead);
        }

        public void Advance(double localTime, double delayMs)
        {
            double elapsed = localTime - _advancedAt;
            double eased = (_believedLead - _lead) * Math.Min(elapsed / EasingMs, 1);
            _lead += Math.Clamp(eased, -Slew * elapsed, Slew * elapsed);
            _advancedAt = localTime;
            Now = localTime + _lead;
            Drawn = Math.Max(Drawn, Now - delayMs);
        }

        /// <summary>Up to <see cref="TimeSpan.MaxValue"/>, which is for what has no end.</summary>
        public static TimeSpan Span(double ms)
        {
            double ticks = Math.Max(ms, 0) * TimeSpan.TicksPerMillisecond;
            return ticks < long.MaxValue ? TimeSpan.FromTicks((long)ticks) : TimeSpan.MaxValue;
        }
    }
}
