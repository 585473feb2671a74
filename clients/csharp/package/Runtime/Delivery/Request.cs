#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Tickyard
{
    /// <summary>One request, and the task that the game awaits.</summary>
    internal abstract class Request
    {
        protected Request(ushort opcode, TimeSpan timeout, CancellationToken cancellation)
        {
            Opcode = opcode;
            Timeout = timeout;
            Cancellation = cancellation;
        }

        public ushort Opcode { get; }

        public TimeSpan Timeout { get; }

        public CancellationToken Cancellation { get; }

        public CancellationTokenRegistration Registration { get; set; }

        public TimeSpan StartedAt { get; } = Monotonic.Now;

        /// <summary>When its reply or its timeout went into the inbox.</summary>
        public TimeSpan? EndedAt { get; set; }

        /// <summary>A cancellation wins over all else that the game has not yet heard of.</summary>
        public abstract bool TryCancel();

        public abstract void Answer(Status status, ReadOnlySpan<byte> body);

        public abstract void Fail(Exception error);
    }

    internal abstract class Request<T> : Request
    {
        // Continuations run inline, so code after an await sees the pushes before its reply, and
        // none that came after.
        private readonly TaskCompletionSource<T> _completion = new();

        protected Request(ushort opcode, TimeSpan timeout, CancellationToken cancellation)
            : base(opcode, timeout, cancellation) { }

        public Task<T> Task => _completion.Task;

        public override bool TryCancel() =>
            Cancellation.IsCancellationRequested && _completion.TrySetCanceled(Cancellation);

        public override void Answer(Status status, ReadOnlySpan<byte> body)
        {
            if (TryCancel()) return;
            if (status != Status.Ok)
            {
                Fail(new StatusException(Opcode, status));
                return;
            }
            T result;
            try
            {
                result = Read(body);
            }
            catch (Exception error)
            {
                Fail(error);
                return;
            }
            _completion.SetResult(result);
        }

        public override void Fail(Exception error)
        {
            if (!TryCancel()) _completion.SetException(error);
        }

        protected abstract T Read(ReadOnlySpan<byte> body);
    }

    internal sealed class ParsedRequest<T> : Request<T>
    {
        private readonly BodyParser<T> _parse;

        public ParsedRequest(
            ushort opcode, TimeSpan timeout, BodyParser<T> parse, CancellationToken cancellation)
            : base(opcode, timeout, cancellation) => _parse = parse;

        protected override T Read(ReadOnlySpan<byte> body) => _parse(body);
    }

    internal sealed class PingRequest : Request<TimeSpan>
    {
        public PingRequest(TimeSpan timeout, CancellationToken cancellation)
            : base(Op.Ping, timeout, cancellation) { }

        protected override TimeSpan Read(ReadOnlySpan<byte> body) =>
            (EndedAt ?? Monotonic.Now) - StartedAt;
    }
}
