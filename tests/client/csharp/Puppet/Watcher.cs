using System;
using System.Collections.Generic;
using System.Linq;
using Tickyard.Replication;
using static Tickyard.Tests.Text;

namespace Tickyard.Tests
{
    /// <summary>Reports on the C# client's mirror, as watcher.mjs does.</summary>
    internal sealed class Watcher
    {
        private const ushort Looks = 3000;

        private readonly Dictionary<ulong, Unit> _known = new();
        private readonly World _world;

        public Watcher(World world, Action<string> log)
        {
            _world = world;
            world.Entered += unit =>
                log($"entered {(_known.TryAdd(unit.Id, unit) ? IdOf(unit) : "stranger")}");
            world.Left += unit =>
            {
                log($"left {(unit.IsPresent ? "stranger" : IdOf(unit))}");
                _known.Remove(unit.Id);
            };
            world.Changed += (unit, changes) => log($"changed {IdOf(unit)} " +
                List($"{changes}".ToLowerInvariant().Split(", ").OrderBy(name => name)));
            world.OnFieldsChanged(Looks, unit => log($"looks {IdOf(unit)}"));
            world.ZoneChanged += zone => log($"zone {zone}");
            world.Blow += blow => log($"blow {IdOf(blow.Unit)} {IdOf(blow.Source)} " +
                $"{blow.HpChange} {blow.Absorbed} {blow.Buff}");
            world.Skill += use => log($"skill {IdOf(use.Unit)} {use.Name} {IdOf(use.Target)} " +
                (use.IsInterrupted ? "interrupted" : "landed"));
        }

        public string Sight() => Json($"{{'zone':'{_world.Zone}','own':'{_world.Own?.Id ?? 0}'," +
            $"'units':{{{List(_world.Units.Values.Select(Describe))}}}}}");

        public string Pose()
        {
            Unit own = _world.Own!;
            var points = new[] { own.Position, own.LatestPosition, own.Velocity }
                .Select(point => $"[{point.X:R},{point.Y:R},{point.Height:R}]");
            return $"[{List(points)},{own.Facing},{own.Cast?.Progress ?? -1}]";
        }

        private static string Json(string text) => text.Replace('\'', '"');

        private static string List(IEnumerable<string> items) => string.Join(",", items);

        private static string Timed(string name, TimeSpan left) =>
            $"'name':'{name}','leftMs':{(left == TimeSpan.MaxValue ? -1 : left.TotalMilliseconds)}";

        private static string Describe(Unit unit)
        {
            var buffs = unit.Buffs.Select(
                buff => $"{{{Timed(buff.Name, buff.TimeLeft)},'stacks':{buff.Stacks}}}");
            var cooldowns = unit.Cooldowns.Select(each => $"{{{Timed(each.Name, each.TimeLeft)}}}");
            string casting = unit.Cast is not Cast cast ? "" :
                $"'cast':{{'target':'{cast.Target}'," +
                $"'x':{cast.At.X},'y':{cast.At.Y},{Timed(cast.Name, cast.TimeLeft)}}},";
            var stats = unit.Stats.Where(stat => unit.Stat(stat.Key) != 0)
                .Select(stat => $"'{stat.Key}':{stat.Value}");
            Point at = unit.Position;
            return $"'{unit.Id}':{{'monster':'{unit.Monster}','state':'{unit.State}'," +
                $"'phase':'{unit.Phase}','hp':{unit.Hp},'maxHp':{unit.MaxHp},{casting}" +
                $"'shield':{unit.Shield},'target':'{unit.Target}','x':{at.X},'y':{at.Y}," +
                $"'height':{at.Height},'buffs':[{List(buffs)}],'cooldowns':[{List(cooldowns)}]," +
                $"'stats':{{{List(stats)}}}," +
                $"'looks':'{unit.Fields(Looks, Hex)}'}}";
        }

        private string IdOf(Unit? unit) => unit == null ? "0"
            : _known.GetValueOrDefault(unit.Id) == unit ? $"{unit.Id}" : "stranger";
    }
}
