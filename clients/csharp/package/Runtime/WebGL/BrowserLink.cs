#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System;
using System.Text;

namespace Tickyard
{
    /// <summary>A connection over the browser's WebSocket, which checks the certificate.</summary>
    internal sealed class BrowserLink : ILink
    {
        private readonly ILinkEvents _events;
        private readonly int _id;
        private bool _hasOpened;

        public BrowserLink(Uri url, ILinkEvents events)
        {
            _events = events;
            _id = Browser.Open(url.AbsoluteUri, Hear);
        }

        public void Send(ReadOnlySpan<byte> frame) => Browser.Send(_id, frame);

        // A browser can't drop an open connection without a close, so that waits for the resume.
        public void Abandon()
        {
            if (!_hasOpened) Close();
        }

        public void Close() => Browser.Close(_id);

        // The browser has it all already.
        public void Flush() { }

        private void Hear(BrowserEvent kind, ReadOnlySpan<byte> bytes)
        {
            switch (kind)
            {
                case BrowserEvent.Opened:
                    _hasOpened = true;
                    _events.Opened(this);
                    break;
                case BrowserEvent.Binary:
                    _events.Received(this, bytes);
                    break;
                case BrowserEvent.Text:
                    _events.BrokeRules(this, "it sent a text message");
                    break;
                case BrowserEvent.Lost:
                    _events.Lost(this, Encoding.UTF8.GetString(bytes));
                    break;
            }
        }
    }
}
#endif
