#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Tickyard
{
    /// <summary>Stands in for a game's frame loop, in a bot, a test or a tool.</summary>
    public sealed class ConsoleLoop : SynchronizationContext
    {
        private readonly ConcurrentQueue<(SendOrPostCallback Callback, object? State)> _posted =
            new();
        private readonly List<TickyardClient> _clients = new();
        private readonly object _gate = new();
        private bool _hasWork;

        private ConsoleLoop() { }

        /// <summary>
        /// Runs <paramref name="main"/> and all that it awaits on this thread, and polls each
        /// client that it connects. It returns or throws as that does, and disposes of the clients.
        /// </summary>
        public static void Run(Func<Task> main)
        {
            SynchronizationContext? outer = Current;
            var loop = new ConsoleLoop();
            SetSynchronizationContext(loop);
            try
            {
                Task task = main();
                task.GetAwaiter().OnCompleted(loop.Wake);
                while (!task.IsCompleted) loop.Turn();
                task.GetAwaiter().GetResult();
            }
            finally
            {
                foreach (TickyardClient client in loop._clients.ToArray()) client.Dispose();
                SetSynchronizationContext(outer);
            }
        }

        public override void Post(SendOrPostCallback d, object? state)
        {
            _posted.Enqueue((d, state));
            Wake();
        }

        public override SynchronizationContext CreateCopy() => this;

        internal void Add(TickyardClient client) => _clients.Add(client);

        internal void Wake()
        {
            lock (_gate)
            {
                _hasWork = true;
                Monitor.Pulse(_gate);
            }
        }

        private void Turn()
        {
            lock (_gate)
            {
                while (!_hasWork) Monitor.Wait(_gate);
                _hasWork = false;
            }
            // Code that wakes from a delay must not see positions from before it.
            foreach (TickyardClient client in _clients) client.AdvanceWorld();
            for (int left = _posted.Count; left > 0 && _posted.TryDequeue(out var next); left--)
                next.Callback(next.State);
            // A handler may connect another.
            for (int i = 0; i < _clients.Count; i++)
            {
                if (_clients[i].IsInUse) _clients[i].Poll();
            }
            _clients.RemoveAll(static client => client.CloseCause != null);
        }
    }
}
