#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard
{
    /// <summary>
    /// The requests that the game still awaits. Replies, timeouts and cancellations all pass
    /// through the inbox, and the first to come out takes the request.
    /// </summary>
    internal sealed class Requests
    {
        private readonly Dictionary<uint, Request> _open = new();
        private readonly object _gate;
        private readonly Inbox _inbox;
        private readonly int _max;
        private uint _lastId;

        public Requests(object gate, Inbox inbox, int max)
        {
            _gate = gate;
            _inbox = inbox;
            _max = max;
        }

        // These four are called under the gate.

        public uint FreeId()
        {
            if (_open.Count >= _max)
                throw new FullException($"{_open.Count} requests are open, which is MaxRequests");
            do _lastId = _lastId % uint.MaxValue + 1;
            while (_open.ContainsKey(_lastId));
            return _lastId;
        }

        public void Add(uint id, Request request)
        {
            _open.Add(id, request);
            if (!request.Cancellation.CanBeCanceled) return;
            request.Registration = request.Cancellation.Register(() =>
            {
                lock (_gate) _inbox.Add(() => Take(id)?.TryCancel());
            });
        }

        public void NoteAnswer(uint id)
        {
            if (_open.TryGetValue(id, out Request? request)) request.EndedAt ??= Monotonic.Now;
        }

        public void Expire()
        {
            TimeSpan now = Monotonic.Now;
            foreach ((uint id, Request request) in _open)
            {
                if (request.EndedAt != null || now - request.StartedAt < request.Timeout) continue;
                request.EndedAt = now;
                QueueTimeout(id, request);
            }
        }

        // These two are not, since the end of a registration waits for its callback.

        public Request? Take(uint id)
        {
            Request? request;
            lock (_gate) _open.Remove(id, out request);
            request?.Registration.Dispose();
            return request;
        }

        public void FailAll(CloseCause cause)
        {
            List<uint> ids;
            lock (_gate) ids = new List<uint>(_open.Keys);
            ids.Sort();
            foreach (uint id in ids) Take(id)?.Fail(new ClosedException(cause));
        }

        private void QueueTimeout(uint id, Request request)
        {
            long ms = (long)request.Timeout.TotalMilliseconds;
            string message = $"opcode {request.Opcode} got no reply within {ms} ms";
            _inbox.Add(() => Take(id)?.Fail(new TimeoutException(message)));
        }
    }
}
