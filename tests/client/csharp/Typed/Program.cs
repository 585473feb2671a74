using System;
using System.IO;
using System.Threading.Tasks;
using Smithy.V1;
using Tickyard.Replication;

namespace Tickyard.Tests
{
    /// <summary>Makes each kind of typed call, and prints what comes of it.</summary>
    internal static class Program
    {
        private static void Main(string[] args) => ConsoleLoop.Run(async () =>
        {
            if (args.Length == 1)
            {
                TableReading.Show(args[0]);
                return;
            }
            var options = new ClientOptions { TrustedCertificates = File.ReadAllText(args[1]) };
            using var client = await TickyardClient.ConnectAsync(args[0], options);
            await (args[2] == "fair.so" ? VisitFair(client) : VisitForge(client));
        });

        private static async Task VisitFair(TickyardClient client)
        {
            const ushort Join = 3010, Act = 3011;
            await client.RequestAsync(Join);
            while (client.World.Own == null) await Task.Delay(1);
            Unit own = client.World.Own;
            Looks blank = own.Looks();
            var changed = new TaskCompletionSource<Looks>();
            client.World.OnLooksChanged((_, looks) => changed.SetResult(looks));
            client.World.OnBannerChanged((_, _) => Console.WriteLine("a banner"));

            await client.RequestAsync(Act, new byte[] { 0, 5, 0 });
            while (own.Position.X < 5) await Task.Delay(1);
            Console.WriteLine($"'{blank.Name}' {ReferenceEquals(blank, own.Looks())}");
            await client.RequestAsync(Act, new byte[] { 5, 7, 0 });
            Looks got = await changed.Task;
            Console.WriteLine(
                $"{got.Name} {got.Gold} {got.Titles.Count} {ReferenceEquals(got, own.Looks())}");
        }

        private static async Task VisitForge(TickyardClient client)
        {
            client.OnSpark(spark => Console.WriteLine($"spark {spark.Smith}"));
            ForgeClient forge = client.Forge();
            await forge.EnterAsync(new Smith { Name = "ann" });
            forge.SendEnter(new Smith { Name = "bob" });

            var blade = new Blade { Name = "edge", Serial = ulong.MaxValue, IsSharp = false };
            blade.Weights["hilt"] = 1.5F;
            Blade got = await forge.TemperAsync(blade);
            Console.WriteLine($"{got.Name} {got.Serial} {got.HasIsSharp} {got.Weights.Count}");
            try
            {
                await forge.TemperAsync(new Blade { Metal = Blade.Types.Metal.Cursed });
            }
            catch (StatusException refusal)
            {
                Console.WriteLine($"status {(int)refusal.Status}");
            }
        }
    }
}
