#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Net;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Tickyard
{
    /// <summary>The hosts that a certificate is for. As in browsers, its CN is ignored.</summary>
    internal static class HostNames
    {
        private const string SubjectAlternativeName = "2.5.29.17";
        private const byte SequenceTag = 0x30, DnsNameTag = 0x82, AddressTag = 0x87;

        public static bool Include(X509Certificate2 certificate, string host)
        {
            foreach (X509Extension extension in certificate.Extensions)
            {
                if (extension.Oid?.Value != SubjectAlternativeName) continue;
                try
                {
                    var reader = new BodyReader(extension.RawData);
                    ReadOnlySpan<byte> names = ReadElement(ref reader, out byte tag);
                    return tag == SequenceTag && Include(new BodyReader(names), host);
                }
                catch (BodyException)
                {
                    return false;
                }
            }
            return false;
        }

        private static bool Include(BodyReader names, string host)
        {
            byte[]? address = IPAddress.TryParse(host, out IPAddress? parsed)
                ? parsed.GetAddressBytes()
                : null;
            while (names.Left > 0)
            {
                ReadOnlySpan<byte> name = ReadElement(ref names, out byte tag);
                bool matches = address == null
                    ? tag == DnsNameTag && Matches(Encoding.ASCII.GetString(name), host)
                    : tag == AddressTag && name.SequenceEqual(address);
                if (matches) return true;
            }
            return false;
        }

        /// <summary>A star stands for the whole first label, of three or more.</summary>
        private static bool Matches(string name, string host)
        {
            host = host.TrimEnd('.');
            bool isWild = name.StartsWith("*.", StringComparison.Ordinal)
                && name.LastIndexOf('.') > 1
                && host.IndexOf('.') > 0;
            if (isWild) host = "*" + host[host.IndexOf('.')..];
            return name.Equals(host, StringComparison.OrdinalIgnoreCase);
        }

        /// <summary>DER: a tag, a size, and as many bytes.</summary>
        private static ReadOnlySpan<byte> ReadElement(ref BodyReader reader, out byte tag)
        {
            tag = reader.ReadU8();
            byte first = reader.ReadU8();
            return reader.ReadBytes(first switch
            {
                < 0x80 => first,
                0x81 => reader.ReadU8(),
                0x82 => reader.ReadU16(),
                _ => throw new BodyException("a name is too long"),
            });
        }
    }
}
#endif
