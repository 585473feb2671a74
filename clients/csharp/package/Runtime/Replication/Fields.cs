#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>
    /// The game's own fields on one unit, and the messages that were last parsed from them.
    /// </summary>
    internal sealed class Fields
    {
        // The server's limit is 16 KiB, which one field may pass before another has shrunk.
        private const int BytesMax = 32 * 1024, CountMax = 256;

        private readonly List<Field> _all = new();
        private readonly Dictionary<int, object> _parsed = new();
        private int _bytes;

        public T Read<T>(ushort message, BodyParser<T> parse) where T : class
        {
            if (_parsed.TryGetValue(message, out object? kept) && kept is T known) return known;
            var whole = new List<byte>();
            foreach (Field field in _all)
            {
                if (field.Message == message) whole.AddRange(field.Bytes);
            }
            T parsed = parse(whole.ToArray());
            _parsed[message] = parsed;
            return parsed;
        }

        /// <summary>
        /// Lists each message that it changes. False if a field was left out for lack of room.
        /// </summary>
        public bool Take(List<Field> fields, Stretch own, bool isWhole, List<ushort> changed)
        {
            for (int i = _all.Count - 1; isWhole && i >= 0; i--)
            {
                Field cleared = _all[i];
                cleared.Bytes = Array.Empty<byte>();
                if (Find(fields, own, cleared) < 0) Set(cleared, changed);
            }
            for (int i = own.Start; i < own.End; i++)
            {
                if (!Set(fields[i], changed)) return false;
            }
            return true;
        }

        private static int Find(List<Field> fields, Stretch among, in Field like)
        {
            for (int i = among.Start; i < among.End; i++)
            {
                if (fields[i].Message == like.Message && fields[i].Number == like.Number) return i;
            }
            return -1;
        }

        private bool Set(in Field field, List<ushort> changed)
        {
            int index = Find(_all, new Stretch { End = _all.Count }, field);
            ReadOnlySpan<byte> old = index < 0 ? default : _all[index].Bytes;
            if (old.SequenceEqual(field.Bytes)) return true;
            int bytes = _bytes + field.Bytes.Length - old.Length;
            if (bytes > BytesMax || (index < 0 && _all.Count == CountMax)) return false;
            _bytes = bytes;
            if (index >= 0) _all.RemoveAt(index);
            if (field.Bytes.Length > 0) _all.Add(field);
            _parsed.Remove(field.Message);
            if (!changed.Contains(field.Message)) changed.Add(field.Message);
            return true;
        }
    }
}
