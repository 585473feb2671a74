#nullable enable
using System;

namespace Tickyard
{
    /// <summary>
    /// Estimates the server's wall clock. The server read it between a question and its answer, so
    /// each answer bounds its lead over our own clock. The estimate is the middle of what all
    /// answers allow, and so a slow one does no harm.
    /// </summary>
    internal sealed class ServerClock
    {
        private const int NanosecondsPerTick = 100;

        private TimeSpan _leastLead;
        private TimeSpan _mostLead;
        private bool _isKnown;

        public TimeSpan RoundTrip { get; private set; }

        /// <summary>The device's clock, if the server is too old to give its own.</summary>
        public DateTimeOffset Now => _isKnown
            ? DateTimeOffset.UnixEpoch + Monotonic.Now + (_leastLead + _mostLead) / 2
            : DateTimeOffset.UtcNow;

        /// <summary>Takes an answer that has just come.</summary>
        public void Sample(TimeSpan askedAt, long? wallNanoseconds)
        {
            TimeSpan now = Monotonic.Now, trip = now - askedAt;
            RoundTrip = RoundTrip == TimeSpan.Zero ? trip : RoundTrip + (trip - RoundTrip) / 4;
            if (wallNanoseconds == null) return;

            var wall = TimeSpan.FromTicks(wallNanoseconds.Value / NanosecondsPerTick);
            TimeSpan least = wall - now, most = wall - askedAt;
            // If they disagree, a clock has been set or has drifted, or the device has slept.
            bool agrees = _isKnown && least <= _mostLead && most >= _leastLead;
            _leastLead = agrees ? Monotonic.Max(_leastLead, least) : least;
            _mostLead = agrees ? Monotonic.Min(_mostLead, most) : most;
            _isKnown = true;
        }
    }
}
