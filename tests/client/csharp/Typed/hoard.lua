-- A table with every kind of column, for the C# that is generated from it.
tickyard.module {}

tickyard.table("hoard", {
  optional = true,
  columns = {
    { name = "id", kind = "integer" },
    { name = "title", ship = true },
    { name = "chance", kind = "number" },
    { name = "lasts", kind = "duration", default = math.huge },
    { name = "is_bound", kind = "boolean" },
    { name = "rarity", choices = { "common", "very rare", "2nd", "传说" } },
    { name = "grants", table = "buffs" },
    { name = "tags", kind = "names" },
    { name = "counts", kind = "integers", min = -5 },
    { name = "odds", kind = "numbers" },
    { name = "seed", kind = "integer", ship = false },
  },
})
