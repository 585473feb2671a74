using System;
using System.IO;
using System.Linq;
using Tickyard.Data;

namespace Tickyard.Tests
{
    /// <summary>Reads generated tables, and prints what they hold.</summary>
    internal static class TableReading
    {
        internal static void Show(string path)
        {
            byte[] bytes = File.ReadAllBytes(path);
            Tables tables = Tables.Read(bytes);
            foreach (HoardRow row in tables.Hoard)
            {
                long? lasts = row.LastsMs;
                int? stacks = row.Grants == null ? null : tables.Buffs[row.Grants].MaxStacks;
                string lists = string.Join(" ", row.Tags.Concat(row.Counts.Select(each => $"{each}")));
                Console.WriteLine(FormattableString.Invariant(
                    $"{row.Id}|{row.Title == "斧 of old"}|{row.Chance}|{lasts}|{row.IsBound}|{row.Rarity}|{stacks}|{lists}|{row.Odds.Sum()}"));
            }
            Console.WriteLine($"{tables.Hoard.Find(2)?.Rarity == HoardRarity.Common} {tables.Hoard.Find(3) == null}");

            byte[] otherColumns = bytes.Select((each, at) => at == 4 ? (byte)~each : each).ToArray();
            var cutShort = Enumerable.Range(0, bytes.Length).Select(size => bytes.Take(size).ToArray());
            foreach (string refusal in cutShort.Append(otherColumns).Select(Refusal).Distinct())
            {
                Console.WriteLine(refusal);
            }
        }

        private static string Refusal(byte[] bytes)
        {
            try
            {
                return $"{Tables.Read(bytes).Hoard.Count} rows";
            }
            catch (InvalidDataException refusal)
            {
                return refusal.Message;
            }
        }
    }
}
