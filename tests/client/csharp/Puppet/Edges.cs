using System;
using System.Threading.Tasks;

namespace Tickyard.Tests
{
    /// <summary>Console programs for the start and the end of a client's life.</summary>
    internal static class Edges
    {
        /// <summary>Each is pushed to as it connects. The second is welcomed much later.</summary>
        public static void ListenLate(string url) => ConsoleLoop.Run(async () =>
        {
            var clients = await Task.WhenAll(
                TickyardClient.ConnectAsync(url), TickyardClient.ConnectAsync(url));
            foreach (var client in clients) client.OnPush(1000, _ => Console.WriteLine("heard"));
            foreach (var client in clients) await client.PingAsync();
        });

        /// <summary>The server says goodbye to the request.</summary>
        public static void DisposeOnFailure(string url) => ConsoleLoop.Run(async () =>
        {
            var client = await TickyardClient.ConnectAsync(url);
            client.StateChanged += state => Console.WriteLine(state);
            await client.RequestAsync(1000).ContinueWith(_ => client.Dispose(), default,
                TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
            Console.WriteLine("disposed");
        });

        /// <summary>The server reads nothing after the hello.</summary>
        public static void DisposeUnread(string url)
        {
            var options = new ClientOptions
            {
                MaxQueuedBytes = 1 << 26,
                Silence = TimeSpan.FromSeconds(2),
            };
            using (var client = TickyardClient.ConnectAsync(url, options).Result)
            {
                for (int i = 0; i < 500; i++) client.Send(1000, new byte[60_000]);
            }
            Console.WriteLine("disposed");
            Console.In.ReadToEnd();
        }
    }
}
