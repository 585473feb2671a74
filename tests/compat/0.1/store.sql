-- A store in format 1. Actors' states are little-endian, as on x86-64 and aarch64.
PRAGMA application_id = 1415136305;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
CREATE TABLE entries (space INTEGER NOT NULL, key BLOB NOT NULL, version INTEGER NOT NULL,
                      value BLOB NOT NULL, PRIMARY KEY (space, key)) WITHOUT ROWID;
CREATE TABLE counters (last_version INTEGER NOT NULL);
INSERT INTO counters VALUES (11);

INSERT INTO entries VALUES (0, CAST('motto' AS BLOB), 7, CAST('for ever' AS BLOB));

INSERT INTO entries VALUES (0, CAST('hero' AS BLOB), 8, CAST(
    x'5459550118867251edfa00000000000000000046' || -- a unit, saved on 1 January 2026 with 70 hp
    x'000200066d61785f687000000000000186a0000661747461636b0000000000007530' || -- max_hp 100, attack 30
    x'0000000100047374756e0100000002540be400' || -- one diminishing category
    x'00010004726167650000000000000000000000000000000000' || -- the buff rage,
    x'7fffffffffffffff00010001000000746a528800' -- with no tick, one stack and 500 s left
    AS BLOB));

INSERT INTO entries VALUES (1, CAST('tally' || x'00' || 'ann' AS BLOB), 9, CAST(
    x'010000' || -- no timers
    x'0007636f756e74657200000000000000080300000000000000' -- the counter has 3
    AS BLOB));

INSERT INTO entries VALUES (1, CAST('keep' || x'00' || 'ann' AS BLOB), 10, CAST(
    x'010002' || -- two timers
    x'00046c6f6f7418867251edfa000000000000000000000000000000' || -- "loot" is overdue,
    x'00001b5d0164' || -- and pays 100
    x'000670617964617938eedce81988800000000000000000000100040000' || -- "payday" is daily at 04:00, from 2100,
    x'00035554431b5d0101' || -- and pays 1
    x'00077665746572616e00000002000000080500000000000000' -- 5 gold
    AS BLOB));
INSERT INTO entries VALUES (2, CAST(x'18867251edfa0000' || 'keep' || x'00' || 'ann' AS BLOB), 10, x'');

INSERT INTO entries VALUES (1, CAST('player' || x'00' || 'ann' AS BLOB), 11, CAST(
    x'01000000096368617261637465720000000100000238' || -- the arena's player
    'forest' || zeroblob(50) || -- its zone
    'sword' || zeroblob(51) || zeroblob(2 * 56) || -- worn
    'dagger' || zeroblob(50) || zeroblob(5 * 56) || -- in the bag
    x'0c00000000000000' -- 12 kills
    AS BLOB));
