local frame = require "cases"
local case, same, fails, refused = frame.case, frame.same, frame.fails, frame.refused
local as_hero, hero = frame.as_hero, frame.hero

function hero:on_start(is_new)
  if is_new then self.saved.i64 = 100 end
end

function hero:built(kind)
  table.insert(self.saved.words, kind)
end

-- What the store has, once the actor has left memory.
local function stored(key)
  tickyard.stop(tickyard.actor("hero", key))
  tickyard.sleep(0.1)
  local copy
  as_hero(key, function(self) copy = tickyard.decode("Kinds", tickyard.encode("Kinds", self.saved)) end)
  return copy
end

case("saved tables are changed as any are", function()
  as_hero("ann", function(self)
    local item = { kind = "axe" }
    table.insert(self.saved.items, item)
    item.count = 2
    table.insert(self.saved.items, { kind = "bow" })
    self.saved.at.x = 3
    self.saved.scores.ann = 1
    self.saved.numbers = { 3, 1, 2 }
    self.saved.text = "hello"
  end)
  as_hero("ann", function(self)
    local items = self.saved.items
    items[1], items[2] = items[2], items[1]
    table.sort(self.saved.numbers)
    self.saved.slots[7] = table.remove(items)
    self.saved.scores.ann = nil
  end)
  local ann = stored("ann")
  same(ann.items, { { kind = "bow", count = 0, metal = "TIN" } })
  same(ann.slots, { [7] = { kind = "axe", count = 2, metal = "TIN" } })
  same({ ann.at.x, ann.scores, ann.numbers, ann.text, ann.i64 }, { 3.0, {}, { 1, 2, 3 }, "hello", 100 })
end)

case("setting a member of a oneof clears the others, and nil clears only its own", function()
  as_hero("ann", function(self)
    self.saved.right = { x = 1 }
    self.saved.left = "a"
    assert(self.saved.right == nil)
    self.saved.right = nil
    self.saved.maybe = 0
  end)
  local ann = stored("ann")
  same({ ann.left, ann.right, ann.maybe }, { "a", nil, 0 })
  as_hero("ann", function(self)
    self.saved.right = {}
    self.saved.right.y = 2
    self.saved.maybe = nil
  end)
  ann = stored("ann")
  same({ ann.left, ann.right, ann.maybe }, { nil, { x = 0.0, y = 2.0 }, nil })
end)

