using Tickyard;
using Tickyard.Chat;
using Tickyard.Mail;
using Tickyard.Party;
using Tickyard.Replication;
using Tickyard.Trade;

namespace Arena;

/// <summary>
/// Keeps what the server pushes beside the client's mirror, and prints what concerns the player.
/// </summary>
internal sealed class Journal
{
    private readonly World _world;

    /// <summary>Make it before the login, since a push that has no handler is dropped.</summary>
    public Journal(TickyardClient client)
    {
        _world = client.World;
        _world.Blow += See;
        client.OnZone(Arrive);
        client.OnSheet(See);
        client.OnGround(ground => Loot = ground.Loot);
        client.OnLine(Hear);
        client.OnMailNews(news => Console.WriteLine($"Unread letters: {news.Unread}"));
        client.OnInvitation(call => Console.WriteLine($"{call.FromName} wants a party"));
        client.OnTradeInvitation(call => Console.WriteLine($"{call.FromName} wants to trade"));
    }

    public IReadOnlyList<Loot> Loot { get; private set; } = [];

    public Sheet? Sheet { get; private set; }

    /// <summary>Since the login. The sheet has those of earlier visits too.</summary>
    public uint Kills { get; private set; }

    public bool HasHeardItself { get; private set; }

    private static string NameOf(Unit? unit) =>
        unit == null ? "someone" : unit.Monster != "" ? unit.Monster : unit.Hero().Name;

    private void Arrive(Zone zone)
    {
        Console.WriteLine($"Arrived in the {zone.Name}");
        Loot = [];
    }

    private void See(Blow blow)
    {
        if (blow.HpChange < 0 && (blow.Unit.IsOwn || blow.Source == _world.Own))
            Console.WriteLine($"{NameOf(blow.Source)} hit {NameOf(blow.Unit)}: {blow.HpChange}");
    }

    private void See(Sheet sheet)
    {
        if (Sheet != null && sheet.Kills > Sheet.Kills)
        {
            Kills += sheet.Kills - Sheet.Kills;
            Console.WriteLine($"Slew a monster, which makes {sheet.KillsToday} today");
        }
        Sheet = sheet;
    }

    private void Hear(Line line)
    {
        Console.WriteLine($"{(line.From == "" ? "The server" : line.FromName)} says: {line.Text}");
        HasHeardItself |= line.FromName == _world.Own?.Hero().Name;
    }
}
