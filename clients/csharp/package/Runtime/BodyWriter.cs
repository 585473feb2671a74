#nullable enable
using System;
using System.Buffers.Binary;
using System.Text;

namespace Tickyard
{
    /// <summary>
    /// Writes a body as <c>tickyard/body.h</c> reads it. Each call throws a
    /// <see cref="BodyException"/>, and writes nothing, for a value that would not be read back.
    /// </summary>
    public sealed class BodyWriter
    {
        private const int BodyMax = 16 * 1024 * 1024;

        private readonly ByteQueue _bytes = new();

        /// <summary>The body so far.</summary>
        public ReadOnlySpan<byte> Written => _bytes.Span;

        public static implicit operator ReadOnlySpan<byte>(BodyWriter writer) => writer.Written;

        /// <summary>Starts a new body in the same memory.</summary>
        public BodyWriter Clear()
        {
            _bytes.Clear();
            return this;
        }

        public BodyWriter WriteBytes(ReadOnlySpan<byte> bytes)
        {
            bytes.CopyTo(Extend(bytes.Length));
            return this;
        }

        public BodyWriter WriteU8(byte value)
        {
            Extend(1)[0] = value;
            return this;
        }

        public BodyWriter WriteU16(ushort value)
        {
            BinaryPrimitives.WriteUInt16BigEndian(Extend(2), value);
            return this;
        }

        public BodyWriter WriteU32(uint value) => WriteI32(unchecked((int)value));

        public BodyWriter WriteU64(ulong value) => WriteI64(unchecked((long)value));

        public BodyWriter WriteI32(int value)
        {
            BinaryPrimitives.WriteInt32BigEndian(Extend(4), value);
            return this;
        }

        public BodyWriter WriteI64(long value)
        {
            BinaryPrimitives.WriteInt64BigEndian(Extend(8), value);
            return this;
        }

        public BodyWriter WriteF32(float value)
        {
            BodyReader.CheckFinite(value, _bytes.Count);
            return WriteI32(BitConverter.SingleToInt32Bits(value));
        }

        public BodyWriter WriteF64(double value)
        {
            BodyReader.CheckFinite(value, _bytes.Count);
            return WriteI64(BitConverter.DoubleToInt64Bits(value));
        }

        /// <summary>Half a surrogate pair becomes U+FFFD.</summary>
        public BodyWriter WriteText(string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            if (size > ushort.MaxValue || text.Contains('\0'))
            {
                throw new BodyException(
                    $"the text at byte {_bytes.Count} holds a zero or over 65535 bytes");
            }
            Span<byte> room = Extend(2 + size);
            BinaryPrimitives.WriteUInt16BigEndian(room, (ushort)size);
            if (size > 0) Encoding.UTF8.GetBytes(text, room[2..]);
            return this;
        }

        private Span<byte> Extend(int size)
        {
            long end = (long)_bytes.Count + size;
            if (end > BodyMax)
                throw new BodyException($"a body may have {BodyMax} bytes, not {end}");
            return _bytes.Extend(size);
        }
    }
}