case("an error, a refusal and a spent budget each undo everything", function()
  local heard = 0
  local listener = tickyard.spawn("puppet")
  for status, finish in pairs {
    failed = function() error("a bug") end,
    TOO_POOR = function() return nil, "TOO_POOR" end,
    limit = function() while true do pcall(error) end end,
    no_memory = function()
      local all = {}
      while true do table.insert(all, ("x"):rep(1 << 20) .. #all) end
    end,
  } do
    refused(status, as_hero, "ann", function(self)
      self.saved.i64 = 0
      table.insert(self.saved.words, "lost")
      as_hero("bob", function(bob) bob.saved.i64 = 200 end)
      tickyard.actor("anvil", "a"):strike { count = 1 }
      tickyard.send(listener, "act", frame.deed(function() heard = heard + 1 end))
      tickyard.durable.start { call = "built", value = "lost", after = 1 }
      return finish()
    end)
  end
  tickyard.sleep(5)
  same({ stored("ann").i64, stored("ann").words, stored("bob").i64, heard }, { 100, {}, 100, 0 })
  same(tickyard.actor("anvil", "a"):strike().count, 0)
end)

case("a bad value is refused, where it is set or as the handler ends", function()
  as_hero("ann", function(self)
    fails("Kinds.i32 takes an integer", function() self.saved.i32 = "a" end)
    fails('Kinds has no field "i46"', function() return self.saved.i46 end)
    fails("can't be replaced", function() self.saved = {} end)
  end)
  refused("failed", as_hero, "ann", function(self)
    self.saved.i64 = 1
    table.insert(self.saved.items, { knid = "axe" })
  end)
  same(stored("ann").i64, 100)
end)

case("a table that is kept past its handler can't lose a change unnoticed", function()
  as_hero("ann", function(self) self.saved.items = { { kind = "axe" }, { kind = "bow" } } end)
  as_hero("ann", function(self)
    self.whole, self.bag, self.first = self.saved, self.saved.items, self.saved.items[1]
    self.taken = table.remove(self.saved.items)
  end)
  as_hero("ann", function(self)
    fails("has ended", function() self.whole.i64 = 1 end)
    fails("has ended", table.insert, self.bag, {})
    fails("has ended", function() self.first.kind = "rod" end)
    fails("has ended", function() self.saved.items = self.bag end)
    same(self.taken.kind, "bow")
  end)
end)

case("a change to a table keeps what was sent before a wait from going early", function()
  local heard, listener = false, tickyard.spawn("puppet")
  refused("refused", as_hero, "ann", function(self)
    table.insert(self.saved.words, "paid")
    tickyard.send(listener, "act", frame.deed(function() heard = true end))
    tickyard.sleep(0.2)
    return nil, "refused"
  end)
  tickyard.sleep(1)
  assert(not heard)
end)

case("a transaction in a handler is undone alone", function()
  as_hero("ann", function(self)
    table.insert(self.saved.words, "before")
    refused("TOO_POOR", tickyard.transact, function()
      table.insert(self.saved.words, "undone")
      self.saved.i64 = 0
      as_hero("bob", function() return nil, "TOO_POOR" end)
    end)
    same(tickyard.transact(function()
      table.insert(self.saved.words, "kept")
      return 7
    end), 7)
    fails("a bug", tickyard.transact, function()
      self.saved.words[1] = "spoilt"
      error("a bug")
    end)
  end)
  same({ stored("ann").words, stored("ann").i64 }, { { "before", "kept" }, 100 })
end)

case("a transaction with an id happens once, in C and Lua alike", function()
  assert(not tickyard.has_committed("order 1"))
  for _ = 1, 2 do
    tickyard.transact(function()
      as_hero("ann", function(self) self.saved.i64 = self.saved.i64 - 30 end)
      tickyard.actor("anvil", "a"):strike { count = 30 }
      tickyard.store.put("sold", "yes")
    end, "order 1")
  end
  refused("refused", tickyard.transact, function()
    as_hero("ann", function(self) self.saved.i64 = 0 end)
    tickyard.actor("anvil", "a"):strike { count = 71 }
  end)
  same({ stored("ann").i64, tickyard.actor("anvil", "a"):strike().count }, { 70, 30 })
  assert(tickyard.has_committed("order 1") and tickyard.store.get("sold") == "yes")
end)

case("asking whether an actor is stored does not make it", function()
  for _ = 1, 2 do assert(not tickyard.is_stored("anvil", "never struck")) end
  tickyard.actor("anvil", "struck"):strike { count = 1 }
  assert(tickyard.is_stored("anvil", "struck"))
  refused("not_found", tickyard.is_stored, "bellows", "a")
end)

case("a save keeps what came before an error", function()
  refused("failed", as_hero, "ann", function(self)
    local words = self.saved.words
    table.insert(words, "kept")
    tickyard.save()
    table.insert(words, "lost")
    error("a bug")
  end)
  same(stored("ann").words, { "kept" })
end)

case("a durable timer wakes its actor", function()
  as_hero(7, function(self)
    same(self.key, "7")
    tickyard.durable.start { name = "tower", call = "built", value = "tower", after = 3600 }
    tickyard.durable.start { call = "built", value = "wall", after = 60 }
    assert(tickyard.durable.cancel("built") and not tickyard.durable.due("built"))
    same(math.floor(tickyard.durable.due("tower") - tickyard.wall_now() + 0.5), 3600)
    fails('has none such as "act"', tickyard.durable.start, { call = "act", after = 1 })
  end)
  same(stored("7").words, {})
  tickyard.sleep(3601)
  same(stored("7").words, { "tower" })
end)

case("an idle actor leaves memory, unless its table has something", function()
  local starts = {}
  for _, key in ipairs { "bare", "busy" } do
    as_hero(key, function(self)
      starts[key] = self
      self.fight = key == "busy" or nil
    end)
  end
  tickyard.sleep(200)
  as_hero("bare", function(self) assert(self ~= starts.bare) end)
  as_hero("busy", function(self) assert(self == starts.busy and self.fight) end)
end)

case("keys are read, written and scanned, with versions", function()
  local store = tickyard.store
  local nothing, absent = store.get("a/1")
  assert(nothing == nil)
  store.write { { key = "a/1", value = "x", if_version = absent }, { key = "a/2", value = "" } }
  refused("conflict", store.write, { { key = "a/3", value = "y" }, { key = "a/1", if_version = absent } })
  store.put("b", "z")
  local found = store.scan("a/")
  same({ #found, found[1].key, found[1].value, found[1].version }, { 2, "a/1", store.get("a/1") })
  store.delete("a/1")
  same({ #store.scan("", { after = "a/2" }), #store.scan("", { limit = 1 }), (store.get("a/2")) }, { 1, 1, "" })
  fails("change 1 needs a value", store.write, { { key = "a" } })
end)

case("a result that was meant as a refusal commits nothing", function()
  for _, result in ipairs { "TOO_POOR", false } do
    local function spend(self)
      self.saved.i64 = 0
      return result
    end
    refused("failed", as_hero, "ann", spend)
    tickyard.send(tickyard.actor("hero", "ann"), "act", frame.deed(spend))
  end
  fails("to refuse, write", tickyard.transact, function() return false end)
  same(stored("ann").i64, 100)
end)

case("objects are saved with what they inherit, and go stale as any part does", function()
  local Item = { metal = "GOLD" }
  Item.__index = Item
  function Item:add() self.count = self.count + 1 end
  as_hero("ann", function(self)
    self.saved.items = { setmetatable({ kind = "axe" }, Item) }
    fails("only from metamethods", function() self.saved.at = setmetatable({}, { __index = print }) end)
    fails("can't hold", function() self.saved.single = 1e300 end)
    self.saved.next = {}
  end)
  as_hero("ann", function(self)
    self.item = setmetatable(self.saved.items[1], Item)
    self.item:add()
    self.spare = tickyard.copy(self.saved).items[1]
  end)
  as_hero("ann", function(self)
    fails("has ended", function() self.item:add() end)
    self.spare:add()
    same(self.spare.count, 2)
  end)
  same(stored("ann").items, { { kind = "axe", count = 1, metal = "GOLD" } })
  assert(stored("ann").next and not stored("ann").next.next)
end)

case("a failed transaction leaves alone the tables that it has not changed", function()
  as_hero("ann", function(self)
    local item, words = { count = 1 }, self.saved.words
    table.insert(self.saved.items, item)
    refused("refused", tickyard.transact, function()
      table.insert(words, {})
      return nil, "refused"
    end)
    item.count = 9
    fails("was undone", table.insert, words, "lost")
  end)
  same(stored("ann").items[1].count, 9)
end)

case("a long handler can change and read a large field again and again", function()
  as_hero("ann", function(self)
    for lap = 1, 80 do
      self.saved.words = { ("x"):rep(1 << 20), tostring(lap) }
      tickyard.sleep(0)
    end
    self.saved.raw = ("\1"):rep(1 << 14)
    local sum = 0
    for i = 1, #self.saved.raw do sum = sum + self.saved.raw:byte(i) end
    same(sum, 1 << 14)
  end)
  same(stored("ann").words[2], "80")
end)

case("an event whose function gives way comes again to that function", function()
  local function stage(name, next_stage)
    return function(self)
      tickyard.event.unsubscribe("News", self.key)
      if next_stage then tickyard.event.subscribe("News", self.key, next_stage) end
      self.runs = (self.runs or 0) + 1
      tickyard.store.get("prize")
      table.insert(self.saved.words, name)
      tickyard.sleep(0.5)
      tickyard.store.put("prize", name)
    end
  end
  as_hero(7, function(self) tickyard.event.subscribe("News", self.key, stage("first", stage("second"))) end)
  for i = 1, 3 do
    tickyard.event.publish("News", 7)
    tickyard.sleep(0.1)
    tickyard.store.put("prize", "other" .. i)
    tickyard.sleep(5)
  end
  as_hero(7, function(self) same({ self.runs, self.saved.words }, { 4, { "first", "second" } }) end)
  assert(tickyard.actor("hero", 7) == tickyard.actor("hero", "7") and tickyard.actor(1) ~= tickyard.actor(2))
end)
