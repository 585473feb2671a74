#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Buffers.Binary;
using System.IO;
using System.Security.Cryptography;

namespace Tickyard
{
    /// <summary>
    /// A client's side of RFC 6455, over a stream that is already secured. Mono's ClientWebSocket
    /// can't be told whom to trust, and every runtime's makes garbage for each message.
    /// </summary>
    internal sealed class WebSocket
    {
        public const byte Binary = 2, Close = 8, Pong = 10;

        private const byte Continuation = 0, Text = 1, Ping = 9;
        private const byte Final = 0x80, Reserved = 0x70, KindBits = 0x0f, Masked = 0x80;
        private const byte ShortMax = 125, SizeIn16Bits = 126, SizeIn64Bits = 127;

        private readonly Input _input;
        private readonly PushHandler _answerPing;
        private ulong _payloadLeft;

        /// <summary>Asks for the upgrade, and waits for it.</summary>
        public WebSocket(Uri url, Stream stream, Input input, PushHandler answerPing)
        {
            _input = input;
            _answerPing = answerPing;
            Upgrade.Ask(url, stream, input);
        }

        /// <summary>Adds one message to a queue.</summary>
        public static void Wrap(byte kind, ReadOnlySpan<byte> payload, ByteQueue queue)
        {
            int size = payload.Length;
            int shortSize =
                size <= ShortMax ? size : size <= ushort.MaxValue ? SizeIn16Bits : SizeIn64Bits;
            Span<byte> start = queue.Extend(2);
            start[0] = (byte)(Final | kind);
            start[1] = (byte)(Masked | shortSize);
            if (shortSize == SizeIn16Bits)
                BinaryPrimitives.WriteUInt16BigEndian(queue.Extend(2), (ushort)size);
            if (shortSize == SizeIn64Bits)
                BinaryPrimitives.WriteInt64BigEndian(queue.Extend(8), size);

            Span<byte> rest = queue.Extend(4 + size), mask = rest[..4], masked = rest[4..];
            RandomNumberGenerator.Fill(mask);
            payload.CopyTo(masked);
            for (int i = 0; i < size; i++) masked[i] ^= mask[i & 3];
        }

        /// <summary>The next bytes of its binary messages, whose edges mean nothing here.</summary>
        public ReadOnlySpan<byte> Read()
        {
            while (_payloadLeft == 0) ReadHeader();
            ReadOnlySpan<byte> bytes = _input.TakeSome(_payloadLeft);
            _payloadLeft -= (ulong)bytes.Length;
            return bytes;
        }

        private void ReadHeader()
        {
            byte first = _input.TakeByte(), shortSize = _input.TakeByte();
            int kind = first & KindBits;
            if ((first & Reserved) != 0 || (shortSize & Masked) != 0)
                throw new BodyException("it sent a WebSocket frame with a mask or a reserved bit");
            if (kind == Text) throw new BodyException("it sent a text message");
            if (kind is Binary or Continuation) _payloadLeft = ReadSize(shortSize);
            else if (kind is Close or Ping or Pong && (first & Final) != 0 && shortSize <= ShortMax)
                TakeControl(kind, _input.Take(shortSize));
            else throw new BodyException($"it sent a bad WebSocket frame of kind {kind}");
        }

        private ulong ReadSize(byte shortSize) => shortSize switch
        {
            SizeIn16Bits => BinaryPrimitives.ReadUInt16BigEndian(_input.Take(2)),
            SizeIn64Bits => BinaryPrimitives.ReadUInt64BigEndian(_input.Take(8)),
            _ => shortSize,
        };

        private void TakeControl(int kind, ReadOnlySpan<byte> payload)
        {
            const int NoCode = 1005;
            if (kind == Ping) _answerPing(payload);
            if (kind != Close) return;
            int code = payload.Length < 2 ? NoCode : BinaryPrimitives.ReadUInt16BigEndian(payload);
            throw new EndOfStreamException($"the connection closed with code {code}");
        }
    }
}
#endif
