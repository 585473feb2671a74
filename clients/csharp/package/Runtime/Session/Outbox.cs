#nullable enable
using System;

namespace Tickyard
{
    /// <summary>The frames that the server is not yet known to have taken.</summary>
    internal sealed class Outbox
    {
        private readonly ByteQueue _frames = new();
        private readonly int _maxBytes;
        private ulong _taken;
        private ulong _added;

        public Outbox(int maxBytes) => _maxBytes = maxBytes;

        public bool IsEmpty => _frames.Count == 0;

        public bool IsFilling => _frames.Count > _maxBytes / 4;

        /// <summary>Returns the whole frame, which may pass the limit by the reserve.</summary>
        public ReadOnlySpan<byte> Add(Header header, ReadOnlySpan<byte> body, int reserve)
        {
            if (_frames.Count + header.FrameSize > _maxBytes + reserve)
            {
                throw new FullException($"{header.FrameSize} bytes on top of {_frames.Count} " +
                    $"would pass MaxQueuedBytes, {_maxBytes}");
            }
            _added++;
            return header.WriteFrame(_frames, body);
        }

        /// <summary><paramref name="taken"/> counts from the hello.</summary>
        public void ForgetBefore(ulong taken)
        {
            if (taken < _taken || taken > _added)
            {
                throw new BodyException(
                    $"it has taken {taken} frames, which is not {_taken} to {_added}");
            }
            for (; _taken < taken; _taken++) _frames.Take(SizeOfFirst(_frames.Span));
        }

        public void SendAgain(ILink link)
        {
            for (ReadOnlySpan<byte> rest = _frames.Span; !rest.IsEmpty;)
            {
                int size = SizeOfFirst(rest);
                link.Send(rest[..size]);
                rest = rest[size..];
            }
        }

        private static int SizeOfFirst(ReadOnlySpan<byte> frames) =>
            (int)Header.Read(frames).FrameSize;
    }
}
