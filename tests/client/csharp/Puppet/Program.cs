using System;
using System.Globalization;
using System.Text;

namespace Tickyard.Tests
{
    internal static class Program
    {
        private static void Main(string[] args)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            Console.OutputEncoding = new UTF8Encoding(false);
            switch (args[0])
            {
                case "puppet": new Puppet().Run(); break;
                case "garbage":
                    Garbage.Measure(args[1], Text.Number<int>(args[2]), args[3] == "own");
                    break;
                case "play": Player.Play(args[1], args[2]); break;
                case "listen-late": Edges.ListenLate(args[1]); break;
                case "dispose-on-failure": Edges.DisposeOnFailure(args[1]); break;
                case "dispose-unread": Edges.DisposeUnread(args[1]); break;
                default: throw new ArgumentException($"there is no mode {args[0]}");
            }
        }
    }
}
