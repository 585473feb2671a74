local referee = require "referee"
local cases, same, fails = referee.cases, referee.same, referee.fails

local items = tickyard.table("items", {
  optional = true,
  columns = {
    { name = "name" },
    { name = "price", kind = "integer", default = 10, min = -5, max = 100 },
    { name = "weight", kind = "number", default = -1.5, min = -2 },
    { name = "cooldown", kind = "duration", default = 0.25, max = 60 },
    { name = "lasts_ms", kind = "duration", default = math.huge },
    { name = "is_rare", kind = "boolean", default = true },
    { name = "slot", choices = { "hand", "head" }, default = "head" },
    { name = "tags", kind = "names", default = { "a", "b" } },
    { name = "grants", table = "buffs" },
    { name = "motto" },
  },
})
local levels = tickyard.table("levels", {
  optional = true,
  columns = { { name = "level", kind = "integer" }, { name = "tags", kind = "names", default = { "a", "b" } } },
})
local drops = tickyard.table("drops", {
  optional = true,
  columns = {
    { name = "id", kind = "integer" },
    { name = "chance", kind = "number", default = 0.0004, max = 1 },
    { name = "odds", kind = "numbers", default = { 1 / 3, 2 } },
    { name = "parts", kind = "integers", table = "drops", choices = { 0 }, default = { 0 } },
  },
})
local buffs = tickyard.table("buffs")

function cases.kinds()
  buffs:load "name\nrage\n"
  items:load [[
name,price,weight,cooldown_ms,lasts_ms,is_rare,slot,tags,grants,motto
axe,7,2,1500,3000,no,hand,x|y|z,rage,Chop
hat,,,,,,,,,
]]
  same(items:find "AXE", { name = "axe", price = 7, weight = 2, cooldown = 1.5, lasts = 3.0, is_rare = false,
                           slot = "hand", tags = { "x", "y", "z" }, grants = "rage", motto = "Chop" })
  same(items:find "hat", { name = "hat", price = 10, weight = -1.5, cooldown = 0.25, lasts = math.huge,
                           is_rare = true, slot = "head", tags = { "a", "b" }, motto = "" })
  same({ items:find("hat").grants, #items:row(1).tags, table.concat(items:row(1).tags) }, { nil, 3, "xyz" })
  for _, text in ipairs { "price\naxe,101", "price\naxe,-6", "cooldown_ms\naxe,60001", "grants\naxe,calm" } do
    fails("items: the text has faults", items.load, items, "name," .. text)
  end
  same(items:count(), 2)
end

function cases.numbers()
  drops:load "id,chance,odds,parts\nint,float,float[],int[]\n1,25%,0.5;1e-7,2|1\n2,,,\n"
  same(drops:find(1), { id = 1, chance = 0.25, odds = { 0.5, 1e-7 }, parts = { 2, 1 } })
  same(drops:find(2), { id = 2, chance = 0.0004, odds = { 1 / 3, 2 }, parts = { 0 } })
  same(math.type(drops:find(1).parts[1]), "integer")
  fails("can't be changed", table.insert, drops:find(1).odds, 1)
  for _, text in ipairs { "chance\n1,1.0001", "parts\n1,1|3", "odds\n1,-1" } do
    fails("drops: the text has faults", drops.load, drops, "id," .. text)
  end
end

function cases.order()
  levels:load "level\n30\n10\n20\n"
  local found = {}
  for number, row in levels:rows() do found[number] = row.level end
  same(found, { 30, 10, 20 })
  same({ levels:find(10).level, levels:find("20").level, levels:row(1).level }, { 10, 20, 30 })
  same({ levels:find(11), levels:find("10\0"), levels:find(nil), levels:row(0), levels:row(4), levels:row(-1) }, {})
  fails('no module has the table "level"; did you mean "levels"?', function() tickyard.table("level"):count() end)
  fails("only at the top of a file", tickyard.table, "late", {})
end

function cases.sealed()
  buffs:load "name,duration_ms,tags\nrage,8000,red\n"
  local rage = buffs:find "rage"
  assert(rawequal(rage, tickyard.table("buffs"):row(1)))
  fails("can't be changed", function() rage.duration = 1 end)
  fails("can't be changed", table.insert, rage.tags, "blue")
  fails('a row of "buffs" has no "duration_ms"; did you mean "duration"?', function() return rage.duration_ms end)
  same({ rage.duration, rage.tags, rage.refresh, rage.max_stacks }, { 8.0, { "red" }, "reset", 1 })
  levels:load "level\n30\n"
  same(tickyard.decode("Level", tickyard.encode("Level", levels:find(30))), { level = 30, tags = { "a", "b" } })
end

-- Freed tables' addresses are used again.
function cases.swaps()
  local kept = {}
  for price = 1, 20 do
    items:load("name,price\naxe," .. price)
    referee.settle()
    if price % 3 ~= 1 then kept[price] = items:find "axe" end
  end
  for price, row in pairs(kept) do same(row.price, price) end
end
