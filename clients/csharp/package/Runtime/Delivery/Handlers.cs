#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard
{
    /// <summary>The game's callbacks, each of which may throw without harm to the others.</summary>
    internal sealed class Handlers
    {
        // An array is replaced and never changed, so a handler may add or remove handlers.
        private readonly Dictionary<int, Entry[]> _byOpcode = new();
        private readonly Action<Exception> _report;

        public Handlers(Action<Exception> report) => _report = report;

        /// <summary>Once the game has disposed of its client, not even the state is told.</summary>
        public bool IsSilenced { get; set; }

        public IDisposable Add(ushort opcode, PushHandler handler)
        {
            var entry = new Entry(this, opcode, handler);
            lock (_byOpcode)
                _byOpcode[opcode] = new List<Entry>(EntriesFor(opcode)) { entry }.ToArray();
            return entry;
        }

        public void Report(Exception error) => _report(error);

        public void Clear()
        {
            lock (_byOpcode)
            {
                foreach (Entry[] entries in _byOpcode.Values)
                {
                    foreach (Entry entry in entries) entry.Handler = null;
                }
                _byOpcode.Clear();
            }
        }

        public void Tell(ushort opcode, ReadOnlySpan<byte> body)
        {
            foreach (Entry entry in EntriesFor(opcode))
            {
                try
                {
                    entry.Handler?.Invoke(body);
                }
                catch (Exception error)
                {
                    _report(error);
                }
            }
        }

        public void Tell<T>(Action<T>? listeners, T news)
        {
            foreach (Delegate listener in listeners?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                try
                {
                    if (!IsSilenced) ((Action<T>)listener)(news);
                }
                catch (Exception error)
                {
                    _report(error);
                }
            }
        }

        private Entry[] EntriesFor(ushort opcode)
        {
            lock (_byOpcode)
                return _byOpcode.TryGetValue(opcode, out var found) ? found : Array.Empty<Entry>();
        }

        private void Remove(Entry entry, ushort opcode)
        {
            lock (_byOpcode)
                _byOpcode[opcode] = Array.FindAll(EntriesFor(opcode), other => other != entry);
        }

        private sealed class Entry : IDisposable
        {
            private readonly Handlers _owner;
            private readonly ushort _opcode;

            public Entry(Handlers owner, ushort opcode, PushHandler handler)
            {
                _owner = owner;
                _opcode = opcode;
                Handler = handler;
            }

            public PushHandler? Handler { get; set; }

            public void Dispose()
            {
                Handler = null;
                _owner.Remove(this, _opcode);
            }
        }
    }
}
