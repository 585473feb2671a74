using System;
using System.Threading;

namespace Tickyard.Tests
{
    /// <summary>Counts what is allocated while pushes come, a few in each read.</summary>
    internal static class Garbage
    {
        private const ushort Burst = 4001, Pushed = 4030;
        private const int PushesInRound = 3, PushesInWarmUp = 500, LapsMax = 8;

        /// <summary>
        /// Prints the pushes; the bytes on the game's thread; and for all threads the bytes, which
        /// only .NET can count, and the collections, which a small nursery makes a fine measure.
        /// </summary>
        public static void Measure(string url, int roundsInLap, bool isOwnThreadOnly)
        {
            var options = new ClientOptions { Acknowledge = TimeSpan.FromMilliseconds(1) };
            using TickyardClient client = TickyardClient.ConnectAsync(url, options).Result;
            var allBytes = (Func<bool, long>?)typeof(GC).GetMethod("GetTotalAllocatedBytes")
                ?.CreateDelegate(typeof(Func<bool, long>));
            var body = new BodyWriter();
            int pushes = 0;
            client.OnPush(Pushed, push => pushes += new BodyReader(push).ReadU32() < 1000 ? 1 : 0);

            void Play(int rounds, uint count)
            {
                for (int round = 0; round < rounds; round++)
                {
                    long end = pushes + count;
                    client.Send(Burst, body.Clear().WriteU32(count));
                    for (; pushes < end && client.CloseCause == null; Thread.Yield()) client.Poll();
                }
            }

            (int Pushes, long Own, long All, int Collections) Count() => (
                pushes, GC.GetAllocatedBytesForCurrentThread(), allBytes?.Invoke(true) ?? 0,
                GC.CollectionCount(0));

            // A buffer may still grow in an early lap. Garbage for each push would be in every lap.
            Play(6, PushesInWarmUp);
            for (int lap = 1; ; lap++)
            {
                var before = Count();
                Play(roundsInLap, PushesInRound);
                var after = Count();
                (long own, long all) = (after.Own - before.Own, after.All - before.All);
                int collections = after.Collections - before.Collections;
                bool isClean = own == 0 && (isOwnThreadOnly || all + collections == 0);
                if (!isClean && lap < LapsMax) continue;
                Console.WriteLine($"{after.Pushes - before.Pushes} {own} {all} {collections}");
                return;
            }
        }
    }
}
