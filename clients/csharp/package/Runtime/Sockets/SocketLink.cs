#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Tickyard
{
    /// <summary>
    /// A connection of any of the four kinds, with one thread that reads and one that writes.
    /// Their calls block, because asynchronous ones make garbage.
    /// </summary>
    [SuppressMessage("Design", "CA1001", Justification = "Abandon disposes of all that it has")]
    internal sealed class SocketLink : ILink
    {
        private const int LingerMs = 1000, FlushMs = 250;

        private readonly Uri _url;
        private readonly bool _isWebSocket;
        private readonly Trust _trust;
        private readonly TimeSpan _patience;
        private readonly long _maxUnsent;
        private readonly ILinkEvents _events;
        private readonly Thread _reader;
        // Guards the rest. No event is raised under it.
        private readonly object _gate = new();
        private ByteQueue _unsent = new();
        private Socket? _socket;
        private Timer? _closeDeadline;
        private Phase _phase;
        private bool _hasWrittenAll;

        public SocketLink(Uri url, Trust trust, ClientOptions options, ILinkEvents events)
        {
            _url = url;
            _isWebSocket = url.IsWebSocket();
            _trust = trust;
            _patience = options.Silence;
            // Room for a full outbox in WebSocket's wrapping, and for acknowledgements.
            _maxUnsent = 2L * options.MaxQueuedBytes + 64 * 1024;
            _events = events;
            _reader = Platform.StartThread("Tickyard reader", Read);
        }

        private enum Phase { Opening, Open, Closing, Ended }

        public void Send(ReadOnlySpan<byte> frame) => Queue(WebSocket.Binary, frame);

        // The game's thread may be waiting for this, so it only wakes the reader, which cleans up.
        public void Abandon()
        {
            Socket? socket;
            lock (_gate)
            {
                socket = _phase == Phase.Ended ? null : _socket;
                _phase = Phase.Ended;
                _closeDeadline?.Dispose();
                Monitor.PulseAll(_gate);
            }
            try
            {
                socket?.Shutdown(SocketShutdown.Both);
            }
            catch (Exception error) when (error is SocketException or ObjectDisposedException)
            {
                // Only this stops one that is still connecting, and on Mono it takes a second.
                ThreadPool.QueueUserWorkItem(_ => socket!.Dispose());
            }
        }

        public void Close()
        {
            lock (_gate)
            {
                if (_phase == Phase.Open)
                {
                    if (_isWebSocket) WebSocket.Wrap(WebSocket.Close, default, _unsent);
                    _phase = Phase.Closing;
                    // A peer that has stopped reading would hold the writer for ever.
                    _closeDeadline = new(_ => Abandon(), null, _patience, Timeout.InfiniteTimeSpan);
                    Monitor.PulseAll(_gate);
                }
                if (_phase == Phase.Closing) return;
            }
            Abandon();
        }

        public void Flush()
        {
            lock (_gate)
            {
                if (_phase == Phase.Closing && !_hasWrittenAll) Monitor.Wait(_gate, FlushMs);
            }
        }

        private void Queue(byte messageKind, ReadOnlySpan<byte> bytes)
        {
            lock (_gate)
            {
                if (_phase != Phase.Open) return;
                if (_isWebSocket) WebSocket.Wrap(messageKind, bytes, _unsent);
                else _unsent.Add(bytes);
                Monitor.PulseAll(_gate);
                if (_unsent.Count <= _maxUnsent) return;
            }
            Abandon();
        }

        private void Read()
        {
            try
            {
                using Stream stream = Connect();
                var input = new Input(stream);
                WebSocket? webSocket = _isWebSocket
                    ? new WebSocket(_url, stream, input, ping => Queue(WebSocket.Pong, ping))
                    : null;
                lock (_gate)
                {
                    ThrowIfEnded();
                    _phase = Phase.Open;
                }
                Platform.StartThread("Tickyard writer", () => Write(stream));
                _events.Opened(this);
                while (true)
                    _events.Received(this, webSocket == null ? input.TakeSome() : webSocket.Read());
            }
            catch (BodyException error)
            {
                _events.BrokeRules(this, error.Message);
            }
            catch (Exception error)
            {
                _events.Lost(this, error.GetBaseException().Message);
            }
            finally
            {
                Abandon();
                _socket?.Dispose();
            }
        }

        private Stream Connect()
        {
            IPAddress[] addresses = IPAddress.TryParse(_url.IdnHost, out IPAddress? literal)
                ? new[] { literal }
                : Dns.GetHostAddresses(_url.IdnHost);
            Exception failure = new IOException($"{_url.IdnHost} has no address");
            foreach (IPAddress address in addresses)
            {
                Stream stream;
                try
                {
                    stream = ConnectTo(address, addresses.Length);
                }
                catch (Exception error) when (error is SocketException or ObjectDisposedException)
                {
                    failure = error;
                    continue;
                }
                return _url.HasTls() ? _trust.Secure(stream, _url.IdnHost) : stream;
            }
            throw failure;
        }

        private BlockingStream ConnectTo(IPAddress address, int addressCount)
        {
            var socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
            try
            {
                lock (_gate)
                {
                    ThrowIfEnded();
                    _socket = socket;
                }
                // An address that swallows packets, as broken IPv6 does, leaves time for the next.
                TimeSpan share = addressCount == 1
                    ? Timeout.InfiniteTimeSpan
                    : _patience / Math.Min(addressCount, 4);
                using (new Timer(_ => socket.Dispose(), null, share, Timeout.InfiniteTimeSpan))
                    socket.Connect(address, _url.Port);
                socket.NoDelay = true;
                return new BlockingStream(socket);
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        private void ThrowIfEnded()
        {
            if (_phase == Phase.Ended) throw new IOException("the connection was given up");
        }

        private void Write(Stream stream)
        {
            try
            {
                for (var batch = new ByteQueue(); TakeUnsent(ref batch); batch.Clear())
                    stream.WriteAsync(batch.Segment.AsMemory()).Wait();
            }
            catch (Exception)
            {
                // The reader tells of it, after any goodbye that is still to be read.
            }
            lock (_gate)
            {
                _hasWrittenAll = true;
                Monitor.PulseAll(_gate);
            }
            // To close with input unread would cause a reset, which could destroy our last frames.
            _reader.Join(LingerMs);
            Abandon();
        }

        private bool TakeUnsent(ref ByteQueue empty)
        {
            lock (_gate)
            {
                while (_phase == Phase.Open && _unsent.Count == 0) Monitor.Wait(_gate);
                (_unsent, empty) = (empty, _unsent);
                return _phase != Phase.Ended && empty.Count > 0;
            }
        }
    }
}
#endif
