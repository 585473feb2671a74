#nullable enable
using System;

namespace Tickyard
{
    /// <summary>The URLs that a client takes.</summary>
    internal static class Address
    {
        private static readonly char[] HostCharacters =
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]".ToCharArray();

        public static Uri Parse(string url)
        {
            bool isGood = Uri.TryCreate(url, UriKind.Absolute, out Uri? address)
                && address.Scheme is "tcp" or "tls" or "ws" or "wss"
                && address.Host.Length > 0
                && address.Port > 0;
            if (isGood) return address!;
            throw new ArgumentException(
                $"\"{url}\" is not tcp://HOST:PORT, tls://HOST:PORT, or a ws:// or wss:// URL",
                nameof(url));
        }

        /// <summary>With another host and port. Throws a <see cref="BodyException"/>.</summary>
        public static Uri MovedTo(this Uri url, string address)
        {
            // Without a port of its own, a URL of this scheme has none.
            bool isGood = Uri.TryCreate($"tcp://{address}", UriKind.Absolute, out Uri? place)
                && address.Trim(HostCharacters).Length == 0
                && place.Host.Length > 0
                && place.Port > 0;
            if (isGood) return new UriBuilder(url) { Host = place!.Host, Port = place.Port }.Uri;
            string shown = address.Substring(0, Math.Min(address.Length, 80));
            throw new BodyException($"it moved to \"{shown}\", which is not HOST:PORT");
        }

        public static bool IsWebSocket(this Uri url) => url.Scheme is "ws" or "wss";

        public static bool HasTls(this Uri url) => url.Scheme is "tls" or "wss";
    }
}
