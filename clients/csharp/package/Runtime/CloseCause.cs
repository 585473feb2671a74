#nullable enable

namespace Tickyard
{
    /// <summary>Why a client has ended. <see cref="ToString"/> says it in words.</summary>
    public sealed class CloseCause
    {
        private readonly string _text;

        private CloseCause(CloseKind kind, string text, Status status = 0, Parting parting = 0)
        {
            Kind = kind;
            Status = status;
            Parting = parting;
            _text = text;
        }

        public CloseKind Kind { get; }

        /// <summary>The status of a refusal, or the one that the game gave with a kick.</summary>
        public Status Status { get; }

        /// <summary>The reason in the server's goodbye.</summary>
        public Parting Parting { get; }

        public override string ToString() => _text;

        internal static CloseCause Closed() => new(CloseKind.Closed, "the client was closed");

        internal static CloseCause Goodbye(Parting parting, Status status)
        {
            string with = status == Status.Ok ? "" : $", with status {status}";
            string text = $"the server said goodbye: {parting}{with}";
            return new(CloseKind.Goodbye, text, status, parting);
        }

        internal static CloseCause HelloRefused(Status status) => new(
            CloseKind.HelloRefused, $"the server refused the hello, with status {status}", status);

        internal static CloseCause ResumeRefused(Status status) => new(
            CloseKind.ResumeRefused, $"the server refused to resume, with status {status}", status);

        internal static CloseCause Unreachable(string detail) =>
            new(CloseKind.Unreachable, $"can't reach the server: {detail}");

        internal static CloseCause BadInput(string detail) =>
            new(CloseKind.BadInput, $"the server broke the protocol: {detail}");

        internal static CloseCause Overflow(string what, int maxBytes) =>
            new(CloseKind.Overflow, $"{what} would pass MaxReceivedBytes, {maxBytes}");
    }

    public enum CloseKind
    {
        /// <summary><see cref="TickyardClient.Dispose"/> was called.</summary>
        Closed,
        /// <summary>The server ended it.</summary>
        Goodbye,
        HelloRefused,
        ResumeRefused,
        /// <summary>The first connection failed, or no later one succeeded in time.</summary>
        Unreachable,
        /// <summary>The server sent what the protocol does not allow.</summary>
        BadInput,
        /// <summary>More came than <see cref="ClientOptions.MaxReceivedBytes"/>.</summary>
        Overflow,
    }

    /// <summary>Why the server ended a client.</summary>
    public enum Parting
    {
        None = 0,
        ByChoice = 1,
        Lost = 2,
        Silent = 3,
        Slow = 4,
        BadInput = 5,
        NoLogin = 6,
        Kicked = 7,
        Replaced = 8,
        Shutdown = 9,
        Moved = 10,
    }
}
