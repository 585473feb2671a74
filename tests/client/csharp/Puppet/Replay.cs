using System;
using System.Collections.Generic;
using System.Linq;
using Tickyard.Replication;
using static Tickyard.Tests.Text;

namespace Tickyard.Tests
{
    /// <summary>Plays a script to the C# client's mirror, in virtual time.</summary>
    internal static class Replay
    {
        /// <summary>As replay.mjs does, with a | between lines.</summary>
        public static string Play(string[] steps)
        {
            var lines = new List<string>();
            var mirror = new Mirror(new Handlers(error => lines.Add($"thrown {error.Message}")));
            var follower = new Follower(
                mirror, body => lines.Add($"answer {Hex(body).ToLowerInvariant()}"));
            var world = new World(mirror, null);
            var watcher = new Watcher(world, lines.Add);
            foreach (string[] step in steps.Select(each => each.Split('=')))
            {
                switch (step[0])
                {
                    case "time": mirror.Advance(Number<double>(step[1])); break;
                    case "delay": world.Delay = Ms(step[1]); break;
                    case "frame": follower.Take(Bytes(step[1])); break;
                    case "resume": follower.AnswerLast(); break;
                    case "sight": lines.Add($"sight {watcher.Sight()}"); break;
                    default: lines.Add($"pose {watcher.Pose()}"); break;
                }
            }
            return string.Join("|", lines).Replace('\n', ' ');
        }

        /// <summary>The events and the bytes allocated, in the later half of the frames.</summary>
        public static string CountGarbage(string[] frames)
        {
            var mirror = new Mirror(new Handlers(Console.Error.WriteLine));
            var follower = new Follower(mirror, _ => { });
            var world = new World(mirror, null);
            byte[][] bodies = frames.Select(Bytes).ToArray();
            (int events, long before, double sum) = (0, 0, 0);
            world.Changed += (_, _) => events++;
            world.Blow += _ => events++;
            world.Skill += _ => events++;
            for (int i = 0; i < bodies.Length; i++)
            {
                if (i == bodies.Length / 2)
                    (events, before) = (0, GC.GetAllocatedBytesForCurrentThread());
                mirror.Advance(50 * i);
                follower.Take(bodies[i]);
                Unit own = world.Own!;
                sum += own.Position.X + own.Velocity.X + own.Facing + own.Buffs[0].TimeLeft.Ticks +
                    own.Cast!.Value.Progress + own.Cooldown("bolt")!.Value.Progress +
                    own.Fields(3000, static body => Hex(body)).Length;
            }
            long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            return $"{events} {bytes} {sum}";
        }
    }
}
