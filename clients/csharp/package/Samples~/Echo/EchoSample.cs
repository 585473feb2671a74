#nullable enable
using System;
using Tickyard;
using UnityEngine;

namespace TickyardSamples
{
    /// <summary>
    /// Start a server with <c>tickyard run --module echo</c>, add this to any object, and press
    /// Play. The console shows what happens.
    /// </summary>
    public sealed class EchoSample : MonoBehaviour
    {
        private const ushort Echo = 100;

        [SerializeField]
        [Tooltip("tcp://, tls://, ws:// or wss://. WebGL has only the last two.")]
        private string _url = "ws://127.0.0.1:7100";

        private TickyardClient? _client;

        private async void Start()
        {
            try
            {
                _client = await TickyardClient.ConnectAsync(_url, null, destroyCancellationToken);
                // The object may have gone just as the connection came.
                if (this == null) OnDestroy();
                _client.StateChanged += state => Debug.Log($"{state} {_client.CloseCause}");

                var hello = new BodyWriter().WriteText("Hello");
                string echoed = await _client.RequestAsync(
                    Echo, hello, reply => new BodyReader(reply).ReadText());
                Debug.Log($"The server echoed \"{echoed}\" at {_client.ServerTime:u}. " +
                    $"A round trip takes {_client.RoundTrip.TotalMilliseconds:0.0} ms.");
            }
            catch (Exception error) when (error is ClosedException or OperationCanceledException)
            {
                Debug.Log(error.Message);
            }
        }

        private void Update() => _client?.Poll();

        private void OnDestroy() => _client?.Dispose();
    }
}
