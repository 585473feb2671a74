#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Tickyard.Replication;

namespace Tickyard
{
    /// <summary>The body is good only until the handler returns.</summary>
    public delegate void PushHandler(ReadOnlySpan<byte> body);

    /// <summary>The body is good only until the parser returns.</summary>
    public delegate T BodyParser<out T>(ReadOnlySpan<byte> body);

    /// <summary>
    /// Requests, sends and pushes, which carry on across dropped connections. The connection is
    /// kept in the background, and the game hears of it only in <see cref="Poll"/>. Any thread may
    /// send.
    /// </summary>
    public sealed class TickyardClient : IDisposable, ISessionEvents
    {
        // Beyond MaxQueuedBytes, so that a game which fills the queue does not stall its view.
        private const int AnswersReserve = 1024;

        // Guards the session, the requests and the inbox. No handler runs under it.
        private readonly object _gate = new();
        private readonly ClientOptions _options;
        private readonly Requests _requests;
        private readonly Inbox _inbox;
        private readonly Handlers _handlers;
        private readonly Session _session;
        private readonly Mirror _mirror;
        private readonly Follower _follower;
        private readonly World _world;
        private readonly TaskCompletionSource<TickyardClient> _connecting =
            new(Platform.BackgroundCompletion);
        private readonly ConsoleLoop? _loop;
        private volatile CloseCause? _closeCause;
        private volatile bool _isInUse;
        private Action<ClientState>? _stateChanged;
        private Action<Uri>? _moved;
        private ClientState _state;
        private int _isPolling;

        private TickyardClient(Uri url, ClientOptions options, ConsoleLoop? loop)
        {
            Url = url;
            _options = options;
            _loop = loop;
            Action? wake = loop == null ? null : loop.Wake;
            _inbox = new Inbox(_gate, wake);
            _requests = new Requests(_gate, _inbox, options.MaxRequests);
            _handlers = new Handlers(options.OnHandlerError);
            _mirror = new Mirror(_handlers);
            _follower = new Follower(_mirror, AnswerView);
            _world = new World(_mirror, wake);
            _session = new Session(_gate, url, options, this);
            loop?.Add(this);
        }

        /// <summary>Each change of <see cref="State"/>, but for the one by Dispose.</summary>
        public event Action<ClientState>? StateChanged
        {
            add
            {
                lock (_gate) _stateChanged += value;
                NoteUse();
            }
            remove { lock (_gate) _stateChanged -= value; }
        }

        /// <summary>
        /// The server has sent it to another node, with this new <see cref="Url"/>. It resumes
        /// there by itself.
        /// </summary>
        public event Action<Uri>? Moved
        {
            add { lock (_gate) _moved += value; }
            remove { lock (_gate) _moved -= value; }
        }

        /// <summary>Where it connects, as of the last poll.</summary>
        public Uri Url { get; private set; }

        /// <summary>As of the last poll.</summary>
        public ClientState State
        {
            get
            {
                NoteUse();
                return _state;
            }
        }

        /// <summary>
        /// The mirror of what its unit sees, which is empty unless the server has bound it to one.
        /// </summary>
        public World World
        {
            get
            {
                NoteUse();
                return _world;
            }
        }

        /// <summary>Why it has ended, once it has.</summary>
        public CloseCause? CloseCause => _closeCause;

        /// <summary>Why the connection last dropped, in words for a log.</summary>
        public string? DropReason { get; private set; }

        /// <summary>
        /// An estimate of the server's wall clock, good to about half a round trip. It can step
        /// either way as it improves.
        /// </summary>
        public DateTimeOffset ServerTime
        {
            get { lock (_gate) return _session.Clock.Now; }
        }

        /// <summary>A running average, which each acknowledgement renews.</summary>
        public TimeSpan RoundTrip
        {
            get { lock (_gate) return _session.Clock.RoundTrip; }
        }

        /// <summary>
        /// How long a test of the connection has met silence, or zero. At
        /// <see cref="ClientOptions.Silence"/> it counts as a drop.
        /// </summary>
        public TimeSpan Unanswered
        {
            get { lock (_gate) return _session.Unanswered; }
        }

        /// <summary>Until then a poll would drop pushes that the game is yet to listen for.</summary>
        internal bool IsInUse => _isInUse;

