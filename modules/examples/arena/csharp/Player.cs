using Tickyard;
using Tickyard.Chat;
using Tickyard.Replication;

namespace Arena;

/// <summary>Greets the realm, and then hunts and loots, one deed a turn.</summary>
internal sealed class Player(TickyardClient client, Journal journal, uint realm)
{
    private const int TurnsASecond = 4;
    private const float LootingRange = 8; // which leaves other players theirs

    private bool _hasGreeted;
    private ulong _quarry;

    private IEnumerable<Unit> Monsters =>
        client.World.Units.Values.Where(unit => unit is { Monster: not "", Hp: > 0 });

    public async Task PlayAsync(uint seconds)
    {
        for (long turn = 0; turn < (long)seconds * TurnsASecond; turn++)
        {
            await Task.Delay(1000 / TurnsASecond);
            try
            {
                if (client.World.Own is { Hp: > 0 } own && journal.Sheet is { } sheet)
                    await ActAsync(own, sheet);
                else
                    _quarry = 0; // death ends a pursuit
            }
            catch (StatusException refusal) when (Enum.IsDefined((Refusal)refusal.Status))
            {
                // It is part of play, as when another player was first to the loot.
                Console.WriteLine($"Refused: {(Refusal)refusal.Status}");
            }
        }
    }

    private Task ActAsync(Unit own, Sheet sheet)
    {
        if (!_hasGreeted) return GreetAsync();
        if (Monsters.Any(monster => monster.Id == _quarry)) return Task.CompletedTask;
        _quarry = 0;

        int place = sheet.Bag.ToList().FindIndex(item => item.Name != "");
        if (place >= 0) return SortAsync(sheet, place);

        float GapTo(float x, float y) => own.LatestPosition.DistanceTo(new Point(x, y));
        if (journal.Loot.FirstOrDefault(each => GapTo(each.X, each.Y) < LootingRange) is { } loot)
        {
            bool isInReach = GapTo(loot.X, loot.Y) < (int)Limit.Reach;
            return isInReach ? PickUpAsync(loot) : WalkAsync(loot.X, loot.Y);
        }

        Unit? nearest = Monsters.MinBy(each => own.Position.DistanceTo(each.Position));
        return nearest == null ? Task.CompletedTask : AttackAsync(nearest);
    }

    private async Task GreetAsync()
    {
        await client.Chat().SayAsync(
            new() { Audience = Audience.Channel, To = $"realm/{realm}", Text = "Hello from C#!" });
        _hasGreeted = true;
        await WalkAsync(0, 0);
    }

    private async Task WalkAsync(float x, float y)
    {
        await client.Combat().MoveAsync(new() { X = x, Y = y });
        Console.WriteLine($"Walking to ({x:0}, {y:0})");
    }

    /// <summary>The body then pursues and strikes by itself.</summary>
    private async Task AttackAsync(Unit monster)
    {
        await client.Combat().AttackAsync(new() { Monster = monster.Id });
        _quarry = monster.Id;
        Console.WriteLine($"Attacking the {monster.Monster}");
    }

    private async Task PickUpAsync(Loot loot)
    {
        await client.Character().PickUpAsync(new() { Loot = loot.Id });
        Console.WriteLine($"Picked up the {loot.Item}");
    }

    /// <summary>Wears an item if its slot is free, and else makes room in the bag.</summary>
    private async Task SortAsync(Sheet sheet, int place)
    {
        Item item = sheet.Bag[place];
        bool isFree = sheet.Worn[(int)item.Slot].Name == "";
        var request = new BagRequest { Place = (uint)place };
        if (isFree) await client.Character().WearAsync(request);
        else await client.Character().DiscardAsync(request);
        Console.WriteLine($"{(isFree ? "Put on" : "Discarded")} the {item.Name}");
    }
}
