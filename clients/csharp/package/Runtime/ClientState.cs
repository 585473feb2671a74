#nullable enable

namespace Tickyard
{
    /// <summary>Where a client is in its life.</summary>
    public enum ClientState
    {
        /// <summary>Until <see cref="TickyardClient.ConnectAsync"/> has completed.</summary>
        Connecting,
        Connected,
        /// <summary>The connection has dropped. Requests and sends wait for the next.</summary>
        Resuming,
        /// <summary>For good. To play on, connect a new client.</summary>
        Closed,
    }
}
