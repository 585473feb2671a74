#nullable enable

namespace Tickyard
{
    /// <summary>Tickyard's statuses. Those from 1,000 up are games': cast to compare.</summary>
    public enum Status
    {
        Ok = 0,
        Failed = 1,
        Invalid = 2,
        NoMemory = 3,
        Limit = 4,
        Full = 5,
        NotFound = 6,
        Exists = 7,
        Refused = 8,
        UnknownOpcode = 9,
        BadSize = 10,
        NotBound = 11,
        NoReply = 12,
        Stopped = 13,
        Timeout = 14,
        Unsupported = 15,
        Cancelled = 16,
        Deadlock = 17,
        CannotAwait = 18,
        NotLoggedIn = 19,
        Conflict = 20,
        StoreFailed = 21,
        Unavailable = 22,
    }
}
