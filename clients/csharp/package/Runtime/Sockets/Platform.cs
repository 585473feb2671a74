#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Tickyard
{
    /// <summary>The background, where there are threads and sockets.</summary>
    internal static class Platform
    {
        /// <summary>The game's code must not run on a link's thread.</summary>
        public const TaskCreationOptions BackgroundCompletion =
            TaskCreationOptions.RunContinuationsAsynchronously;

        public static Dialer DialerFor(Uri url, ClientOptions options)
        {
            var trust = new Trust(options.TrustedCertificates);
            return (to, events) => new SocketLink(to, trust, options, events);
        }

        public static IDisposable Repeat(int intervalMs, Action tick) =>
            new Ticker(intervalMs, tick);

        public static Thread StartThread(string name, ThreadStart run)
        {
            var thread = new Thread(run) { Name = name, IsBackground = true };
            thread.Start();
            return thread;
        }

        // Unlike a timer, a thread makes no garbage, and does not wait for a busy pool.
        private sealed class Ticker : IDisposable
        {
            private volatile bool _isStopped;

            public Ticker(int intervalMs, Action tick) => StartThread("Tickyard ticks", () =>
            {
                for (; !_isStopped; Thread.Sleep(intervalMs)) tick();
            });

            public void Dispose() => _isStopped = true;
        }
    }
}
#endif
