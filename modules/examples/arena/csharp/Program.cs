// Plays the arena for a while. It exits with 0 if it has slain a monster and heard itself speak.
using Arena;
using Tickyard;

if (args is not [string url, string name, string time] || !uint.TryParse(time, out uint seconds))
{
    Console.Error.WriteLine("Usage: ArenaPlayer URL NAME SECONDS");
    return 2;
}

try
{
    bool hasWorked = false;
    ConsoleLoop.Run(async () => hasWorked = await PlayAsync());
    return hasWorked ? 0 : 1;
}
catch (StatusException refusal) when (Enum.IsDefined((Refusal)refusal.Status))
{
    Console.Error.WriteLine($"The login was refused: {(Refusal)refusal.Status}");
    return 1;
}
catch (Exception error) when (
    error is StatusException or ClosedException or TimeoutException or ArgumentException)
{
    Console.Error.WriteLine($"Can't play: {error.Message}");
    return 1;
}

async Task<bool> PlayAsync()
{
    using TickyardClient client = await TickyardClient.ConnectAsync(url);
    var journal = new Journal(client);
    LogInReply seat = await client.Character().LogInAsync(new() { Name = name });
    Console.WriteLine($"Logged in as {name}, in realm {seat.Realm}");

    await new Player(client, journal).PlayAsync(seconds);
    Console.WriteLine($"Left with {journal.Kills} slain");
    return journal.Kills > 0 && journal.HasHeardItself;
}
