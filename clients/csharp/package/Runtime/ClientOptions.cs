#nullable enable
using System;

namespace Tickyard
{
    /// <summary>A client copies these as it connects.</summary>
    public sealed class ClientOptions
    {
        private const int CountMax = 256 * 1024 * 1024;

        /// <summary>For a request without its own. Time spent resuming counts.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>How long received frames wait to be acknowledged.</summary>
        public TimeSpan Acknowledge { get; set; } = TimeSpan.FromSeconds(1);

        /// <summary>
        /// How often a quiet connection is tested, or a third of the server's idle timeout if less.
        /// </summary>
        public TimeSpan KeepAlive { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>
        /// A connection that leaves such a test, a hello or a resume unanswered this long is dead.
        /// </summary>
        public TimeSpan Silence { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>
        /// Requests that await their replies. The default is below the server's
        /// <c>client_requests</c>, at which it would stop reading acknowledgements too.
        /// </summary>
        public int MaxRequests { get; set; } = 1000;

        /// <summary>Frames that the server is not yet known to have taken.</summary>
        public int MaxQueuedBytes { get; set; } = 1024 * 1024;

        /// <summary>Frames that wait for a poll. Beyond this, the client closes.</summary>
        public int MaxReceivedBytes { get; set; } = 16 * 1024 * 1024;

        /// <summary>
        /// PEM text to trust in place of the system's authorities: a private authority's
        /// certificate, or the server's own. The host's name and the dates are still checked.
        /// On WebGL the browser decides, and this has no effect.
        /// </summary>
        public string? TrustedCertificates { get; set; }

        /// <summary>
        /// Hears what a handler throws. The default logs it: to Unity's console, or standard error.
        /// </summary>
        public Action<Exception> OnHandlerError { get; set; } = Log;

        internal ClientOptions CheckedCopy()
        {
            CheckRange(Timeout, nameof(Timeout));
            CheckRange(Acknowledge, nameof(Acknowledge));
            CheckRange(KeepAlive, nameof(KeepAlive));
            CheckRange(Silence, nameof(Silence));
            CheckRange(MaxRequests, nameof(MaxRequests));
            CheckRange(MaxQueuedBytes, nameof(MaxQueuedBytes));
            CheckRange(MaxReceivedBytes, nameof(MaxReceivedBytes));
            return (ClientOptions)MemberwiseClone();
        }

        internal static TimeSpan CheckRange(TimeSpan value, string name)
        {
            double ms = value.TotalMilliseconds;
            if (ms >= 1 && ms <= int.MaxValue) return value;
            throw new ArgumentOutOfRangeException(
                name, $"{name} must be from 1 to {int.MaxValue} ms, not {ms}");
        }

        private static void CheckRange(int value, string name)
        {
            if (value >= 1 && value <= CountMax) return;
            throw new ArgumentOutOfRangeException(
                name, $"{name} must be from 1 to {CountMax}, not {value}");
        }

#if UNITY_5_3_OR_NEWER
        private static void Log(Exception error) => UnityEngine.Debug.LogException(error);
#else
        private static void Log(Exception error) => Console.Error.WriteLine(error);
#endif
    }
}
