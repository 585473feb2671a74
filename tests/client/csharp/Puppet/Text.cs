using System;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Tickyard.Tests
{
    /// <summary>The words of the puppet's lines.</summary>
    internal static class Text
    {
        public static string Hex(ReadOnlySpan<byte> bytes) =>
            BitConverter.ToString(bytes.ToArray()).Replace("-", "");

        public static byte[] Bytes(string hex) => Enumerable.Range(0, hex.Length / 2)
            .Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();

        public static string Utf8(string hex) => Encoding.UTF8.GetString(Bytes(hex));

        public static T Number<T>(string text) =>
            (T)Convert.ChangeType(text, typeof(T), CultureInfo.InvariantCulture);

        public static TimeSpan Ms(string text) => TimeSpan.FromMilliseconds(Number<int>(text));
    }
}
