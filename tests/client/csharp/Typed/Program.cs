using System;
using System.IO;
using Smithy.V1;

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
        });
    }
}
