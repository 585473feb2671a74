#nullable enable
using System;
using System.Text;

namespace Tickyard.Replication
{
    /// <summary>
    /// Parses a view's frames, which docs/replication.md lays out, or throws a
    /// <see cref="BodyException"/>.
    /// </summary>
    internal sealed class Parser
    {
        private const int VarintMax = 10, TextMax = 255, BuffsMax = 32, CooldownsMax = 64;
        // Far more than a server sends. They bound what a parse takes in memory.
        private const int FrameBytesMax = 1 << 20, RecordsMax = 1 << 16;

        // Names come again and again, so each slot keeps the last that hashed to it.
        private readonly (byte[]? Bytes, string Text)[] _names = new (byte[]?, string)[1021];
        private readonly Frame _frame = new();

        private enum Part : ulong
        {
            End, Gone, Identity, Motion, Health, Mind, Target, Buffs, Cast, Cooldowns, Stat, Field,
            Blow, Skill, Teleport,
        }

        public static Head ReadHead(ref BodyReader body)
        {
            if (body.Left > FrameBytesMax) throw new BodyException("a frame is too large");
            byte flags = body.ReadU8();
            bool isFresh = (flags & 1) != 0;
            return new Head
            {
                IsFresh = isFresh,
                Asks = (flags & 2) != 0,
                Ends = (flags & 4) != 0,
                Stream = (uint)Number(ref body),
                Sequence = (uint)Number(ref body),
                Time = Signed(ref body),
                Zone = isFresh ? body.ReadU64() : 0,
                OwnHandle = isFresh ? Number(ref body) : 0,
            };
        }

        /// <summary>The result is good until the next call.</summary>
        public Frame ReadRecords(ref BodyReader body, ZoneClock clock)
        {
            _frame.Clear();
            while (body.Left > 0)
            {
                CheckRoom(_frame.Records.Count, RecordsMax);
                var record = new Record
                {
                    Handle = Number(ref body),
                    Stats = new Stretch(_frame.Stats.Count),
                    Fields = new Stretch(_frame.Fields.Count),
                    News = new Stretch(_frame.News.Count),
                };
                if (record.Handle == 0) throw new BodyException("a record has no handle");
                for (Part kind; (kind = (Part)Number(ref body)) != Part.End;)
                {
                    var part = new BodyReader(body.ReadBytes(Count(ref body)));
                    record.Given |= ReadState(ref record, kind, ref part, clock);
                    ReadAddition(ref record, kind, ref part);
                }
                _frame.Records.Add(record);
            }
            return _frame;
        }

        private static ulong Number(ref BodyReader body)
        {
            ulong value = 0;
            for (int size = 0; size < VarintMax; size++)
            {
                byte next = body.ReadU8();
                value |= (ulong)(next & 0x7f) << (7 * size);
                if (next < 0x80) return value;
            }
            throw new BodyException("a number is too long");
        }

        private static int Count(ref BodyReader body) =>
            (int)Math.Min(Number(ref body), int.MaxValue);

        private static long Signed(ref BodyReader body)
        {
            ulong value = Number(ref body);
            return (long)(value >> 1) ^ -(long)(value & 1);
        }

        private static double Thousandths(ref BodyReader body) => Signed(ref body) / 1000.0;

        private static Vector ReadVector(ref BodyReader body) =>
            new(Thousandths(ref body), Thousandths(ref body), Thousandths(ref body));

        private static double End(ref BodyReader body)
        {
            long time = Signed(ref body);
            return time == -1 ? double.PositiveInfinity : time;
        }

        private static void CheckRoom(int count, int max)
        {
            if (count == max) throw new BodyException("a list is too long");
        }

        private static Motion ReadMotion(ref BodyReader part)
        {
            var motion = new Motion { Began = Signed(ref part), From = ReadVector(ref part) };
            if (part.Left == 0) return motion;
            motion.Duration = Math.Max(Number(ref part), 1);
            motion.Change = ReadVector(ref part);
            return motion;
        }

