#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard
{
    /// <summary>
    /// What waits for the game: frames, and actions in their places among them. The background
    /// fills one batch, under the gate, while the game empties the other.
    /// </summary>
    internal sealed class Inbox
    {
        /// <summary>About what an action takes in memory.</summary>
        private const int ActionSize = 128;

        private readonly object _gate;
        private readonly Action? _wake;
        private Batch _filling = new();
        private Batch _collected = new();

        public Inbox(object gate, Action? wake)
        {
            _gate = gate;
            _wake = wake;
        }

        /// <summary>Of what has not been collected.</summary>
        public int Size => _filling.Frames.Count + _filling.Actions.Count * ActionSize;

        public bool IsDelivered => _collected.Frames.Count == 0 && _collected.Actions.Count == 0;

        public void Add(Header header, ReadOnlySpan<byte> body)
        {
            header.WriteFrame(_filling.Frames, body);
            _filling.FramesAdded++;
            _wake?.Invoke();
        }

        public void Add(Action action)
        {
            _filling.Actions.Enqueue((_filling.FramesAdded, action));
            _wake?.Invoke();
        }

        /// <summary>Takes all that has come, unless an exception cut the last poll short.</summary>
        public void Collect()
        {
            if (!IsDelivered) return;
            lock (_gate) (_filling, _collected) = (_collected, _filling);
        }

        /// <summary>False if a frame comes first.</summary>
        public bool TryRunAction()
        {
            if (!_collected.Actions.TryPeek(out var next)) return false;
            if (next.FramesBefore > _collected.FramesTaken) return false;
            _collected.Actions.Dequeue().Run();
            return true;
        }

        public ReadOnlySpan<byte> TakeFrame(out Header header)
        {
            _collected.FramesTaken++;
            header = Header.Read(_collected.Frames.Take(Header.Size));
            return _collected.Frames.Take((int)header.BodySize);
        }

        private sealed class Batch
        {
            public readonly ByteQueue Frames = new();
            public readonly Queue<(long FramesBefore, Action Run)> Actions = new();
            public long FramesAdded;
            public long FramesTaken;
        }
    }
}
