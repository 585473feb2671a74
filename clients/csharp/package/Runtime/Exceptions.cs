#nullable enable
using System;

namespace Tickyard
{
    /// <summary>The server answered with a status that is not 0.</summary>
    public sealed class StatusException : Exception
    {
        public StatusException(ushort opcode, Status status)
            : base($"opcode {opcode} was answered with status {status}")
        {
            Opcode = opcode;
            Status = status;
        }

        public ushort Opcode { get; }

        public Status Status { get; }
    }

    /// <summary>One of the client's own limits is reached, and nothing was sent.</summary>
    public sealed class FullException : Exception
    {
        public FullException(string message) : base(message) { }
    }

    /// <summary>The client has ended, or could not connect.</summary>
    public sealed class ClosedException : Exception
    {
        public ClosedException(CloseCause cause) : base(cause.ToString()) => Cause = cause;

        public CloseCause Cause { get; }
    }

    /// <summary>A body does not have the form that is asked of it.</summary>
    public sealed class BodyException : Exception
    {
        public BodyException(string message) : base(message) { }
    }
}
