-- Declares the service that plays a module's cases, and has what they share.
local referee = { cases = {} }

tickyard.module { name = "subject", opcodes = { 5000, 5099 }, schemas = { "level.proto", "crest.proto" } }

tickyard.type("referee", { route = "service" })[5000] = function(self, name)
  referee.cases[name](self)
end

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  for key, item in pairs(value) do items[#items + 1] = key .. "=" .. show(item) end
  table.sort(items)
  return "{" .. table.concat(items, " ") .. "}"
end

function referee.same(found, expected)
  if show(found) ~= show(expected) then error(("found %s; expected %s"):format(show(found), show(expected)), 2) end
end

-- The call fails with this text, after a file and a line.
function referee.fails(text, call, ...)
  local ok, problem = pcall(function(...) call(...) end, ...)
  problem = tostring(problem)
  if ok or not problem:find(text, 1, true) or not problem:find("%.lua:%d+: ") then error("found " .. problem, 2) end
end

-- Lets everything that is due now happen.
function referee.settle()
  tickyard.sleep(0.001)
end

function referee.spawn(options)
  local unit = tickyard.unit.spawn(options)
  referee.settle()
  return unit
end

-- A list that the module's hooks add to, and that a reload keeps.
function referee.note(value)
  local state = tickyard.module_state()
  state.notes = state.notes or {}
  table.insert(state.notes, value)
end

function referee.notes()
  referee.settle()
  local state = tickyard.module_state()
  local notes = state.notes or {}
  state.notes = nil
  return notes
end

return referee
