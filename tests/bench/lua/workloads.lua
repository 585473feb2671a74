-- What main.c times. It gives the director a count, and checks the one that comes back.
tickyard.module { schemas = { "workloads.proto" } }

local BATCH = 500

local member = tickyard.type("member")
local hero = tickyard.type("hero")
local director = tickyard.type("director", { route = "service" })

function member:on_start()
  self.hp = 100
end

function member.increment(_, number)
  return { value = number.value + 1 }
end

function hero:on_start()
  self.bag, self.at = { 1, 2, 3 }, { x = 0, y = 0 }
end

-- It leaves garbage, and gives an old table a new one, which is what costs the collector most.
function hero:fight(number)
  self.at = { x = self.at.y, y = number.value }
  return number
end

local function spawn_all(kind, count)
  local pages = {}
  for i = 0, count - 1 do
    if i % BATCH == 0 then
      tickyard.sleep(0)
      table.insert(pages, {})
    end
    table.insert(pages[#pages], tickyard.spawn(kind))
  end
  return pages
end

director[1010] = function(_, laps)
  local callee, value = tickyard.actor(tickyard.spawn("member")), 0
  for _ = 1, tonumber(laps) do value = callee:increment({ value = value }).value end
  return tostring(value)
end

director[1011] = function(_, count)
  for i = 1, tonumber(count) do
    tickyard.spawn("member")
    if i % BATCH == 0 then tickyard.sleep(0) end
  end
  return count
end

director[1012] = function(self, count)
  self.heroes = spawn_all("hero", tonumber(count))
  return count
end

director[1013] = function(self, laps)
  local value = 0
  for _ = 1, tonumber(laps) do
    local page = self.heroes[math.random(#self.heroes)]
    value = tickyard.call(page[math.random(#page)], "fight", { value = value + 1 }).value
  end
  return tostring(value)
end
