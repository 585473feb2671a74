#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System;
using System.Threading.Tasks;

namespace Tickyard
{
    /// <summary>The background in a browser: its events, between the game's frames.</summary>
    internal static class Platform
    {
        /// <summary>There is only the game's thread, and no pool to hand anything to.</summary>
        public const TaskCreationOptions BackgroundCompletion = TaskCreationOptions.None;

        public static Dialer DialerFor(Uri url, ClientOptions options) => url.IsWebSocket()
            ? (to, events) => new BrowserLink(to, events)
            : throw new ArgumentException(
                $"a browser has only ws:// and wss://, not {url.Scheme}://", nameof(url));

        public static IDisposable Repeat(int intervalMs, Action tick) =>
            new Ticker(intervalMs, tick);

        private sealed class Ticker : IDisposable
        {
            private readonly int _id;

            public Ticker(int intervalMs, Action tick) =>
                _id = Browser.Repeat(intervalMs, (_, _) => tick());

            public void Dispose() => Browser.Close(_id);
        }
    }
}
#endif
