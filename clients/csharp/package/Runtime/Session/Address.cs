#nullable enable
using System;

namespace Tickyard
{
    /// <summary>The URLs that a client takes.</summary>
    internal static class Address
    {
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

        public static bool IsWebSocket(this Uri url) => url.Scheme is "ws" or "wss";

        public static bool HasTls(this Uri url) => url.Scheme is "tls" or "wss";
    }
}
