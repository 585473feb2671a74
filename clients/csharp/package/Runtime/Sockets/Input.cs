#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.IO;

namespace Tickyard
{
    /// <summary>Reads a stream in large pieces. What is taken lasts until the next take.</summary>
    internal sealed class Input
    {
        private readonly Stream _stream;
        private readonly byte[] _chunk = new byte[16 * 1024];
        private readonly ByteQueue _unread = new();

        public Input(Stream stream) => _stream = stream;

        public ReadOnlySpan<byte> Take(int size)
        {
            while (_unread.Count < size) Fill();
            return _unread.Take(size);
        }

        public byte TakeByte() => new BodyReader(Take(1)).ReadU8();

        /// <summary>At least one byte.</summary>
        public ReadOnlySpan<byte> TakeSome(ulong most = ulong.MaxValue)
        {
            if (_unread.Count == 0) Fill();
            return _unread.Take((int)Math.Min((ulong)_unread.Count, most));
        }

        private void Fill()
        {
            int size = _stream.ReadAsync(_chunk.AsMemory()).Wait();
            if (size == 0) throw new EndOfStreamException("the connection closed");
            _unread.Add(_chunk.AsSpan(0, size));
        }
    }
}
#endif
