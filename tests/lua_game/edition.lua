-- Gives the function that declares one edition of a module. The second has a state and a column more,
-- which move the others.
local referee = require "referee"
local same, note = referee.same, referee.note

return function(edition)
  tickyard.effect("chime", { on_tick = function() note("tick " .. edition) end })

  local function count(mind)
    mind.memory[edition] = true
    tickyard.module_state().thought = { edition, #mind.memory, mind.row.hp }
  end
  tickyard.brain("thinker", {
    states = { ponder = { execute = count }, muse = edition == 2 and { execute = error } or nil },
    transitions = { { from = "chase", to = "ponder" } },
  })

  local columns = { { name = "name" }, { name = "price", kind = "integer" } }
  if edition == 2 then table.insert(columns, 2, { name = "motto", default = "Chop" }) end
  local items = tickyard.table("items", { optional = true, columns = columns })
  local axe = { name = "axe", price = 7, motto = edition == 2 and "Chop" or nil }

  -- It stays on the first edition, and shares the core's copies of rows with the second.
  tickyard.type("laggard")[5001] = function()
    for _ = 1, 30 do
      same(items:find "axe", axe)
      tickyard.module_state().lagging = edition
      tickyard.sleep(0.1)
    end
  end

  function referee.cases.begin(self)
    items:load "name,price\naxe,7\n"
    tickyard.table("buffs"):load "name,period_ms,effect\nbell,1000,chime\n"
    tickyard.table("monsters"):load "name,brain,sight_threat\nbeast,thinker,10\n"
    local yard = tickyard.zone.spawn { core = 0 }
    self.beast = referee.spawn { zone = yard, monster = "beast" }
    tickyard.buff.apply(referee.spawn { zone = yard }, "bell")
    tickyard.send(tickyard.spawn("laggard"), 5001)
  end

  function referee.cases.follow(self)
    referee.notes()
    tickyard.module_state().lagging = nil
    same(items:find "axe", axe)
    tickyard.sleep(1)
    same(referee.notes(), { "tick " .. edition })
    same(tickyard.module_state().thought, { edition, edition, 100 })
    same(tickyard.monster.state(self.beast), "ponder")
    same({ items:find "axe", tickyard.module_state().lagging }, { axe, 1 })
  end
end