        // A name that is not UTF-8 is no reason to lose the view.
        private string Name(ref BodyReader body)
        {
            int size = Count(ref body);
            if (size > TextMax) throw new BodyException($"a name has {size} bytes");
            ReadOnlySpan<byte> bytes = body.ReadBytes(size);
            uint hash = 0;
            for (var each = new BodyReader(bytes); each.Left > 0;) hash = hash * 31 + each.ReadU8();
            ref var slot = ref _names[hash % _names.Length];
            if (slot.Bytes == null || !bytes.SequenceEqual(slot.Bytes))
                slot = (bytes.ToArray(), Encoding.UTF8.GetString(bytes));
            return slot.Text;
        }

        private Countdown ReadCountdown(ref BodyReader part, ZoneClock clock) =>
            new(clock, Name(ref part), Signed(ref part), End(ref part));

        /// <summary>For the parts that replace the last of their kind.</summary>
        private Changes ReadState(
            ref Record record, Part kind, ref BodyReader part, ZoneClock clock)
        {
            switch (kind)
            {
                case Part.Motion:
                    record.Motion = ReadMotion(ref part);
                    return Changes.Motion;
                case Part.Teleport:
                    record.TeleportedAt = Signed(ref part);
                    return Changes.Teleport;
                case Part.Health:
                    record.Health =
                        ((long)Number(ref part), (long)Number(ref part), (long)Number(ref part));
                    return Changes.Health;
                case Part.Mind:
                    (record.State, record.Phase) = (Name(ref part), Name(ref part));
                    return Changes.State | Changes.Phase;
                case Part.Target:
                    record.Target = part.ReadU64();
                    return Changes.Target;
                case Part.Buffs:
                    for (record.Buffs = new(_frame.Buffs.Count); part.Left > 0; record.Buffs.End++)
                    {
                        CheckRoom(record.Buffs.Count, BuffsMax);
                        (string name, int stacks) = (Name(ref part), Count(ref part));
                        _frame.Buffs.Add(new Buff(new(clock, name, 0, End(ref part)), stacks));
                    }
                    return Changes.Buffs;
                case Part.Cast:
                    record.Cast = part.Left == 0 ? null : new Cast(
                        ReadCountdown(ref part, clock), part.ReadU64(),
                        new Point((float)Thousandths(ref part), (float)Thousandths(ref part)));
                    return Changes.Cast;
                case Part.Cooldowns:
                    record.Cooldowns = new(_frame.Cooldowns.Count);
                    for (; part.Left > 0; record.Cooldowns.End++)
                    {
                        CheckRoom(record.Cooldowns.Count, CooldownsMax);
                        _frame.Cooldowns.Add(new Cooldown(ReadCountdown(ref part, clock)));
                    }
                    return Changes.Cooldowns;
                default: return Changes.None;
            }
        }

        private void ReadAddition(ref Record record, Part kind, ref BodyReader part)
        {
            switch (kind)
            {
                case Part.Gone: record.IsGone = true; break;
                case Part.Identity:
                    (record.Id, record.Monster) = (part.ReadU64(), Name(ref part));
                    break;
                case Part.Stat:
                    _frame.Stats.Add((Name(ref part), Thousandths(ref part)));
                    record.Stats.End++;
                    break;
                case Part.Field:
                    _frame.Fields.Add(new Field
                    {
                        Message = (ushort)Number(ref part),
                        Number = Number(ref part),
                        Bytes = part.ReadBytes(part.Left).ToArray(),
                    });
                    record.Fields.End++;
                    break;
                case Part.Blow:
                    _frame.News.Add(new News
                    {
                        IsBlow = true,
                        OtherHandle = Number(ref part),
                        HpChange = Signed(ref part),
                        Absorbed = (long)Number(ref part),
                        Name = Name(ref part),
                    });
                    record.News.End++;
                    break;
                case Part.Skill:
                    _frame.News.Add(new News
                    {
                        Name = Name(ref part),
                        OtherHandle = Number(ref part),
                        IsInterrupted = Number(ref part) == 1,
                    });
                    record.News.End++;
                    break;
            }
        }
    }
}
