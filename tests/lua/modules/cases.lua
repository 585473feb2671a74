-- The frame for a file of cases. Each runs in the service "driver", on one core, so it can hand a
-- function to another actor: a "puppet", or a "hero", which is saved.
tickyard.module {
  name = "cases",
  schemas = { "lab.proto" },
  imports = { "smith.proto" },
  refusals = "Refusal",
  settings = { motto = "onward", level = { default = 3, max = 9 }, pvp = true },
  metrics = { blows = { help = "Blows" } },
}

local frame = { cases = {} }
local deeds = {}

local driver = tickyard.type("driver", { route = "service" })
frame.puppet = tickyard.type("puppet", { argument = "Item" })
frame.hero = tickyard.type("hero", { saved = "Kinds", lazy = { "single" } })
frame.driver = driver

function frame.case(name, run)
  table.insert(frame.cases, { name = name, run = run })
end

driver[6080] = function(_, number)
  local case = frame.cases[tonumber(number)]
  return case and case.name
end

driver[6081] = function(self, number)
  frame.cases[tonumber(number)].run(self)
end

for _, kind in ipairs { frame.puppet, frame.hero } do
  function kind:act(deed)
    return deeds[deed.number](self)
  end

  function kind.echo(_, request)
    return request
  end
end

function frame.deed(run)
  table.insert(deeds, run)
  return { number = #deeds }
end

-- Runs a function as one handler of the actor.
function frame.as(actor, run)
  return tickyard.actor(actor):act(frame.deed(run))
end

function frame.as_hero(key, run)
  return frame.as(tickyard.actor("hero", key), run)
end

local function is_same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b and math.type(a) == math.type(b) end
  for key, value in pairs(a) do
    if not is_same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do table.insert(parts, key .. "=" .. show(item)) end
  return "{" .. table.concat(parts, ",") .. "}"
end

function frame.same(actual, expected)
  if not is_same(actual, expected) then error(show(actual) .. " is not " .. show(expected), 2) end
end

function frame.fails(text, run, ...)
  local ok, fault = pcall(run, ...)
  if ok or not tostring(fault):find(text, 1, true) then error(("%q is not in: %s"):format(text, fault), 2) end
end

function frame.refused(status, run, ...)
  local ok, given = tickyard.try(run, ...)
  if ok or given ~= status then error(("%s is not %s"):format(given, status), 2) end
end

return frame
