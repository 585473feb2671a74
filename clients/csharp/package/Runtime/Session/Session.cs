#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard
{
    /// <summary>A session's news. It comes from the background, under the gate.</summary>
    internal interface ISessionEvents
    {
        void Received(Header header, ReadOnlySpan<byte> body);

        void Connected();

        void Dropped(string reason);

        void Moved(Uri url);

        void Ended(CloseCause cause);

        void Ticked();
    }

    /// <summary>
    /// One stream of frames each way, over as many connections as it takes: see docs/wire.md. Its
    /// links and its ticks drive it, so it lives on while the game is busy. Callers hold the gate,
    /// but for <see cref="Close"/>.
    /// </summary>
    internal sealed class Session : ILinkEvents
    {
        /// <summary>Replies are told by their opcodes, so ids only mark the timed one.</summary>
        private const uint Untimed = 1, Timed = 2;
        /// <summary>An eighth of what the server keeps by default.</summary>
        private const int AcknowledgeBytes = 32 * 1024;
        private const int TickMs = 20, FirstRetryMs = 50, LastRetryMs = 2000, LostLinksMax = 64;

        private readonly object _gate;
        private readonly Dialer _dial;
        private readonly ClientOptions _options;
        private readonly ISessionEvents _events;
        private readonly Outbox _outbox;
        private readonly ByteQueue _input = new(), _ownFrame = new();
        private readonly BodyWriter _ownBody = new();
        private readonly Queue<ILink> _lostLinks = new();
        // Mono's default seed is the time, which a crowd of bots would share.
        private readonly Random _random = new(Guid.NewGuid().GetHashCode());
        private Uri _url;
        private ClientState _state;
        private IDisposable? _ticks;
        private ILink? _link;
        private Terms? _terms;
        private ulong _received;
        /// <summary>Lets the server refuse a resume that a later one has overtaken.</summary>
        private uint _attempts;
        private long _unacknowledgedBytes;
        private int _openQuestions;
        private int _retryMs = FirstRetryMs;
        private string _lastFailure = "";
        /// <summary>When the timed question was asked, while there is one.</summary>
        private TimeSpan? _timedFrom;
        private TimeSpan _askedAt, _answerBy, _redialAt, _giveUpAt;

        public Session(object gate, Uri url, ClientOptions options, ISessionEvents events)
        {
            _gate = gate;
            _url = url;
            _dial = Platform.DialerFor(url, options);
            _options = options;
            _events = events;
            _outbox = new Outbox(options.MaxQueuedBytes);
        }

        public ServerClock Clock { get; } = new();

        public TimeSpan Unanswered => _state == ClientState.Connected && _openQuestions > 0
            ? Monotonic.Now - (_answerBy - _options.Silence)
            : TimeSpan.Zero;

        public void Start()
        {
            _ticks = Platform.Repeat(TickMs, Tick);
            Dial();
        }

        public void Send(Header header, ReadOnlySpan<byte> body, int reserve = 0)
        {
            if (_state == ClientState.Closed) return;
            ReadOnlySpan<byte> frame = _outbox.Add(header, body, reserve);
            if (_state != ClientState.Connected) return;
            _link!.Send(frame);
            AcknowledgeIfDue();
        }

        /// <summary>Leaves, and lets the goodbye go out before the program can exit.</summary>
        public void Close(CloseCause cause)
        {
            ILink? link;
            lock (_gate)
            {
                link = _link;
                Leave(cause);
            }
            link?.Flush();
        }

        /// <summary>Ends, with a goodbye if it is connected.</summary>
        public void Leave(CloseCause cause)
        {
            if (_state == ClientState.Connected) SendOwn(Op.Goodbye, 0, default);
            End(cause);
        }

        public void End(CloseCause cause)
        {
            if (_state == ClientState.Closed) return;
            _state = ClientState.Closed;
            _ticks?.Dispose();
            CloseLostLinks();
            _link?.Close();
            _link = null;
            _events.Ended(cause);
        }

        void ILinkEvents.Opened(ILink link)
        {
            lock (_gate)
            {
                if (link != _link) return;
                BodyWriter body = _ownBody.Clear();
                if (_terms == null) body.WriteU16(Terms.Version);
                else body.WriteBytes(_terms.Token).WriteU32(++_attempts).WriteU64(_received);
                Ask(Greeting, body);
            }
        }

        void ILinkEvents.Received(ILink link, ReadOnlySpan<byte> bytes)
        {
            lock (_gate)
            {
                if (link != _link) return;
                _input.Add(bytes);
                try
                {
                    while (link == _link && HasWholeFrame(out Header header))
                        TakeFrame(header, _input.Take((int)header.FrameSize)[Header.Size..]);
                }
                catch (BodyException error)
                {
                    Leave(CloseCause.BadInput(error.Message));
                }
                if (link != _link) return;
                // An answer may be behind much else, so any byte is a sign of life.
                _answerBy = _openQuestions > 0 ? Monotonic.Now + _options.Silence : Monotonic.Never;
                if (_state == ClientState.Connected) AcknowledgeIfDue();
            }
        }

        void ILinkEvents.BrokeRules(ILink link, string detail)
        {
            lock (_gate)
            {
                if (link == _link) Leave(CloseCause.BadInput(detail));
            }
        }

        void ILinkEvents.Lost(ILink link, string detail)
        {
            lock (_gate)
            {
                if (link == _link) Retry(detail);
            }
        }

        private ushort Greeting => _terms == null ? Op.Hello : Op.Resume;

        private void Tick()
        {
            lock (_gate)
            {
                TimeSpan now = Monotonic.Now;
                if (_state == ClientState.Closed) return;
                if (_state == ClientState.Resuming && now >= _giveUpAt)
                    End(CloseCause.Unreachable(_lastFailure));
                else if (_link == null && now >= _redialAt)
                    Dial();
                else if (_link != null && now >= _answerBy)
                    Retry($"no answer came within {(long)_options.Silence.TotalMilliseconds} ms");
                else if (_state == ClientState.Connected)
                    AcknowledgeIfDue();
                _events.Ticked();
            }
        }

        private void Dial()
        {
            _input.Clear();
            _openQuestions = 0;
            _timedFrom = null;
            _answerBy = Monotonic.Now + _options.Silence;
            try
            {
                _link = _dial(_url, this);
            }
            catch (SystemException error)
            {
                // No thread can be had, as when the program is exiting.
                End(CloseCause.Unreachable(error.Message));
            }
        }

        private void SendOwn(ushort opcode, uint request, ReadOnlySpan<byte> body)
        {
            _ownFrame.Clear();
            _link!.Send(new Header(body.Length, opcode, request).WriteFrame(_ownFrame, body));
        }

        private void Ask(ushort opcode, ReadOnlySpan<byte> body)
        {
            _askedAt = Monotonic.Now;
            _unacknowledgedBytes = 0;
            if (_openQuestions++ == 0) _answerBy = _askedAt + _options.Silence;
            SendOwn(opcode, _timedFrom == null ? Timed : Untimed, body);
            _timedFrom ??= _askedAt;
        }

        // An acknowledgement is also the keep-alive, since its reply shows that the link works.
        private void AcknowledgeIfDue()
        {
            TimeSpan waited = Monotonic.Now - _askedAt;
            bool hasNews = _unacknowledgedBytes > 0 || !_outbox.IsEmpty;
            bool isDue = waited >= _terms!.KeepAlive
                || (hasNews && waited >= _options.Acknowledge)
                || _unacknowledgedBytes >= AcknowledgeBytes
                || (_outbox.IsFilling && _openQuestions == 0);
            if (isDue) Ask(Op.Acknowledge, _ownBody.Clear().WriteU64(_received));
        }

        private bool HasWholeFrame(out Header header)
        {
            header = _input.Count < Header.Size ? default : Header.Read(_input.Span);
            int max = _options.MaxReceivedBytes;
            if (header.BodySize <= max) return _input.Count >= header.FrameSize;
            Leave(CloseCause.Overflow($"a body of {header.BodySize} bytes", max));
            return false;
        }

        private void TakeFrame(Header header, ReadOnlySpan<byte> body)
        {
            if (Op.IsForSession(header.Opcode))
            {
                TakeOwnFrame(header, new BodyReader(body));
                return;
            }
            if (_state != ClientState.Connected)
                throw new BodyException($"opcode {header.Opcode} came first");
            _received++;
            _unacknowledgedBytes += header.FrameSize;
            _events.Received(header, body);
        }

        private void TakeOwnFrame(Header header, BodyReader body)
        {
            ushort expected = _state == ClientState.Connected ? Op.Acknowledge : Greeting;
            if (header.Opcode == Op.Goodbye)
                TakeGoodbye(body);
            else if (header.Opcode != expected || _openQuestions == 0)
                throw new BodyException($"opcode {header.Opcode} answers nothing that was asked");
            else if (header.Status == Status.Ok)
                TakeAnswer(header.Request, body);
            else if (expected == Op.Hello)
                End(CloseCause.HelloRefused(header.Status));
            else if (expected == Op.Resume)
                End(CloseCause.ResumeRefused(header.Status));
            else
                throw new BodyException($"an acknowledgement got status {header.Status}");
        }

        private void TakeGoodbye(BodyReader body)
        {
            var parting = (Parting)body.ReadU16();
            var status = (Status)body.ReadU16();
            if (parting != Parting.Moved || _terms is not { CanMove: true })
            {
                End(CloseCause.Goodbye(parting, status));
                return;
            }
            byte[] token = body.ReadBytes(Terms.TokenSize).ToArray();
            string address = body.ReadText();
            _url = _url.MovedTo(address);
            _terms.Token = token;
            _events.Moved(_url);
            // Only a first move is followed at once, in case nodes send it round in a circle.
            bool isAtOnce = _state == ClientState.Connected;
            Retry($"it was moved to {address}");
            if (isAtOnce) Dial();
        }

        private void TakeAnswer(uint request, BodyReader body)
        {
            if (_terms == null) _terms = new Terms(ref body, _options.KeepAlive);
            else _outbox.ForgetBefore(body.ReadU64());
            long? wall = _terms.HasClock ? body.ReadI64() : null;
            if (request == Timed && _timedFrom != null)
            {
                Clock.Sample(_timedFrom.Value, wall);
                _timedFrom = null;
            }
            _openQuestions--;
            if (_state == ClientState.Connected) return;

            CloseLostLinks();
            _retryMs = FirstRetryMs;
            _outbox.SendAgain(_link!);
            _state = ClientState.Connected;
            _events.Connected();
        }

        private void Retry(string detail)
        {
            _lastFailure = detail;
            _link!.Abandon();
            _lostLinks.Enqueue(_link);
            _link = null;
            if (_lostLinks.Count > LostLinksMax) _lostLinks.Dequeue().Close();
            if (_terms == null)
            {
                End(CloseCause.Unreachable(detail));
                return;
            }
            // The spread keeps a crowd that dropped together from coming back together.
            int delayMs = _random.Next(_retryMs / 2, _retryMs);
            _redialAt = Monotonic.Now + TimeSpan.FromMilliseconds(delayMs);
            _retryMs = Math.Min(2 * _retryMs, LastRetryMs);
            if (_state == ClientState.Resuming) return;
            _giveUpAt = Monotonic.Now + _terms.Grace;
            _state = ClientState.Resuming;
            _events.Dropped(detail);
        }

        private void CloseLostLinks()
        {
            while (_lostLinks.Count > 0) _lostLinks.Dequeue().Close();
        }
    }
}
