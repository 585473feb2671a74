#nullable enable
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>What a view's frame starts with.</summary>
    internal struct Head
    {
        public bool IsFresh, Asks, Ends;
        public uint Stream, Sequence;
        public double Time;
        // These two are only in a fresh frame.
        public ulong Zone, OwnHandle;
    }

    /// <summary>Where one record's entries are, in one of its frame's lists.</summary>
    internal struct Stretch
    {
        public int Start, End;

        public Stretch(int start) => Start = End = start;

        public readonly int Count => End - Start;
    }

    /// <summary>What a frame says of one unit. The parts that it lacks are blank.</summary>
    internal struct Record
    {
        /// <summary>The parts that it has, of those that replace the last of their kind.</summary>
        public Changes Given;
        public bool IsGone;
        public ulong Handle, Id, Target;
        public string? Monster, State, Phase;
        public Motion Motion;
        public double TeleportedAt;
        public (long Hp, long MaxHp, long Shield) Health;
        public Cast? Cast;
        public Stretch Buffs, Cooldowns, Stats, Fields, News;
    }

    internal struct Field
    {
        public ushort Message;
        public ulong Number;
        public byte[] Bytes;
    }

    /// <summary>A blow or a skill.</summary>
    internal struct News
    {
        public bool IsBlow, IsInterrupted;
        public ulong OtherHandle;
        public string Name;
        public long HpChange, Absorbed;
    }

    /// <summary>The records of the frame that was last parsed. Its lists are used again.</summary>
    internal sealed class Frame
    {
        public readonly List<Record> Records = new();
        public readonly List<Buff> Buffs = new();
        public readonly List<Cooldown> Cooldowns = new();
        public readonly List<(string Name, double Value)> Stats = new();
        public readonly List<Field> Fields = new();
        public readonly List<News> News = new();

        public void Clear()
        {
            Records.Clear();
            Buffs.Clear();
            Cooldowns.Clear();
            Stats.Clear();
            Fields.Clear();
            News.Clear();
        }
    }
}
