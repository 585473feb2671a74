#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Security;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Tickyard
{
    /// <summary>Adds TLS to a stream, if the server's certificate is to be believed.</summary>
    internal sealed class Trust
    {
        private const string PemBegin = "-----BEGIN CERTIFICATE-----";
        private const string ServerAuthentication = "1.3.6.1.5.5.7.3.1";

        /// <summary>If there are none, the system's authorities are trusted.</summary>
        private readonly List<X509Certificate2> _trusted = new();

        public Trust(string? pem)
        {
            if (pem == null) return;
            const string Complaint = "TrustedCertificates must be the text of PEM certificates";
            try
            {
                string[] blocks = pem.Split(PemBegin);
                for (int i = 1; i < blocks.Length; i++)
                    _trusted.Add(new(Convert.FromBase64String(blocks[i].Split('-')[0])));
            }
            catch (Exception error) when (error is FormatException or CryptographicException)
            {
                throw new ArgumentException(Complaint, error);
            }
            if (_trusted.Count == 0) throw new ArgumentException(Complaint);
        }

        public Stream Secure(Stream plain, string host)
        {
            string? fault = null;
            bool isAccepted = false;
            var stream = new SslStream(plain, false, (_, certificate, chain, errors) =>
            {
                fault = FaultOf(certificate, chain, errors, host);
                return isAccepted = fault == null;
            });
            try
            {
                stream.AuthenticateAsClientAsync(host).GetAwaiter().GetResult();
                if (!isAccepted) throw new AuthenticationException("no certificate was checked");
#pragma warning disable CA5398 // This is a floor. The system still chooses the version.
                if (stream.SslProtocol < SslProtocols.Tls12)
                    throw new AuthenticationException("the server's TLS is older than 1.2");
#pragma warning restore CA5398
                return stream;
            }
            catch (Exception)
            {
                stream.Dispose();
                if (fault != null) throw new AuthenticationException($"its certificate {fault}");
                throw;
            }
        }

        private string? FaultOf(
            X509Certificate? given, X509Chain? chain, SslPolicyErrors errors, string host)
        {
            if (given == null) return "is missing";
            using var certificate = new X509Certificate2(given.GetRawCertData());
            // Mono reports a wrong name as a fault of the chain, which a private authority has too.
            if (!HostNames.Include(certificate, host)) return $"is not for {host}";
            if (DateTime.Now > certificate.NotAfter) return "has expired";
            if (DateTime.Now < certificate.NotBefore) return "is not valid yet";
            if (_trusted.Count == 0)
                return errors == SslPolicyErrors.None ? null : "is not trusted by this system";
            const string Unlisted = "is not trusted by TrustedCertificates";
            try
            {
                return IsListed(certificate) || LeadsToListed(certificate, chain) ? null : Unlisted;
            }
            catch (Exception error) when (error is CryptographicException or NotSupportedException)
            {
                // Such as for an elliptic key, on Mono.
                return $"{Unlisted}: {error.Message}";
            }
        }

        private bool IsListed(X509Certificate2 certificate) =>
            _trusted.Exists(listed => listed.RawData.AsSpan().SequenceEqual(certificate.RawData));

        // .NET Standard can't be given a root, so the chain is built to any, and its end compared.
        private bool LeadsToListed(X509Certificate2 certificate, X509Chain? presented)
        {
            using var chain = new X509Chain();
            X509ChainPolicy policy = chain.ChainPolicy;
            policy.RevocationMode = X509RevocationMode.NoCheck;
            policy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
            policy.ExtraStore.AddRange(_trusted.ToArray());
            if (presented != null) policy.ExtraStore.AddRange(presented.ChainPolicy.ExtraStore);
            chain.Build(certificate);
            const X509ChainStatusFlags Forgiven = X509ChainStatusFlags.UntrustedRoot;
            return chain.ChainElements.Count > 1
                && Array.TrueForAll(chain.ChainStatus, each => (each.Status & ~Forgiven) == 0)
                && IsListed(chain.ChainElements[^1].Certificate)
                && IsFitForServers(chain);
        }

        // Mono checks neither of these. A root that is listed needs no mark.
        private static bool IsFitForServers(X509Chain chain)
        {
            int count = chain.ChainElements.Count;
            for (int i = 0; i < count; i++)
            {
                bool maySign = i == 0 || i == count - 1;
                foreach (X509Extension extension in chain.ChainElements[i].Certificate.Extensions)
                {
                    if (extension is X509BasicConstraintsExtension constraints)
                        maySign |= constraints.CertificateAuthority;
                    if (extension is X509EnhancedKeyUsageExtension uses
                        && uses.EnhancedKeyUsages[ServerAuthentication] == null) return false;
                }
                if (!maySign) return false;
            }
            return true;
        }
    }
}
#endif
