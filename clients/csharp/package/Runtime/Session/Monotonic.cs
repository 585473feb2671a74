#nullable enable
using System;
using System.Diagnostics;

namespace Tickyard
{
    /// <summary>A clock that the player can't set.</summary>
    internal static class Monotonic
    {
        public static readonly TimeSpan Never = TimeSpan.MaxValue;

        private static readonly Stopwatch Watch = Stopwatch.StartNew();

        public static TimeSpan Now => Watch.Elapsed;

        public static TimeSpan Min(TimeSpan a, TimeSpan b) => a < b ? a : b;

        public static TimeSpan Max(TimeSpan a, TimeSpan b) => a > b ? a : b;
    }
}
