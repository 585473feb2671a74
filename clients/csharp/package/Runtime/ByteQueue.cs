#nullable enable
using System;

namespace Tickyard
{
    /// <summary>
    /// Bytes in one run, added at the back and taken from the front. It keeps its memory, so steady
    /// traffic allocates nothing. Its owner bounds it.
    /// </summary>
    internal sealed class ByteQueue
    {
        private byte[] _memory = new byte[64];
        private int _start;

        public int Count { get; private set; }

        /// <summary>This view, like the others, is good until bytes are next added.</summary>
        public ReadOnlySpan<byte> Span => new(_memory, _start, Count);

        public ArraySegment<byte> Segment => new(_memory, _start, Count);

        public void Add(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

        /// <summary>Adds room for the caller to fill.</summary>
        public Span<byte> Extend(int size)
        {
            if (_start + Count + size > _memory.Length) MakeRoom(size);
            Count += size;
            return new Span<byte>(_memory, _start + Count - size, size);
        }

        public ReadOnlySpan<byte> Take(int size)
        {
            ReadOnlySpan<byte> taken = Span[..size];
            Count -= size;
            _start = Count == 0 ? 0 : _start + size;
            return taken;
        }

        public void Clear() => Take(Count);

        private void MakeRoom(int size)
        {
            int capacity = _memory.Length;
            while (capacity < Count + size) capacity *= 2;
            byte[] memory = capacity == _memory.Length ? _memory : new byte[capacity];
            Buffer.BlockCopy(_memory, _start, memory, 0, Count);
            _memory = memory;
            _start = 0;
        }
    }
}