        /// <summary>
        /// Connects to a <c>tcp://</c>, <c>tls://</c>, <c>ws://</c> or <c>wss://</c> address, or
        /// fails with a <see cref="ClosedException"/>. It needs no poll.
        /// </summary>
        public static Task<TickyardClient> ConnectAsync(
            string url, ClientOptions? options = null, CancellationToken cancellation = default)
        {
            Uri address = Address.Parse(url);
            options = (options ?? new ClientOptions()).CheckedCopy();
            if (cancellation.IsCancellationRequested)
                return Task.FromCanceled<TickyardClient>(cancellation);
            var loop = SynchronizationContext.Current as ConsoleLoop;
            return new TickyardClient(address, options, loop).Connect(cancellation);
        }

        /// <summary>
        /// The reply's body, or a <see cref="StatusException"/>, <see cref="TimeoutException"/>,
        /// <see cref="FullException"/> or <see cref="ClosedException"/>. A request that times out
        /// or is cancelled is not withdrawn: the server may have handled it, or may yet.
        /// </summary>
        public Task<byte[]> RequestAsync(ushort opcode, ReadOnlySpan<byte> body = default,
            TimeSpan? timeout = null, CancellationToken cancellation = default) =>
            RequestAsync(opcode, body, static reply => reply.ToArray(), timeout, cancellation);

        /// <summary>The same, with the reply parsed. A parser that throws faults it.</summary>
        public Task<T> RequestAsync<T>(ushort opcode, ReadOnlySpan<byte> body, BodyParser<T> parse,
            TimeSpan? timeout = null, CancellationToken cancellation = default)
        {
            if (parse == null) throw new ArgumentNullException(nameof(parse));
            var request = new ParsedRequest<T>(
                CheckOpcode(opcode), TimeoutOrDefault(timeout), parse, cancellation);
            Start(request, body);
            return request.Task;
        }

        /// <summary>Times one round trip, without the wait for a poll.</summary>
        public Task<TimeSpan> PingAsync(
            TimeSpan? timeout = null, CancellationToken cancellation = default)
        {
            var request = new PingRequest(TimeoutOrDefault(timeout), cancellation);
            Start(request, default);
            return request.Task;
        }

        /// <summary>
        /// Wants no reply. Throws a <see cref="FullException"/>, or a <see cref="ClosedException"/>
        /// once <see cref="State"/> is closed.
        /// </summary>
        public void Send(ushort opcode, ReadOnlySpan<byte> body = default)
        {
            var header = new Header(body.Length, CheckOpcode(opcode));
            NoteUse();
            lock (_gate)
            {
                ThrowIfClosed();
                _session.Send(header, body);
            }
        }

        /// <summary>Dispose of the result to stop. A push with no handler is dropped.</summary>
        public IDisposable OnPush(ushort opcode, PushHandler handler)
        {
            IDisposable listening = _handlers.Add(
                CheckOpcode(opcode), handler ?? throw new ArgumentNullException(nameof(handler)));
            NoteUse();
            return listening;
        }

        /// <summary>
        /// Call this once a frame. It runs push handlers, changes the state and the world, and
        /// completes requests, in the order in which things arrived. What arrives meanwhile waits
        /// for the next call.
        /// </summary>
        public void Poll()
        {
            if (Interlocked.Exchange(ref _isPolling, 1) == 1)
                throw new InvalidOperationException("Poll was called while it was running");
            try
            {
                _inbox.Collect();
                AdvanceWorld();
                while (_closeCause == null && !_inbox.IsDelivered) DeliverNext();
                _mirror.Raise();
            }
            finally
            {
                Volatile.Write(ref _isPolling, 0);
            }
        }

        /// <summary>
        /// Says goodbye if it is connected, and fails the open requests at once. No handler is
        /// called after this.
        /// </summary>
        public void Dispose()
        {
            _handlers.IsSilenced = true;
            CloseCause cause = CloseCause.Closed();
            _session.Close(cause);
            Finish(cause);
        }

        internal void AdvanceWorld() => _mirror.Advance(Monotonic.Now.TotalMilliseconds);

        void ISessionEvents.Received(Header header, ReadOnlySpan<byte> body)
        {
            if (!CheckRoomFor(Header.Size + body.Length)) return;
            if (header.Request != 0) _requests.NoteAnswer(header.Request);
            _inbox.Add(header, body);
        }

