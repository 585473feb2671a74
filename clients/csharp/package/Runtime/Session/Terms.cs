#nullable enable
using System;

namespace Tickyard
{
    /// <summary>What the reply to a hello grants.</summary>
    internal sealed class Terms
    {
        public const ushort Version = 3;
        public const int TokenSize = 24;

        public Terms(ref BodyReader reply, TimeSpan keepAlive)
        {
            ushort version = reply.ReadU16();
            if (version is < 1 or > Version)
                throw new BodyException($"it speaks version {version}, not 1 to {Version}");
            HasClock = version >= 2;
            CanMove = version >= 3;
            Grace = TimeSpan.FromMilliseconds(reply.ReadU32());
            KeepAlive = Monotonic.Min(TimeSpan.FromMilliseconds(reply.ReadU32()) / 3, keepAlive);
            Token = reply.ReadBytes(TokenSize).ToArray();
        }

        /// <summary>Whether the session's replies end with the server's clock.</summary>
        public bool HasClock { get; }

        public bool CanMove { get; }

        /// <summary>How long the server waits for a resume.</summary>
        public TimeSpan Grace { get; }

        public TimeSpan KeepAlive { get; }

        /// <summary>A move brings a new one.</summary>
        public byte[] Token { get; set; }
    }
}
