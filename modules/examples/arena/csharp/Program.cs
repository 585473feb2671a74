// Plays the arena for a while. It exits with 0 if it has slain a monster and heard itself speak.
using Arena;
using Tickyard;
using Tickyard.Accounts;
using Tickyard.Leaderboard;
using AccountRefusal = Tickyard.Accounts.Refusal;

string? name = args.ElementAtOrDefault(2);
string? password = Environment.GetEnvironmentVariable("ARENA_PASSWORD");
if (args is not [string url, string time, .. { Length: < 2 }] ||
    !uint.TryParse(time, out uint seconds) || (name != null && password == null))
{
    Console.Error.WriteLine("Usage: ArenaPlayer URL SECONDS [NAME], and with a name ARENA_PASSWORD");
    return 2;
}

try
{
    bool hasWorked = false;
    ConsoleLoop.Run(async () => hasWorked = await PlayAsync());
    return hasWorked ? 0 : 1;
}
catch (StatusException refusal) when (Enum.IsDefined((AccountRefusal)refusal.Status))
{
    Console.Error.WriteLine($"The login was refused: {(AccountRefusal)refusal.Status}");
    return 1;
}
catch (Exception error) when (
    error is StatusException or ClosedException or TimeoutException or ArgumentException)
{
    Console.Error.WriteLine($"Can't play: {error.Message}");
    return 1;
}

async Task<Session> LogInAsync(AccountsClient accounts)
{
    if (name == null) return await accounts.LogInAsGuestAsync();
    var credentials = new Credentials { Name = name, Password = password };
    try
    {
        return await accounts.RegisterAsync(credentials);
    }
    catch (StatusException refusal) when ((AccountRefusal)refusal.Status == AccountRefusal.NameTaken)
    {
        return await accounts.LogInAsync(credentials);
    }
}

async Task<bool> PlayAsync()
{
    using TickyardClient client = await TickyardClient.ConnectAsync(url);
    var journal = new Journal(client);
    Session session = await LogInAsync(client.Accounts());
    EnterReply seat = await client.Character().EnterAsync(new());
    Console.WriteLine($"Logged in as {session.Name}, in realm {seat.Realm}");

    await new Player(client, journal, seat.Realm).PlayAsync(seconds);
    Console.WriteLine($"Left with {journal.Kills} slain");
    if (journal.Kills == 0) return false;
    Entry own = await client.Leaderboard().RankAsync(new() { Board = "kills" });
    Console.WriteLine($"Ranked {own.Rank}, with {own.Score} in all");
    return journal.HasHeardItself;
}
