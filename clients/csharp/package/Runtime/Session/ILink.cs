#nullable enable
using System;

namespace Tickyard
{
    /// <summary>Starts a connection. No event comes from within a call to it or a link.</summary>
    internal delegate ILink Dialer(Uri url, ILinkEvents events);

    /// <summary>One connection. A client has a new one after each drop.</summary>
    internal interface ILink
    {
        /// <summary>Queues one whole frame, once the link has opened.</summary>
        void Send(ReadOnlySpan<byte> frame);

        /// <summary>
        /// Gives it up with no word to the server. One that seems dead may only be slow, and a
        /// WebSocket's close would end the client that is about to resume.
        /// </summary>
        void Abandon();

        /// <summary>Sends what is queued, and then closes.</summary>
        void Close();

        /// <summary>After a close, waits briefly for what is queued to leave the process.</summary>
        void Flush();
    }

    internal interface ILinkEvents
    {
        void Opened(ILink link);

        /// <summary>The next bytes of the stream of frames, cut anywhere.</summary>
        void Received(ILink link, ReadOnlySpan<byte> bytes);

        /// <summary>The server has broken WebSocket's rules.</summary>
        void BrokeRules(ILink link, string detail);

        void Lost(ILink link, string detail);
    }
}