        void ISessionEvents.Connected()
        {
            if (_connecting.Task.IsCompleted)
            {
                _inbox.Add(() =>
                {
                    _follower.AnswerLast();
                    Enter(ClientState.Connected);
                });
                return;
            }
            _state = ClientState.Connected;
            _connecting.SetResult(this);
        }

        void ISessionEvents.Dropped(string reason) => _inbox.Add(() =>
        {
            DropReason = reason;
            Enter(ClientState.Resuming);
        });

        void ISessionEvents.Moved(Uri url) => _inbox.Add(() =>
        {
            Url = url;
            _handlers.Tell(_moved, url);
        });

        void ISessionEvents.Ended(CloseCause cause)
        {
            _inbox.Add(() =>
            {
                if (!Finish(cause)) return;
                _follower.Close();
                _handlers.Tell(_stateChanged, ClientState.Closed);
            });
            if (!_connecting.Task.IsCompleted) _connecting.SetException(new ClosedException(cause));
            if (!_connecting.Task.IsCompletedSuccessfully) NoteUse();
        }

        void ISessionEvents.Ticked()
        {
            _requests.Expire();
            CheckRoomFor(0);
        }

        private static ushort CheckOpcode(ushort opcode) => Op.IsForSession(opcode)
            ? throw new ArgumentOutOfRangeException(
                nameof(opcode), $"an opcode must be apart from 2 to 5, not {opcode}")
            : opcode;

        private Task<TickyardClient> Connect(CancellationToken cancellation)
        {
            lock (_gate) _session.Start();
            CancellationTokenRegistration registration = cancellation.Register(() =>
            {
                lock (_gate)
                {
                    if (_connecting.TrySetCanceled(cancellation)) _session.End(CloseCause.Closed());
                }
            });
            _connecting.Task.ContinueWith(_ => registration.Dispose(), CancellationToken.None,
                TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
            return _connecting.Task;
        }

        private void NoteUse()
        {
            if (_isInUse) return;
            _isInUse = true;
            _loop?.Wake();
        }

        private TimeSpan TimeoutOrDefault(TimeSpan? timeout) =>
            ClientOptions.CheckRange(timeout ?? _options.Timeout, nameof(timeout));

        private void Start(Request request, ReadOnlySpan<byte> body)
        {
            NoteUse();
            if (request.TryCancel()) return;
            try
            {
                lock (_gate)
                {
                    ThrowIfClosed();
                    uint id = _requests.FreeId();
                    _session.Send(new Header(body.Length, request.Opcode, id), body);
                    _requests.Add(id, request);
                }
            }
            catch (Exception error) when (error is ClosedException or FullException)
            {
                request.Fail(error);
            }
        }

        // This follows what the game has been told, so that a test of State is never out of date.
        private void ThrowIfClosed()
        {
            if (_closeCause != null) throw new ClosedException(_closeCause);
        }

        private bool CheckRoomFor(int size)
        {
            if (_inbox.Size + size <= _options.MaxReceivedBytes) return true;
            _session.Leave(CloseCause.Overflow("what waits for Poll", _options.MaxReceivedBytes));
            return false;
        }

        private void DeliverNext()
        {
            if (_inbox.TryRunAction()) return;
            ReadOnlySpan<byte> body = _inbox.TakeFrame(out Header header);
            if (header.Request != 0) _requests.Take(header.Request)?.Answer(header.Status, body);
            else if (header.Opcode == Op.View) _follower.Take(body);
            else _handlers.Tell(header.Opcode, body);
        }

        private void AnswerView(ReadOnlySpan<byte> body)
        {
            try
            {
                lock (_gate)
                    _session.Send(new Header(body.Length, Op.ViewAnswer), body, AnswersReserve);
            }
            catch (FullException)
            {
                // The server will ask again.
            }
        }

        private void Enter(ClientState state)
        {
            lock (_gate)
            {
                if (_closeCause != null) return;
                _state = state;
            }
            _handlers.Tell(_stateChanged, state);
        }

        private bool Finish(CloseCause cause)
        {
            lock (_gate)
            {
                if (_closeCause != null) return false;
                _closeCause = cause;
                _state = ClientState.Closed;
            }
            _handlers.Clear();
            _requests.FailAll(cause);
            return true;
        }
    }
}
