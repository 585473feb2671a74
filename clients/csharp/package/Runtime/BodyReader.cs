#nullable enable
using System;
using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickyard
{
    /// <summary>
    /// Reads a body as <c>tickyard/body.h</c> writes it. Each call throws a
    /// <see cref="BodyException"/> past the end, or for a bad value. Pass it on by <c>ref</c>.
    /// </summary>
    public ref struct BodyReader
    {
        private static readonly UTF8Encoding StrictUtf8 = new(false, throwOnInvalidBytes: true);

        private readonly ReadOnlySpan<byte> _body;
        private int _at;

        public BodyReader(ReadOnlySpan<byte> body)
        {
            _body = body;
            _at = 0;
        }

        public readonly int Left => _body.Length - _at;

        /// <summary>Throws if bytes are left.</summary>
        public readonly void Finish()
        {
            if (Left > 0) throw new BodyException($"{Left} bytes are left at byte {_at}");
        }

        /// <summary>A view of the body, not a copy.</summary>
        public ReadOnlySpan<byte> ReadBytes(int size)
        {
            if (size < 0 || size > Left)
                throw new BodyException($"can't read {size} bytes at byte {_at} of {_body.Length}");
            _at += size;
            return _body.Slice(_at - size, size);
        }

        // Debian's Mono lacks the signature that today's compiler gives ReadOnlySpan's indexer.
        public byte ReadU8() => MemoryMarshal.GetReference(ReadBytes(1));

        public ushort ReadU16() => BinaryPrimitives.ReadUInt16BigEndian(ReadBytes(2));

        public uint ReadU32() => BinaryPrimitives.ReadUInt32BigEndian(ReadBytes(4));

        public ulong ReadU64() => BinaryPrimitives.ReadUInt64BigEndian(ReadBytes(8));

        public int ReadI32() => BinaryPrimitives.ReadInt32BigEndian(ReadBytes(4));

        public long ReadI64() => BinaryPrimitives.ReadInt64BigEndian(ReadBytes(8));

        public float ReadF32()
        {
            float value = BitConverter.Int32BitsToSingle(ReadI32());
            CheckFinite(value, _at - 4);
            return value;
        }

        public double ReadF64()
        {
            double value = BitConverter.Int64BitsToDouble(ReadI64());
            CheckFinite(value, _at - 8);
            return value;
        }

        /// <summary>A u16 size, and as many bytes of UTF-8 with no zero.</summary>
        public string ReadText()
        {
            int at = _at;
            ReadOnlySpan<byte> bytes = ReadBytes(ReadU16());
            if (bytes.IndexOf((byte)0) >= 0)
                throw new BodyException($"the text at byte {at} holds a zero");
            try
            {
                return StrictUtf8.GetString(bytes);
            }
            catch (DecoderFallbackException)
            {
                throw new BodyException($"the text at byte {at} is not UTF-8");
            }
        }

        internal static void CheckFinite(double value, int at)
        {
            if (!double.IsFinite(value))
                throw new BodyException($"the number at byte {at} is not finite");
        }
    }
}
