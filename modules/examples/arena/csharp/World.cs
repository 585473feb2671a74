using Tickyard;

namespace Arena;

/// <summary>Keeps what the server pushes, and prints what concerns the player.</summary>
internal sealed class World
{
    private readonly Dictionary<ulong, Unit> _units = [];
    private ulong _body;

    /// <summary>Make it before the login, since a push that has no handler is dropped.</summary>
    public World(TickyardClient client)
    {
        client.OnZone(Arrive);
        client.OnNews(See);
        client.OnSheet(See);
        client.OnGround(ground => Loot = ground.Loot);
        client.OnChat(Hear);
    }

    public Unit? Own => _units.GetValueOrDefault(_body);

    public IEnumerable<Unit> Monsters =>
        _units.Values.Where(unit => unit is { State: not "", Hp: > 0 });

    public IReadOnlyList<Loot> Loot { get; private set; } = [];

    public Sheet? Sheet { get; private set; }

    /// <summary>Since the login. The sheet has those of earlier visits too.</summary>
    public uint Kills { get; private set; }

    public bool HasHeardItself { get; private set; }

    private void Arrive(Zone zone)
    {
        Console.WriteLine($"Arrived in the {zone.Name}");
        _body = zone.Body;
        _units.Clear();
        Loot = [];
    }

    private void See(News news)
    {
        foreach (Unit unit in news.Units)
        {
            if (unit.IsGone) _units.Remove(unit.Id);
            else _units[unit.Id] = unit;
        }
        foreach (Blow blow in news.Blows)
        {
            if (blow.HpChange >= 0 || (blow.Source != _body && blow.Target != _body)) continue;
            Console.WriteLine($"{NameOf(blow.Source)} hit {NameOf(blow.Target)}: {blow.HpChange}");
        }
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

    private void Hear(Chat chat)
    {
        Console.WriteLine($"{(chat.Name == "" ? "The server" : chat.Name)} says: {chat.Line}");
        HasHeardItself |= chat.Name == Own?.Name;
    }

    private string NameOf(ulong id) => _units.GetValueOrDefault(id)?.Name ?? "someone";
}
