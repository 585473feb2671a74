#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickyard
{
    /// <summary>Tickyard.jslib has the same numbers.</summary>
    internal enum BrowserEvent { Opened, Binary, Text, Lost, Tick }

    internal delegate void BrowserListener(BrowserEvent kind, ReadOnlySpan<byte> bytes);

    /// <summary>The calls to and from Tickyard.jslib. Each socket and ticker has an id.</summary>
    internal static class Browser
    {
        private static readonly Dictionary<int, BrowserListener> Listeners = new();
        private static readonly ByteQueue Incoming = new(), Outgoing = new();
        // The page keeps a pointer to this, so it must never be collected.
        private static readonly Callback KeptCallback = Hear;
        private static int _lastId;

        private delegate void Callback(int id, int kind, IntPtr bytes, int size);

        public static int Open(string url, BrowserListener listener)
        {
            Listeners.Add(++_lastId, listener);
            TickyardOpen(_lastId, Encoding.UTF8.GetBytes(url + '\0'), KeptCallback);
            return _lastId;
        }

        public static int Repeat(int intervalMs, BrowserListener listener)
        {
            Listeners.Add(++_lastId, listener);
            TickyardRepeat(_lastId, intervalMs, KeptCallback);
            return _lastId;
        }

        public static void Send(int id, ReadOnlySpan<byte> bytes)
        {
            Outgoing.Clear();
            Outgoing.Add(bytes);
            TickyardSend(id, Outgoing.Segment.Array!, bytes.Length);
        }

        public static void Close(int id)
        {
            if (Listeners.Remove(id)) TickyardClose(id);
        }

        [AOT.MonoPInvokeCallback(typeof(Callback))]
        private static void Hear(int id, int kind, IntPtr bytes, int size)
        {
            if (!Listeners.TryGetValue(id, out BrowserListener? listener)) return;
            Incoming.Clear();
            Incoming.Extend(size);
            if (size > 0) Marshal.Copy(bytes, Incoming.Segment.Array!, 0, size);
            listener((BrowserEvent)kind, Incoming.Span);
        }

        [DllImport("__Internal")]
        private static extern void TickyardOpen(int id, byte[] url, Callback callback);

        [DllImport("__Internal")]
        private static extern void TickyardRepeat(int id, int intervalMs, Callback callback);

        [DllImport("__Internal")]
        private static extern void TickyardSend(int id, byte[] bytes, int size);

        [DllImport("__Internal")]
        private static extern void TickyardClose(int id);
    }
}
#endif
