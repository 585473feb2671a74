#nullable enable
using System;
using System.Buffers.Binary;

namespace Tickyard
{
    /// <summary>The runtime's own opcodes.</summary>
    internal static class Op
    {
        public const ushort Ping = 1, Hello = 2, Resume = 3, Acknowledge = 4, Goodbye = 5;
        public const ushort View = 310, ViewAnswer = 311;

        /// <summary>These belong to one connection. A resume does not count them.</summary>
        public static bool IsForSession(ushort opcode) => opcode is >= Hello and <= Goodbye;
    }

    /// <summary>The wire format: these 12 bytes, big-endian, and then the body.</summary>
    internal readonly struct Header
    {
        public const int Size = 12;

        public readonly long BodySize;
        public readonly ushort Opcode;
        public readonly Status Status;
        /// <summary>0 wants no reply, and marks a push.</summary>
        public readonly uint Request;

        public Header(long bodySize, ushort opcode, uint request = 0, Status status = Status.Ok)
        {
            BodySize = bodySize;
            Opcode = opcode;
            Request = request;
            Status = status;
        }

        public long FrameSize => Size + BodySize;

        public static Header Read(ReadOnlySpan<byte> bytes) => new(
            BinaryPrimitives.ReadUInt32BigEndian(bytes),
            BinaryPrimitives.ReadUInt16BigEndian(bytes[4..]),
            BinaryPrimitives.ReadUInt32BigEndian(bytes[8..]),
            (Status)BinaryPrimitives.ReadUInt16BigEndian(bytes[6..]));

        /// <summary>Adds the frame to a queue, and returns it there.</summary>
        public ReadOnlySpan<byte> WriteFrame(ByteQueue queue, ReadOnlySpan<byte> body)
        {
            Span<byte> frame = queue.Extend(Size + body.Length);
            BinaryPrimitives.WriteUInt32BigEndian(frame, (uint)BodySize);
            BinaryPrimitives.WriteUInt16BigEndian(frame[4..], Opcode);
            BinaryPrimitives.WriteUInt16BigEndian(frame[6..], (ushort)Status);
            BinaryPrimitives.WriteUInt32BigEndian(frame[8..], Request);
            body.CopyTo(frame[Size..]);
            return frame;
        }
    }
}
