#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.IO;
using System.Security.Cryptography;
using System.Text;

namespace Tickyard
{
    /// <summary>The HTTP request that opens a WebSocket.</summary>
    internal static class Upgrade
    {
        private const string AcceptHeader = "Sec-WebSocket-Accept:";
        private const string KeySuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
        private const int ResponseMax = 16 * 1024;

        public static void Ask(Uri url, Stream stream, Input input)
        {
            var nonce = new byte[16];
            RandomNumberGenerator.Fill(nonce);
            string key = Convert.ToBase64String(nonce);
            string host = url.HostNameType == UriHostNameType.IPv6 ? url.Host : url.IdnHost;
            byte[] request = Encoding.ASCII.GetBytes(
                $"GET {url.PathAndQuery} HTTP/1.1\r\n" +
                $"Host: {(url.IsDefaultPort ? host : $"{host}:{url.Port}")}\r\n" +
                "Upgrade: websocket\r\nConnection: Upgrade\r\n" +
                $"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n");
            stream.WriteAsync(request.AsMemory()).Wait();

            string[] lines = ReadResponse(input).Split('\n');
            if (!lines[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
                throw new IOException($"the upgrade was answered with \"{lines[0]}\"");
            string? accept = Array.Find(
                lines, line => line.StartsWith(AcceptHeader, StringComparison.OrdinalIgnoreCase));
            if (accept?[AcceptHeader.Length..].Trim() != AcceptFor(key))
                throw new IOException("the upgrade's answer does not match its key");
        }

        /// <summary>Up to the empty line, without its carriage returns.</summary>
        private static string ReadResponse(Input input)
        {
            var text = new StringBuilder();
            for (int size = 0; size < ResponseMax; size++)
            {
                char next = (char)input.TakeByte();
                if (next == '\n' && text.Length > 0 && text[^1] == '\n') return text.ToString();
                if (next != '\r') text.Append(next);
            }
            throw new IOException($"the upgrade's answer has over {ResponseMax} bytes");
        }

        private static string AcceptFor(string key)
        {
            // SHA1.Create would find its class by name, which Unity's linker can't follow.
#pragma warning disable CA5350 // The RFC asks for SHA-1, which guards no secret here.
            using var sha1 = new SHA1Managed();
#pragma warning restore CA5350
            byte[] hash = sha1.ComputeHash(Encoding.ASCII.GetBytes(key + KeySuffix));
            return Convert.ToBase64String(hash);
        }
    }
}
#endif
